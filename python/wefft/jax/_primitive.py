"""One primitive for all tasks, on each rank's shards, and its rules.

Its operands are the array, then for an operator's derivative the point, and then the tables. vmap
adds axes in front of them all, which have a length of 1 where an operand is not mapped.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import jax
import jax.numpy as jnp
import numpy as np
from jax._src import core as jax_core
from jax._src import effects  # JAX has no public way to declare that an effect is ordered
from jax.extend import core
from jax.extend.mlir.dialects import stablehlo
from jax.interpreters import ad, batching, mlir
from jax.interpreters import partial_eval as pe

from wefft._derivatives import SECOND_ORDER
from wefft._layout import Layout
from wefft._planned import Planned

CALLBACKS = {"cpu": "xla_buffer_python_cpu_callback", "cuda": "xla_buffer_python_gpu_callback"}


class Runner(Protocol):
    planned: Planned

    def result(self, task: str) -> Layout: ...

    def prepare(
        self, task: str, values: Sequence[float]
    ) -> tuple[Callable[..., None], list[int]]: ...


class Exchange(core.Effect):  # type: ignore[misc]
    """Each call takes a token from the one before it. So all ranks make them in one order."""


EXCHANGE = Exchange()
for sorts in (
    effects.ordered_effects,
    effects.shardable_ordered_effects,
    effects.lowerable_effects,
    effects.control_flow_allowed_effects,
    effects.custom_derivatives_allowed_effects,
    effects.remat_allowed_effects,
):
    sorts.add_type(Exchange)

run = core.Primitive("wefft")


def _abstract(*operands: Any, runner: Runner, task: str, mapped: int, values: Any) -> Any:
    leading = np.broadcast_shapes(*(operand.shape[:mapped] for operand in operands))
    shard = runner.result(task)
    sharding = operands[0].sharding.update(spec=jax.sharding.PartitionSpec())
    aval = operands[0].update(
        shape=(*leading, *shard.shape), dtype=shard.dtype, weak_type=False, sharding=sharding
    )
    return aval, {EXCHANGE}


def _unfused(array: Any) -> Any:
    """On a GPU, XLA fuses a call with the slices beside it, and aborts if it has a token."""
    return stablehlo.OptimizationBarrierOp([array]).result


def _lower(ctx: Any, *operands: Any, runner: Runner, task: str, mapped: int, values: Any) -> Any:
    """Collective, since a derivative's plan is made when it is first needed."""
    execute, scratch = runner.prepare(task, values)

    def callback(context: Any, *buffers: Any) -> tuple[()]:
        given, made = buffers[1 : 1 + len(operands)], buffers[2 + len(operands) :]
        execute(context, mapped, given, made[0], made[1:])
        return ()

    ctx.module_context.add_host_callback(callback)
    token = jax_core.abstract_token
    extra = [ctx.avals_out[0].update(shape=(size,), dtype=np.dtype(np.uint8)) for size in scratch]
    call = jax.ffi.ffi_lowering(
        CALLBACKS[ctx.module_context.platforms[0]],
        has_side_effect=True,
        operand_output_aliases={1: 1} if runner.planned._trips["forward"].in_place else {},
    )
    after, result, *_ = call(
        ctx.replace(avals_in=[token, *ctx.avals_in], avals_out=[token, *ctx.avals_out, *extra]),
        ctx.tokens_in.get(EXCHANGE),
        *map(_unfused, operands),
        index=np.uint64(len(ctx.module_context.host_callbacks) - 1),
    )
    ctx.set_tokens_out(ctx.tokens_in.update_tokens(mlir.TokenSet({EXCHANGE: after})))
    return [_unfused(result)]


def _jvp(primals: Any, tangents: Any, *, runner: Runner, task: str, **rest: Any) -> Any:
    planned = runner.planned
    changes = [type(tangent) is not ad.Zero for tangent in tangents]
    if task in ("jvp", "vjp") and changes[1]:
        raise NotImplementedError(SECOND_ORDER)
    if any(changes[1:]):
        raise NotImplementedError("a table has no derivative; pass it through lax.stop_gradient")
    if planned._no_gradient:
        raise ValueError(planned._no_gradient)
    result = run.bind(*primals, runner=runner, task=task, **rest)
    if planned._adjoints[task] == "vjp" and task == "forward":
        return result, run.bind(tangents[0], *primals, runner=runner, task="jvp", **rest)
    return result, run.bind(tangents[0], *primals[1:], runner=runner, task=task, **rest)


def _transpose(
    cotangent: Any, array: Any, *others: Any, runner: Runner, task: str, mapped: int, values: Any
) -> list[Any]:
    adjoint = runner.planned._adjoints[task]
    if runner.planned._no_gradient or (task, adjoint) == ("forward", "vjp"):
        raise ValueError(runner.planned._no_gradient or "an operator need not be linear")
    result = run.bind(
        ad.instantiate_zeros(cotangent),
        *others,
        runner=runner,
        task=adjoint,
        mapped=mapped,
        values=values,
    )
    shared = tuple(axis for axis in range(mapped) if array.aval.shape[axis] != result.shape[axis])
    return [result.sum(shared, keepdims=True), *[None] * len(others)]


def _batch(operands: Any, axes: Any, *, mapped: int, **rest: Any) -> tuple[Any, int]:
    pairs = zip(operands, axes, strict=True)
    moved = [x[None] if axis is None else jnp.moveaxis(x, axis, 0) for x, axis in pairs]
    return run.bind(*moved, mapped=mapped + 1, **rest), 0


def _drop_if_unused(used: list[bool], *rest: Any) -> tuple[list[bool], Any]:
    """All ranks drop the same calls."""
    equation = next(given for given in rest if isinstance(given, core.JaxprEqn))
    return [any(used)] * len(equation.invars), equation if any(used) else None


run.def_effectful_abstract_eval(_abstract)
mlir.register_lowering(run, _lower)
ad.primitive_jvps[run] = _jvp
ad.primitive_transposes[run] = _transpose
batching.primitive_batchers[run] = _batch
pe.dce_rules[run] = _drop_if_unused
