"""Plans, operators and halos under PyTorch's autograd and torch.compile.

One custom op runs every task. It never writes to its arguments, so a call in place or with `out`
ends with a copy.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch.autograd import forward_ad

from wefft import _derivatives
from wefft._arrays.torch import TO_TORCH
from wefft._box import Box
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
) -> torch.Tensor:
    """An operator's derivative is taken at `point`. Ghost cells that no task writes are 0."""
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


@run.register_fake  # type: ignore[untyped-decorator]
def _(array: Tensor, point: Tensor, tables: Any, values: Any, key: str, task: str) -> Tensor:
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
        array, point, tables, ctx.values, key, ctx.task = inputs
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


# ---- Calls ----


def _has_gradient(tensor: Any) -> bool:
    return isinstance(tensor, torch.Tensor) and (
        (tensor.requires_grad and torch.is_grad_enabled())
        or (forward_ad._current_level >= 0 and forward_ad.unpack_dual(tensor).tangent is not None)
    )


def _obstacle(values: Any, tables: Any, buffers: Any, workspace: Any) -> str | None:
    """Why the op cannot take a call."""
    if workspace is not None or not isinstance(buffers, list | tuple) or len(buffers) > 0:
        return "a call with buffers or a workspace has none"
    if not all(isinstance(value, int | float) for value in values):
        return "values must then be plain numbers"
    if not isinstance(tables, list | tuple) or not all(
        isinstance(table, torch.Tensor) and not _has_gradient(table) for table in tables
    ):
        return "tables must then be tensors that need none"
    return None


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
    if compiling and forward_ad._current_level >= 0:
        return torch.compiler.disable(call)(
            planned, task, array, out, values, tables, buffers, workspace
        )
    numbers = list(values) if isinstance(values, list | tuple) else [values]
    obstacle = _obstacle(numbers, tables, buffers, workspace)
    stays = trip.in_place and planned._keeps_layout
    if out is not None and not isinstance(out, torch.Tensor):
        obstacle = "out must then be a tensor"
    elif out is not None and tuple(out.shape) != trip.result.layout.shape:
        obstacle = "out does not have the shape of its box"
    if _has_gradient(array):
        if obstacle := planned._no_gradient or obstacle:
            refusal = f"the tensor needs a gradient, but {obstacle}"
            return _untracked(
                planned, task, array, out, values, tables, buffers, workspace, refusal
            )
    elif obstacle or (trip.in_place and not stays) or (trip.has_store and out is not None):
        return _untracked(planned, task, array, out, values, tables, buffers, workspace)

    if stays and out is None:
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
