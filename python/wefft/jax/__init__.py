"""Plans, operators and halos on JAX's global, sharded arrays, with one device for each rank.

plan = wefft.jax.Plan((512, 512, 512), mesh=mesh, kind="r2c", order="transposed")
u_hat = jax.jit(plan.forward)(plan.input.array(whole))
"""

from wefft.jax._box import Box
from wefft.jax._plan import Operator, Plan

__all__ = ["Box", "Operator", "Plan"]
