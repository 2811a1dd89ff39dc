"""One execution: from the caller's arrays to what the C library takes, and back."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wefft import _core, _given
from wefft._arrays import library_of
from wefft._arrays.base import HOST, Library, View
from wefft._box import Box, Side
from wefft._context import RUNTIMES, Context, Workspace
from wefft._layout import Layout
from wefft._structs import LIMITS, entries, real


class End(NamedTuple):
    """What a plan asks of its source or of its result."""

    name: str  # of the box, for messages
    layout: Layout
    size: int
    overhangs: bool  # the plan also uses memory past the array's last element
    side: Side
    has_ghosts: bool
    type_name: str  # of its dtype, which torch.compile cannot read

    @classmethod
    def of(cls, name: str, box: Box) -> "End":
        overhangs = box.nbytes > box._layout.reach[1]
        return cls(
            name, box._layout, box.nbytes, overhangs, box._side, any(box.halo), box._type_name
        )


class Trip(NamedTuple):
    """A plan in one direction."""

    direction: int
    source: End
    result: End
    in_place: bool
    writes_source: bool
    has_store: bool  # a callback, which may read the result's array or leave some of it alone
    boxes: Sequence[Box]  # after which the caller may lay out a buffer
    tables: Sequence[Box]
    linear: End | None = None  # of an operator's derivative: its one buffer, which it only reads
    copies: bool = False  # an array that does not suit, or that would be written, is copied


class MisplacedError(ValueError):
    def __init__(self, message: str, library: Library) -> None:
        super().__init__(message)
        self.library = library


def _promotes(dtype: np.dtype[Any], to: np.dtype[Any]) -> bool:
    """As in numpy.fft: integers count as doubles, and reals as complex values without loss."""
    if dtype.kind not in "biufc" or to.kind not in "fc":
        return False
    inexact = np.float64 if dtype.kind in "biu" else np.result_type(dtype, np.float32)
    return bool(np.result_type(inexact, np.complex64 if to.kind == "c" else np.float32) == to)


def _check_form(name: str, view: View, end: End, may_promote: bool) -> None:
    shape, _, dtype = view.layout
    if shape != end.layout.shape:
        raise ValueError(
            f"{name} has the shape {shape}, but this rank's {end.name} box has {end.layout.shape}"
        )
    if not end.side.accepts(dtype) and not (may_promote and _promotes(dtype, end.layout.dtype)):
        raise TypeError(
            f"{name} has the dtype {dtype}, but the plan's {end.name} has {end.layout.dtype}"
        )


def _flaw(library: Library, view: View, end: End, written: bool) -> str | None:
    """Why the plan cannot work on an array where it lies."""
    if not view.layout.has_strides(end.layout.strides):
        return f"has the strides {view.layout.strides}, but the plan needs {end.layout.strides}"
    if written and not view.writable:
        return "is read-only"
    if end.overhangs and not library.ends_at(view, end.size):
        return f"needs an allocation that ends {end.size} bytes after its first element"
    return None if end.side.accepts(view.layout.dtype) else "must be converted"


def _holds_result(given: View, trip: Trip) -> bool:
    source, result = trip.source.layout, trip.result.layout
    alike = source.shape == result.shape and source.has_strides(result.strides)
    writable = given.writable and not given.layout.overlaps
    return writable and alike and trip.result.side.accepts(given.layout.dtype)


class Call:
    """Checks everything that this rank can, and makes no collective call until `run`."""

    def __init__(self, context: Context, trip: Trip, array: Any, out: Any) -> None:
        self._context, self._trip = context, trip
        self._library = library = library_of(array, "the array")
        if not context._takes(library.place):
            raise MisplacedError(context._misplaced("the array", library.place), library)
        given = library.view(array, trip.writes_source and not trip.copies)
        _check_form("the array", given, trip.source, library.place is HOST)
        if trip.copies:
            given = self._suitable(given, trip.source, trip.writes_source)
            array = given.array

        self._out = out
        self._copy: tuple[Any, Any] | None = None  # on the host, after the execution
        self._target: tuple[Library, View] | None = None
        if out is not None:
            self._target = self._beside("out", out, True)
            _check_form("out", self._target[1], trip.result, False)
            if not self._target[1].writable:
                raise ValueError("out is read-only")
            if self._target[1].layout.overlaps:
                raise ValueError("the elements of out overlap, as those of a broadcast array do")
        elif trip.in_place and _holds_result(given, trip):
            self._out, self._target = array, (library, given)

        if trip.in_place and not given.layout.is_empty:
            self._prepare_in_place(given)
        else:
            self._prepare_result()
            self._src = self._dst if trip.in_place else self._source(given)
        self._views = [given, self._src, self._dst]
        self._written = [self._target] if self._target else []
        if trip.writes_source and self._src is given:
            self._written.append((library, given))

    def _suitable(self, view: View, end: End, written: bool) -> View:
        """The array itself if it suits, or else a copy on its device."""
        library = self._library
        if not written and not _flaw(library, view, end, False):
            return view
        return library.view(library.filled(end.layout, end.size, library, view), True)

    def _beside(self, name: str, array: Any, written: bool) -> tuple[Library, View]:
        library = library_of(array, name)
        if library.place != self._library.place:
            raise ValueError(f"{name} is {library.place}, but the array is {self._library.place}")
        return library, library.view(array, written)

    def _serves(self, name: str, library: Library, view: View, end: End, written: bool) -> bool:
        """If not, the plan works on memory of its own. Only host arrays are copied."""
        if view.layout.is_empty:  # it may have no address
            return False
        flaw = _flaw(library, view, end, written)
        if flaw and library.place is not HOST:
            raise ValueError(
                f"{name} {flaw}; plan.{end.name}.empty() and plan.{end.name}.array(values) "
                "make arrays that suit"
            )
        return not flaw

    def _on_host(self, block: View, layout: Layout) -> Any:
        library = self._library
        return library.to_host(library.view(library.recast(block, layout), True))

    def _source(self, given: View) -> View:
        library, end = self._library, self._trip.source
        written, has_out = self._trip.writes_source, self._trip.in_place and self._target
        laid_out = given.layout.has_strides(end.layout.strides) and not given.layout.is_empty
        if (
            written
            and not given.writable
            and library.place is not HOST
            and laid_out
            and not has_out
        ):
            given = library.copy(given, end.size)
        if self._serves("the array", library, given, end, written):
            return given
        block = library.allocate(end.size)
        if not given.layout.is_empty:
            dtype = given.layout.dtype if end.side.opaque else end.layout.dtype
            layout = end.layout._replace(dtype=dtype)
            self._on_host(block, layout)[...] = library.to_host(given)
        return block

    def _prepare_result(self) -> None:
        end = self._trip.result
        if self._target and self._serves("out", *self._target, end, True):
            self._dst = self._target[1]
            return
        self._dst = (self._library.zeroed if end.has_ghosts else self._library.allocate)(end.size)
        self._prepare_delivery()
        if self._copy and (self._trip.has_store or end.has_ghosts):
            self._copy[1][...] = self._copy[0]

    def _prepare_in_place(self, given: View) -> None:
        end = self._trip.result
        self._src = self._dst = self._source(given)
        if self._target and not end.layout.is_empty:
            library, target = self._target
            if (target.address, target.offset) != (given.address, given.offset):
                raise ValueError(
                    "the plan is in place, but out does not begin where the array does"
                )
            if self._src is given and self._serves("out", library, target, end, True):
                return
        self._prepare_delivery()

    def _prepare_delivery(self) -> None:
        """For a result that will lie in memory other than that of `out`, if there is one."""
        layout = self._trip.result.layout
        if self._target is None:
            self._library.check_export(layout, self._trip.result.size)
            self._result = self._library.recast(self._dst, layout)
        elif not layout.is_empty:
            library, target = self._target
            staged = self._on_host(self._dst, layout._replace(dtype=target.layout.dtype))
            self._copy = library.to_host(target), staged

    def _buffer(self, name: str, array: Any) -> View | None:
        if array is None:
            return None
        library, view = self._beside(name, array, False)
        if linear := self._trip.linear:
            _check_form("the gradient", view, linear, False)
            used = self._suitable(view, linear, False)
            self._views += [view, library.allocate(1) if used.layout.is_empty else used]
            return self._views[-1]
        used = _given.buffer(name, library, view, self._trip.boxes)
        self._views.append(used)
        if used is view:
            self._written.append((library, view))
        return used

    def _table(self, name: str, array: Any, box: Box) -> View | None:
        library, view = self._beside(name, array, False)
        used = _given.table(name, library, view, box)
        self._views += [view, used] if used else []
        return used

    def describe(self, values: Any, tables: Any, buffers: Any, workspace: Workspace | None) -> None:
        """Completes the execution. The last step that may fail on this rank alone."""
        numbers = [real(f"values[{i}]", value) for i, value in enumerate(entries(values))]
        for name, given in (("values", numbers), ("buffers", _given.listed("buffers", buffers))):
            if len(given) > (most := LIMITS[f"max_{name}"]):
                raise ValueError(f"there are {len(given)} {name}; the most is {most}")
        boxes = self._trip.tables
        if len(_given.listed("tables", tables)) != len(boxes):
            raise ValueError(
                f"the operator declares {len(boxes)} tables, but the call gives {len(tables)}"
            )
        extras = (
            [self._buffer(f"buffers[{i}]", array) for i, array in enumerate(buffers)],
            [self._table(f"tables[{i}]", array, boxes[i]) for i, array in enumerate(tables)],
        )

        context, src, dst = self._context, self._src, self._dst
        self._execution = execution = _core.Execution(self._trip.direction, numbers)
        if workspace is not None:
            if not isinstance(workspace, Workspace) or workspace.context is not context:
                raise ValueError("workspace is not a wefft.Workspace of the plan's context")
            with workspace._handle as pointer:
                execution.with_workspace(RUNTIMES[context.runtime], pointer)

        addresses = [[view.address if view else 0 for view in views] for views in extras]
        if self._library.place is HOST:
            spans = [[(v.address, v.layout.reach[1]) if v else (0, 0) for v in vs] for vs in extras]
            execution.on_host(src.address, dst.address, spans[0], spans[1], bool(self._trip.linear))
        elif context._stream:
            execution.on_cuda(src.address, dst.address, *addresses)
            self._streams = {view.stream for view in self._views}
            context._stream.wait_for(self._streams)
        else:
            self._events = context._opencl.events_before(self._views)
            events = [event.int_ptr for event in self._events]
            execution.on_opencl(
                src.address, src.offset, dst.address, dst.offset, addresses[0], addresses[1], events
            )
        for library, view in self._written:
            library.note_write(view)

    def run(self, plan: int) -> None:
        """Collective."""
        context = self._context
        if self._library.place is HOST:
            self._execution.run(plan)
        elif context._stream:
            try:
                self._execution.run(plan)
            finally:  # a graph that is being captured needs the join even after a refusal
                context._stream.hold_up(self._streams)
        else:
            context._opencl.hold_up(self._views, self._execution.run(plan))

    def result(self) -> Any:
        if self._copy:
            self._copy[0][...] = self._copy[1]
        return self._library.export(self._result) if self._out is None else self._out
