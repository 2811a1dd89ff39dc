"""What plans, operators and halos have in common."""

from __future__ import annotations

import contextlib
import itertools
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, SupportsFloat

from mpi4py import MPI

from wefft import _core, _handles, _ranks
from wefft._arrays import is_tracked, library_like
from wefft._arrays.base import Library
from wefft._arrays.host import NUMPY
from wefft._box import Box, Origin
from wefft._call import Call, End, MisplacedError, Trip
from wefft._context import Context, Workspace
from wefft._errors import MPIError
from wefft._handles import Closable, Handle
from wefft._problem import SIDES, Problem
from wefft._profile import Profile, profile_of
from wefft._structs import CONSTANTS, Struct, choice

if TYPE_CHECKING:
    from typing_extensions import Self

Values = SupportsFloat | Sequence[SupportsFloat]
DIRECTIONS = CONSTANTS["wefft_direction"]

# A compiled program of PyTorch's can hold a text, but not an object.
BY_KEY: weakref.WeakValueDictionary[str, Planned] = weakref.WeakValueDictionary()
_numbers = itertools.count()


class Planned(Closable):
    """What plans and operators have in common."""

    context: Context
    input: Box
    """This rank's share of the input, or of an operator's source."""
    output: Box
    """This rank's share of the output, or of an operator's result."""
    grid: tuple[int, int]
    """The ranks along the first two axes."""
    workspace_bytes: int
    _may_move = False
    _library: Library
    _halos: Mapping[str, Halo] = {}  # of the sides that have ghost cells
    _fills = True  # whether it makes those
    _trips: Mapping[str, Trip]
    _adjoints: ClassVar[Mapping[str, str]]  # of each task, or of its derivative
    _derived: dict[str, Planned]  # the plans that its derivatives have needed so far
    _no_gradient: str | None = None  # why it has none
    _key = ""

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
            self._complete()

    def _complete(self) -> None:
        """Whatever follows from the problem and the boxes."""

    @classmethod
    def _of(cls, read: Callable[[], Problem], context: Context, fills: bool = False) -> Self:
        """Collective. One for wefft's own use."""
        made = cls.__new__(cls)
        made._fills = fills
        made._create(read, None, "numpy", context)
        return made

    def _task(self, task: str) -> tuple[Planned, Trip]:
        """Collective at first. The plan that runs a direction or a derivative, and how."""
        return self, self._trips[task]

    def _result(self, task: str) -> str:
        """The side on which a task's result lies."""
        return "input" if task.endswith(("backward", "vjp")) else "output"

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
        self._derived = {}
        self._keeps_layout = self.input._layout == self.output._layout
        if not self._key:  # it has the layouts, since PyTorch's cache of programs outlives a job
            self._key = f"{next(_numbers)}: {self.input._layout} to {self.output._layout}"
            BY_KEY[self._key] = self
        self.grid = _core.plan_grid(pointer)
        self.workspace_bytes = _core.plan_workspace_bytes(pointer)

    def _box(self, pointer: int, side: str, context: Context, library: Library) -> Box:
        def read(rank: int) -> Struct:
            box = Struct("wefft_box")
            _core.plan_box(pointer, rank, SIDES[side], box.address)
            return box

        values = self._problem._side_of(side, read)
        return Box(read(context._comm.rank), values, library, context._for_boxes)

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
            if self._fills and any(box._side.halo):
                halos[side] = Halo(self, side, context, library)
                on_failure.callback(halos[side].close)
        return halos

    def close(self) -> None:
        """Collective. Waits for the device, and frees this object. Arrays stay valid."""
        for helper in [*self._halos.values(), *self._derived.values()]:
            helper.close()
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

    def _call(
        self,
        task: str,
        array: Any,
        out: Any,
        values: Values = (),
        tables: Sequence[Any] = (),
        buffers: Sequence[Any] = (),
        workspace: Workspace | None = None,
    ) -> Any:
        if is_tracked(array):
            from wefft import _torch

            return _torch.call(self, task, array, out, values, tables, buffers, workspace)
        return self._execute(self._trips[task], array, out, values, tables, buffers, workspace)

    def _execute(
        self,
        trip: Trip,
        array: Any,
        out: Any,
        values: Values,
        tables: Sequence[Any],
        buffers: Sequence[Any],
        workspace: Workspace | None,
        refusal: str | None = None,
    ) -> Any:
        """The ranks already agree within each execution, so a call that succeeds pays nothing more.

        One that has found a fault joins in with an execution that is refused. All ranks then know
        of it, and compare their causes.
        """
        with self._handle as pointer:
            context, fault = self.context, None
            try:
                if refusal:
                    raise ValueError(refusal)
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
        old, boxes, derived = self._handle, (self.input, self.output), self._derived
        self._build(Context._shared(self.context._comm, library), library)
        self._may_move = False
        for former, box in zip(boxes, (self.input, self.output), strict=True):
            if former._origin and former._origin.halo:
                former._origin.halo.close()
            former._origin = box._origin  # the caller may have kept it
        for helper in derived.values():
            helper.close()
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


class Halo(Planned):
    """Collective. The plan behind `fill_halo` and `add_halo` of one of another plan's boxes."""

    _fills = False
    _adjoints: ClassVar = {"forward": "backward", "backward": "forward"}

    def __init__(self, owner: Planned, side: str, context: Context, library: Library) -> None:
        self._problem, self._side, self.comm = owner._problem, side, owner.comm
        self._build(context, library)
        end = End.of(side, self.input)
        if end.side.opaque or end.side.dtype.kind not in "fc":
            self._no_gradient = "a halo cannot add opaque values"
        self._trips = {
            name: Trip(direction, end, end, True, True, False, (), ())
            for name, direction in DIRECTIONS.items()
        }

    def _new_plan(self, context: int) -> int:
        problem = self._problem._for_halo(self._side)
        return _core.halo_create(context, problem.address)

    def _box(self, pointer: int, side: str, context: Context, library: Library) -> Box:
        return super()._box(pointer, self._side, context, library)

    def run(self, direction: str, array: Any) -> Any:
        return self._call(direction, array, array)
