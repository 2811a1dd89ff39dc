"""Plans, operators and halos under PyTorch's autograd and torch.compile.

One custom op runs every task. It never writes to its arguments, so a call in place or with `out`
ends with a copy.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.autograd import forward_ad

from wefft import _derivatives
from wefft._arrays.torch import TO_TORCH
from wefft._box import Box, numpy_dtype
from wefft._call import End
from wefft._context import Workspace
from wefft._plan import Operator
from wefft._planned import BY_KEY, Halo, Planned

Tensor = Any


def _result_box(planned: Planned, task: str) -> Box:
    return planned.input if planned._result(task) == "input" else planned.output


def _planned(key: str) -> Planned:
    if (planned := BY_KEY.get(key)) is None:
        raise ValueError("the plan is closed")
    return planned


def _moved_tables(planned: Planned, runner: Planned, tables: Sequence[Tensor]) -> list[Tensor]:
    """The function of a derivative may run on other ranks' points than the operator's does."""
    moved = list(tables)
    if isinstance(planned, Operator) and isinstance(runner, Operator) and runner is not planned:
        for i, box in enumerate(planned.tables):
            if mover := runner._table_mover(i, box, strides_count=False):
                moved[i] = mover._call("forward", box.array(tables[i], like=tables[i]), None)
    return moved


@torch.library.custom_op("wefft::run", mutates_args=())  # type: ignore[untyped-decorator]
def run(
    array: torch.Tensor,
    point: torch.Tensor | None,
    tables: Sequence[torch.Tensor],
    values: Sequence[float],
    key: str,
    task: str,
    after: torch.Tensor | None = None,
) -> torch.Tensor:
    """An operator's derivative is taken at `point`. Ghost cells that no task writes are 0.

    `after` is not read. It is there for _chain_calls.
    """
    planned = _planned(key)
    runner, trip = planned._task(task)
    source, buffers = (array, []) if point is None else (point, [array])
    with torch.no_grad():
        moved = _moved_tables(planned, runner, tables)
        result = runner._execute(
            trip._replace(copies=True), source, None, values, moved, buffers, None
        )
        box = _result_box(planned, task)
        if trip.in_place and any(box.halo) and not isinstance(planned, Halo):
            return box.array(result[box.interior], like=result)
        if trip.result.layout != box._layout:
            return box.array(result, like=result)
    return result


@functools.cache
def _chain_calls() -> None:
    """Inductor would reorder independent calls, despite their effect, and not alike on all ranks.

    So each call gets the result of the one before it as an operand.
    """
    from torch._inductor import lowering
    from torch._inductor.virtualized import V

    op = torch.ops.wefft.run.default
    call = lowering.fallback_handler(op, add_to_fallback_set=False)

    def lower(*arguments: Any) -> Any:
        V.graph.wefft_latest = call(*arguments[:6], getattr(V.graph, "wefft_latest", None))
        return V.graph.wefft_latest

    lowering.register_lowering(op, type_promotion_kind=None)(lower)


@run.register_fake  # type: ignore[untyped-decorator]
def _(
    array: Tensor,
    point: Tensor,
    tables: Any,
    values: Any,
    key: str,
    task: str,
    after: Tensor = None,
) -> Tensor:
    _chain_calls()
    layout = _result_box(_planned(key), task)._layout
    return array.new_empty_strided(
        layout.shape, layout.element_strides, dtype=TO_TORCH[layout.dtype]
    )


# ---- Derivatives ----


class Run(torch.autograd.Function):  # type: ignore[misc]
    """The op with forward mode too, which torch.compile cannot trace."""

    @staticmethod
    def forward(array: Tensor, point: Tensor, tables: Any, values: Any, key: str, task: str) -> Any:
        return run(array, point, tables, values, key, task)

    @staticmethod
    def setup_context(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
        array, point, tables, ctx.values, key, ctx.task = inputs[:6]
        ctx.planned = _planned(key)  # which lives as long as the graph
        is_nonlinear = isinstance(ctx.planned, Operator) and point is None
        ctx.save_for_backward(array if is_nonlinear else point, *tables)
        ctx.save_for_forward(array if is_nonlinear else point, *tables)
        ctx.set_materialize_grads(False)
        ctx.result = output.shape, output.dtype, output.device

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
        if ctx.needs_input_grad[1]:
            raise NotImplementedError(_derivatives.SECOND_ORDER)
        if gradient is None:  # the other ranks may have one
            shape, dtype, device = ctx.result
            gradient = torch.zeros(shape, dtype=dtype, device=device)
        point, *tables = ctx.saved_tensors
        task = ctx.planned._adjoints[ctx.task]
        return Run.apply(gradient, point, tables, ctx.values, ctx.planned._key, task), *[None] * 5

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, of_point: Tensor, *constants: None) -> Tensor:
        if of_point is not None:
            raise NotImplementedError(_derivatives.SECOND_ORDER)
        point, *tables = ctx.saved_tensors
        task = "jvp" if point is not None and ctx.task == "forward" else ctx.task
        return Run.apply(tangent, point, tables, ctx.values, ctx.planned._key, task)

    @staticmethod
    def vmap(info: Any, axes: Any, array: Tensor, point: Tensor, tables: Any, *rest: Any) -> Any:
        def one(i: int) -> Tensor:
            pairs = zip([array, point, *tables], [*axes[:2], *axes[2]], strict=True)
            picked = [x if axis is None else x.select(axis, i) for x, axis in pairs]
            return Run.apply(picked[0], picked[1], picked[2:], *rest)

        return torch.stack([one(i) for i in range(info.batch_size)]), 0


def _op_backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
    """The op wants an entry for each member of a list."""
    tables = [None] * (len(ctx.saved_tensors) - 1)
    return Run.backward(ctx, gradient)[0], None, tables, None if ctx.values else [], None, None


run.register_autograd(_op_backward, setup_context=Run.setup_context)

# Calls are collective. Without an effect, the compiler would drop those of a rank that is empty.
IS_ORDERED = hasattr(run, "register_effect")
if IS_ORDERED:
    run.register_effect(torch._library.effects.EffectType.ORDERED)


# ---- Calls ----


def _has_gradient(tensor: Any) -> bool:
    return isinstance(tensor, torch.Tensor) and (
        (tensor.requires_grad and torch.is_grad_enabled())
        or (forward_ad._current_level >= 0 and forward_ad.unpack_dual(tensor).tangent is not None)
    )


def _obstacle(
    end: End, out: Any, values: Any, tables: Any, buffers: Any, workspace: Any
) -> str | None:
    """Why the op cannot take a call."""
    if workspace is not None or not isinstance(buffers, list | tuple) or len(buffers) > 0:
        return "a call with buffers or a workspace has none"
    if not isinstance(tables, list | tuple):
        return "tables is not a list"
    for i, table in enumerate(tables):
        if not isinstance(table, torch.Tensor):
            return f"tables[{i}] is a {type(table).__name__}; with autograd it must be a tensor"
        if _has_gradient(table):
            return f"so does tables[{i}], and there are no gradients in tables"
    for i, value in enumerate(values):
        if not isinstance(value, int | float):
            return f"values[{i}] is a {type(value).__name__}; with autograd it must be a float"
    if out is not None and not (isinstance(out, torch.Tensor) and _fits(out, end)):
        return "out is not a tensor with the shape and the dtype of its box"
    return None


def _fits(tensor: Tensor, end: End) -> bool:
    return (tuple(tensor.shape), tensor.dtype) == (end.layout.shape, getattr(torch, end.type_name))


def follows(tensor: Tensor) -> bool:
    """Whether Box.array must go in steps that PyTorch can follow."""
    mapped = torch._C._are_functorch_transforms_active()
    return bool(torch.compiler.is_compiling() or mapped or _has_gradient(tensor))


def filled(box: Box, values: Tensor, dtype: Any) -> Tensor:
    shape, inner = tuple(values.shape), box._interior_shape
    inside = len(shape) <= len(inner) and all(
        n in (1, m) for n, m in zip(shape[::-1], inner[::-1], strict=False)
    )
    wanted = getattr(torch, box._type_name) if dtype is None else dtype
    wanted = wanted if isinstance(wanted, torch.dtype) else TO_TORCH[numpy_dtype(wanted)]
    if values.is_complex() and not wanted.is_complex:
        raise TypeError(f"values has the dtype {values.dtype}, which does not fit {wanted}")
    array = values.new_empty_strided(box.shape, box._element_strides, dtype=wanted).zero_()
    array[box.interior if inside else ...] = values
    return array


@torch.compiler.disable  # type: ignore[untyped-decorator]
def _untracked(planned: Planned, task: str, *arguments: Any) -> Any:
    return planned._execute(planned._trips[task], *arguments)


def call(
    planned: Planned,
    task: str,
    array: Tensor,
    out: Tensor,
    values: Any,
    tables: Any,
    buffers: Any,
    workspace: Workspace | None,
) -> Tensor:
    trip, compiling = planned._trips[task], torch.compiler.is_compiling()
    if compiling and (forward_ad._current_level >= 0 or not IS_ORDERED):
        return torch.compiler.disable(call)(
            planned, task, array, out, values, tables, buffers, workspace
        )
    numbers = list(values) if isinstance(values, list | tuple) else [values]
    if isinstance(values, np.ndarray) and not compiling:
        numbers = values.ravel().tolist()
    obstacle = _obstacle(trip.result, out, numbers, tables, buffers, workspace)
    stays = trip.in_place and planned._keeps_layout
    opaque = trip.source.side.opaque or trip.result.side.opaque
    if _has_gradient(array):
        if obstacle := planned._no_gradient or obstacle:
            refusal = f"the tensor needs a gradient, but {obstacle}"
            return _untracked(
                planned, task, array, out, values, tables, buffers, workspace, refusal
            )
    elif (
        obstacle or opaque or (trip.in_place and not stays) or (trip.has_store and out is not None)
    ):
        return _untracked(planned, task, array, out, values, tables, buffers, workspace)

    wanted = getattr(torch, trip.source.type_name)
    if wanted.is_complex and array.dtype == (
        torch.float32 if wanted == torch.complex64 else torch.float64
    ):
        array = array.to(wanted)  # so that autograd takes the real part
    if stays and out is None and array.dtype == wanted:
        out = array
    if out is array and isinstance(planned, Operator):
        array = array.clone()  # which the derivative needs later
    result = (run if compiling else Run.apply)(
        array, None, list(tables), [float(number) for number in numbers], planned._key, task
    )
    if out is None:
        return result
    written = ... if isinstance(planned, Halo) else _result_box(planned, task).interior
    out[written] = result[written]
    return out
