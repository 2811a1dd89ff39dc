"""Executions on XLA's buffers and stream."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import numpy as np

import wefft
from wefft import _core
from wefft._context import RUNTIMES
from wefft._layout import Layout
from wefft._plan import Operator
from wefft._planned import DIRECTIONS, Halo, Planned
from wefft.jax._session import Session

Span = tuple[int, int]  # an address and a size


class Runner:
    """A plan whose boxes lie in shards. It has the shard of each side, and a box for each table."""

    def __init__(
        self,
        session: Session,
        planned: Planned,
        shards: Mapping[str, Layout],
        tables: Sequence[wefft.Box] = (),
    ) -> None:
        self.planned, self._session, self._shards, self._tables = planned, session, shards, tables

    def __repr__(self) -> str:
        return type(self.planned).__name__

    def result(self, task: str) -> Layout:
        return self._shards[self.planned._result(task)]

    def prepare(self, task: str, values: Sequence[float]) -> tuple[Callable[..., None], list[int]]:
        """Collective. Returns what runs the task, and the sizes of its scratch arrays."""
        jax.effects_barrier()
        planned, trip = self.planned._task(task)
        movers = [
            planned._table_mover(i, box, strides_count=True)
            if isinstance(planned, Operator)
            else None
            for i, box in enumerate(self._tables)
        ]
        self._session.make_room(
            planned.workspace_bytes * planned._problem._problem["caller_workspace"]
        )
        shard, box = self.result(task), trip.result
        clears = not isinstance(planned, Halo) and (
            box.has_ghosts or box.layout.shape != shard.shape
        )

        def execute(xla: Any, mapped: int, operands: Any, result: Any, scratch: Any) -> None:
            stream = xla.stream if self._session.context._stream else None
            for index in np.ndindex(*result.shape[:mapped]):
                given, dst = [_span(operand, index) for operand in operands], _span(result, index)
                arrays, tables = (
                    given[: len(given) - len(movers)],
                    given[len(given) - len(movers) :],
                )
                spare = iter(scratch)
                for i, mover in enumerate(movers):
                    if mover:
                        tables[i], source = _span(next(spare), ()), tables[i]
                        self._run(mover, stream, DIRECTIONS["forward"], source, tables[i])
                if clears:
                    self._clear(dst, stream)
                self._run(
                    planned, stream, trip.direction, arrays[-1], dst, arrays[:-1], tables, values
                )

        # XLA's own collectives need the very same program on all ranks.
        ranks = self._session.context._comm
        return execute, [max(ranks.allgather(mover.output.nbytes)) for mover in movers if mover]

    def _clear(self, span: Span, stream: int | None) -> None:
        if own := self._session.context._stream:
            own.gpu.clear(*span, stream or 0)
        else:
            ctypes.memset(span[0], 0, span[1])

    def _run(
        self,
        planned: Planned,
        stream: int | None,
        direction: int,
        src: Span,
        dst: Span,
        buffers: Sequence[Span] = (),
        tables: Sequence[Span] = (),
        values: Sequence[float] = (),
    ) -> None:
        context, execution = self._session.context, _core.Execution(direction, values)
        with planned._handle as plan:
            if planned._problem._problem["caller_workspace"] and not isinstance(planned, Halo):
                with self._session.workspace._handle as workspace:
                    execution.with_workspace(RUNTIMES[context.runtime], workspace)
            if context._stream is None:
                execution.on_host(src[0], dst[0], buffers, tables, True)
                execution.run(plan)
                return
            execution.on_cuda(src[0], dst[0], [b[0] for b in buffers], [t[0] for t in tables])
            context._stream.wait_for([stream])
            try:
                execution.run(plan)
            finally:
                context._stream.hold_up([stream])


def _span(buffer: Any, index: tuple[int, ...]) -> Span:
    """One of the arrays that vmap has stacked in a buffer."""
    on_gpu = buffer.__dlpack_device__()[0] != 1
    address = (
        buffer.__cuda_array_interface__ if on_gpu else np.asarray(buffer).__array_interface__
    )["data"][0]
    layout = Layout.c_order(tuple(buffer.shape), np.dtype(buffer.dtype))
    offset = sum(i % n * s for i, n, s in zip(index, layout.shape, layout.strides, strict=False))
    return address + offset, layout.strides[len(index) - 1] if index else layout.reach[1]
