"""Plans and operators."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsFloat, TypeVar

from mpi4py import MPI

from wefft import _core, _handles, _ranks
from wefft._arrays import library_like
from wefft._arrays.base import Library
from wefft._arrays.host import NUMPY
from wefft._box import Box, Origin
from wefft._call import Call, End, MisplacedError, Trip
from wefft._context import Context, Workspace
from wefft._errors import MPIError
from wefft._handles import Closable, Handle
from wefft._keywords import Integers, OperatorKeywords, ProblemKeywords, Source, known
from wefft._problem import SIDES, Problem
from wefft._profile import Profile, profile_of
from wefft._structs import CONSTANTS, Struct, choice

if TYPE_CHECKING:
    from typing_extensions import Unpack

Array = TypeVar("Array")
Values = SupportsFloat | Sequence[SupportsFloat]
DIRECTIONS = CONSTANTS["wefft_direction"]


class Results(NamedTuple):
    """What an operator's function has reported, over all points and ranks."""

    sums: tuple[float, ...]
    maxima: tuple[float, ...]


class _Planned(Closable):
    """What plans and operators have in common."""

    context: Context
    input: Box
    output: Box
    grid: tuple[int, int]
    """The ranks along the first two axes."""
    workspace_bytes: int
    _may_move = False
    _library: Library
    _halos: Mapping[str, Halo] = {}  # of the sides that have ghost cells

    def _create(
        self,
        read: Callable[[], Problem],
        comm: MPI.Comm | None,
        like: Any,
        context: Context | None,
    ) -> None:
        if context is not None and not isinstance(context, Context):
            raise TypeError(f"context is {context!r}, which is not a wefft.Context")
        with context._handle if context else contextlib.nullcontext():
            ranks = context._comm if context else _ranks.communicator(comm)
            with _ranks.together(ranks):
                self._problem = read()
                usual = context._library if context else NUMPY
                library = usual if like is None else library_like(like)
                if context and comm is not None:
                    raise TypeError("a context has its own communicator, so give no comm with it")
                if context and not context._takes(library.place):
                    raise ValueError(context._misplaced("like", library.place))
            _handles.close_dropped(ranks, context._handle if context else None)
            self.comm = context.comm if context else ranks
            self._build(context or Context._shared(ranks, library), library)

    def _new_plan(self, context: int) -> int:
        return _core.plan_create(context, *self._problem._addresses)

    def _build(self, context: Context, library: Library) -> None:
        """Collective. Changes nothing if it fails."""
        with context._handle as within, contextlib.ExitStack() as on_failure:
            on_failure.callback(context._handle.close_if_idle)
            pointer = self._new_plan(within)
            handle = Handle(self, context._comm, pointer, _core.plan_destroy, context._handle)
            on_failure.callback(handle.close)
            boxes = {side: self._box(pointer, side, context, library) for side in SIDES}
            with _ranks.together(context._comm):  # later, a box would fail on its own rank alone
                for box in boxes.values():
                    library.check_export(box._layout, box.nbytes)
            halos = self._build_halos(boxes, context, library, on_failure)
            on_failure.pop_all()
        for side, box in boxes.items():
            box._origin = Origin(handle, SIDES[side], halos.get(side))
        self._handle, self.context, self._library, self._halos = handle, context, library, halos
        self.input, self.output = boxes.values()
        self.grid = _core.plan_grid(pointer)
        self.workspace_bytes = _core.plan_workspace_bytes(pointer)

    def _box(self, pointer: int, side: str, context: Context, library: Library) -> Box:
        box = Struct("wefft_box")
        _core.plan_box(pointer, context._comm.rank, SIDES[side], box.address)
        return Box(box, self._problem._side(side), library, context._for_boxes)

    def _build_halos(
        self,
        boxes: Mapping[str, Box],
        context: Context,
        library: Library,
        on_failure: contextlib.ExitStack,
    ) -> Mapping[str, Halo]:
        """Collective."""
        halos = {}
        for side, box in boxes.items():
            if any(box._side.halo) and context._comm.allreduce(any(box.halo), MPI.LOR):
                halos[side] = Halo(self, side, context, library)
                on_failure.callback(halos[side].close)
        return halos

    def close(self) -> None:
        """Collective. Waits for the device, and frees this object. Arrays stay valid."""
        for halo in self._halos.values():
            halo.close()
        super().close()

    def _trip(
        self,
        direction: str,
        stores: Sequence[str],
        boxes: Sequence[Box],
        tables: Sequence[Box] = (),
    ) -> Trip:
        problem = self._problem._problem
        ends = [End.of(side, getattr(self, side)) for side in SIDES]
        source, result = ends if direction == "forward" else ends[::-1]
        in_place = problem["in_place"] or problem["low_memory"]
        writes_source = in_place or problem["destroy_input"]
        has_store = any(problem[name] for name in stores)
        return Trip(
            DIRECTIONS[direction], source, result, in_place, writes_source, has_store, boxes, tables
        )

    def _execute(
        self,
        trip: Trip,
        array: Any,
        out: Any,
        values: Values,
        tables: Sequence[Any],
        buffers: Sequence[Any],
        workspace: Workspace | None,
    ) -> Any:
        """The ranks already agree within each execution, so a call that succeeds pays nothing more.

        One that has found a fault joins in with an execution that is refused. All ranks then know
        of it, and compare their causes.
        """
        with self._handle as pointer:
            context, fault = self.context, None
            try:
                call = Call(context, trip, array, out)
                call.describe(values, tables, buffers, workspace)
            except Exception as error:
                fault = error
            try:
                if fault is None:
                    call.run(pointer)
                else:
                    _core.Execution().run(pointer)
            except MPIError:
                raise
            except Exception:
                if not self._move(fault):
                    _ranks.agree(context._comm, fault)
                    raise
            else:
                return call.result()
            finally:
                del fault  # in a cycle with this frame, it would keep the arrays
        return self._execute(trip, array, out, values, tables, buffers, workspace)

    def _move(self, fault: Exception | None) -> bool:
        """Collective. Takes a plan that was not told where to run to its first device arrays."""
        library = fault.library if self._may_move and isinstance(fault, MisplacedError) else None
        runtimes = self.context._comm.allgather(library and library.place.runtime)
        if library is None or len(set(runtimes)) > 1:
            return False
        old, boxes = self._handle, (self.input, self.output)
        self._build(Context._shared(self.context._comm, library), library)
        self._may_move = False
        for former, box in zip(boxes, (self.input, self.output), strict=True):
            if former._origin and former._origin.halo:
                former._origin.halo.close()
            former._origin = box._origin  # the caller may have kept it
        old.close()
        return True

    def steps(self, direction: str = "forward") -> list[str]:
        """A line of text for each step that this rank takes."""
        with self._handle as pointer:
            return _core.plan_steps(pointer, choice("direction", direction, DIRECTIONS))

    def profile(self) -> Profile:
        """Where the time of all executions has gone. The job must run with WEFFT_PROFILE=1."""
        with self._handle as pointer:
            return profile_of(pointer)

    def __repr__(self) -> str:
        shapes = (f"{box.dtype} {box.global_shape}" for box in (self.input, self.output))
        state = "closed" if self.closed else f"on {self.context.device_name}"
        return f"<wefft.{type(self).__name__}: {' to '.join(shapes)}, {state}>"


class Halo(_Planned):
    """Collective. The plan behind `fill_halo` and `add_halo` of one of another plan's boxes."""

    def __init__(self, owner: _Planned, side: str, context: Context, library: Library) -> None:
        self._problem, self._side, self.comm = owner._problem, side, owner.comm
        self._build(context, library)
        end = End.of(side, self.input)
        self._trips = {
            name: Trip(direction, end, end, True, True, False, (), ())
            for name, direction in DIRECTIONS.items()
        }

    def _new_plan(self, context: int) -> int:
        problem = self._problem._for_halo(self._side)
        return _core.halo_create(context, problem.address)

    def _box(self, pointer: int, side: str, context: Context, library: Library) -> Box:
        return super()._box(pointer, self._side, context, library)

    def _build_halos(self, *unused: Any) -> Mapping[str, Halo]:  # type: ignore[override]
        return {}

    def run(self, direction: str, array: Any) -> Any:
        return self._execute(self._trips[direction], array, array, (), (), (), None)


class Plan(_Planned):
    """Collective. A transform of the global lengths `n`, in both directions.

    The keywords are the fields of wefft_problem, with strings for enums, and `dtype` and `norm`.
    `like` names the arrays that are to come, and so the device. Without it or a `context`, the plan
    starts where wefft chooses, and moves to the device of the first device arrays that it gets.
    """

    def __init__(
        self,
        n: Integers,
        *,
        comm: MPI.Comm | None = None,
        like: Any = None,
        context: Context | None = None,
        **keywords: Unpack[ProblemKeywords],
    ) -> None:
        given: Mapping[str, Any] = keywords
        self._create(
            lambda: Problem(n, **known(given, ProblemKeywords, "a plan")), comm, like, context
        )
        self._may_move = like is None and context is None and not given.get("caller_workspace")
        for halo in self._halos.values():
            halo._may_move = self._may_move
        boxes = (self.input, self.output)
        self._forward = self._trip("forward", ["forward_store"], boxes)
        self._backward = self._trip("backward", ["backward_store"], boxes)

    def forward(
        self,
        array: Array,
        out: Array | None = None,
        *,
        values: Values = (),
        buffers: Sequence[Any] = (),
        workspace: Workspace | None = None,
    ) -> Array:
        """Collective. From this rank's box of the input to its box of the output.

        Returns `out`, or a new array of the same library, or in place one on the same memory.
        Callbacks see `values` and `buffers`.
        """
        result: Array = self._execute(self._forward, array, out, values, (), buffers, workspace)
        return result

    def backward(
        self,
        array: Array,
        out: Array | None = None,
        *,
        values: Values = (),
        buffers: Sequence[Any] = (),
        workspace: Workspace | None = None,
    ) -> Array:
        """Collective. The same from the output to the input. Unscaled, unless `norm` says so."""
        result: Array = self._execute(self._backward, array, out, values, (), buffers, workspace)
        return result


class Operator(_Planned):
    """Collective. A transform, `function` at each point or mode, and the transform back.

    `source` defines the function, in OpenCL C or under CUDA in CUDA C++. The keywords are those of
    a plan, and the fields of wefft_pointwise.
    """

    table: Box
    """The points or modes at which this rank runs the function."""
    tables: tuple[Box, ...]
    """The same for each table that was declared, with its type and any axis of components."""

    def __init__(
        self,
        n: Integers,
        source: Source,
        function: str,
        *,
        comm: MPI.Comm | None = None,
        like: Any = None,
        context: Context | None = None,
        **keywords: Unpack[OperatorKeywords],
    ) -> None:
        def read() -> Problem:
            if source is None or function is None:
                raise TypeError("an operator needs its source, and the name of its function")
            return Problem(n, source, function, **keywords)

        self._create(read, comm, like, context)
        box = Struct("wefft_box")
        with self._handle as pointer:
            _core.operator_box(pointer, box.address)
        self.table = Box(box, self._problem._table(box), self._library)
        self.tables = tuple(Box(*table, self._library) for table in self._problem._tables(box))
        boxes = (self.input, self.output, self.table)
        self._forward = self._trip(
            "forward", ["forward_store", "backward_store"], boxes, self.tables
        )

    def __call__(
        self,
        array: Array,
        out: Array | None = None,
        *,
        values: Values = (),
        tables: Sequence[Any] = (),
        buffers: Sequence[Any] = (),
        workspace: Workspace | None = None,
    ) -> Array:
        """Collective. As Plan.forward, with an array in `tables` for each that was declared.

        A table of another type or order, or one that must be broadcast, is converted in each call.
        """
        result: Array = self._execute(self._forward, array, out, values, tables, buffers, workspace)
        return result

    def results(self) -> Results:
        """Collective. Waits for the device, and gives the reports of the latest execution."""
        pointwise = self._problem._pointwise
        assert pointwise
        with self._handle as pointer:
            sums, maxima = _core.operator_results(pointer, pointwise["sums"], pointwise["maxima"])
        return Results(tuple(sums), tuple(maxima))
