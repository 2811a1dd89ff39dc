"""FFTs across MPI ranks and GPUs, for NumPy, CuPy, PyTorch and PyOpenCL arrays.

    plan = wefft.Plan((512, 512, 512), kind="r2c", order="transposed")
    u = plan.input.array(whole[plan.input.slices])
    u_hat = plan.forward(u)

Every rank must make the calls that are marked as collective, and all get the same exception.
"""

# mpi4py loads its MPI first, so that the extension module finds that very copy.
from mpi4py import MPI as _MPI  # noqa: F401

from wefft import _core
from wefft._arrays.foreign import DeviceArray
from wefft._box import Box
from wefft._context import Context, Memory, Workspace
from wefft._errors import DeviceError, MPIError, NoDeviceError
from wefft._plan import Operator, Plan, Results
from wefft._problem import Problem
from wefft._profile import Profile, Spread
from wefft._ranks import local_rank

__version__: str = _core.version()
__all__ = [
    "Box",
    "Context",
    "DeviceArray",
    "DeviceError",
    "MPIError",
    "Memory",
    "NoDeviceError",
    "Operator",
    "Plan",
    "Problem",
    "Profile",
    "Results",
    "Spread",
    "Workspace",
    "local_rank",
]
