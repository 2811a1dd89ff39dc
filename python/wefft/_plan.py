"""Plans and operators."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from mpi4py import MPI

from wefft import _core, _derivatives
from wefft._box import Box
from wefft._call import Trip
from wefft._context import Context, Workspace
from wefft._keywords import Integers, OperatorKeywords, ProblemKeywords, Source, known
from wefft._planned import Planned, Values
from wefft._problem import Problem
from wefft._structs import Struct

if TYPE_CHECKING:
    from typing_extensions import Unpack

Array = TypeVar("Array")


class Results(NamedTuple):
    """What an operator's function has reported, over all points and ranks."""

    sums: tuple[float, ...]
    maxima: tuple[float, ...]


class Plan(Planned):
    """Collective. A transform of the global lengths `n`, in both directions.

    The keywords are the fields of wefft_problem, with strings for enums, and `dtype` and `norm`.
    `like` names the arrays that are to come, and so the device. Without it or a `context`, the plan
    starts where wefft chooses, and moves to the device of the first device arrays that it gets.
    """

    _adjoints: ClassVar = {
        "forward": "adjoint backward",
        "backward": "adjoint forward",
        "adjoint forward": "backward",
        "adjoint backward": "forward",
    }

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

    def _complete(self) -> None:
        boxes = (self.input, self.output)
        self._trips = {
            name: self._trip(name, [f"{name}_store"], boxes) for name in ("forward", "backward")
        }
        self._no_gradient = _derivatives.obstacle(self._problem)

    def _task(self, task: str) -> tuple[Planned, Trip]:
        if task in self._trips:
            return self, self._trips[task]
        if "adjoint" not in self._derived:
            adjoint = Plan._of(lambda: _derivatives.adjoint(self._problem), self.context)
            self._derived["adjoint"] = adjoint
        return self._derived["adjoint"]._task(task.removeprefix("adjoint "))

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
        result: Array = self._call("forward", array, out, values, (), buffers, workspace)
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
        result: Array = self._call("backward", array, out, values, (), buffers, workspace)
        return result


class Operator(Planned):
    """Collective. A transform, `function` at each point or mode, and the transform back.

    `source` defines the function, in OpenCL C or under CUDA in CUDA C++. The keywords are those of
    a plan, and the fields of wefft_pointwise. For gradients, `vjp` names a second function in the
    source: the vector-Jacobian product of the first.
    """

    table: Box
    """The points or modes at which this rank runs the function."""
    tables: tuple[Box, ...]
    """The same for each table that was declared, with its type and any axis of components."""
    _adjoints: ClassVar = {"forward": "vjp", "jvp": "vjp", "vjp": "jvp"}
    _movers: frozenset[str] = frozenset()  # the tables for which _table_mover has decided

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

    def _complete(self) -> None:
        box = Struct("wefft_box")
        with self._handle as pointer:
            _core.operator_box(pointer, box.address)
        self.table = Box(box, self._problem._table(box), self._library)
        self.tables = tuple(Box(*table, self._library) for table in self._problem._tables(box))
        boxes = (self.input, self.output, self.table)
        stores = ["forward_store", "backward_store"]
        self._trips = {"forward": self._trip("forward", stores, boxes, self.tables)}
        self._no_gradient = _derivatives.obstacle(self._problem)

    def _task(self, task: str) -> tuple[Planned, Trip]:
        if task in self._trips:
            return self, self._trips[task]
        if task not in self._derived:
            derived = Operator._of(lambda: _derivatives.derivative(self, task), self.context)
            linear = _derivatives.linear_end(self, derived, task)
            derived._trips = {"forward": derived._trips["forward"]._replace(linear=linear)}
            self._derived[task] = derived
        return self._derived[task]._task("forward")

    def _table_mover(self, number: int, origin: Box, strides_count: bool) -> Planned | None:
        """Collective at first. The plan that makes one of its tables of an array of another box."""
        table, name = self.tables[number], f"table {number}"
        if name not in self._movers:
            ranges = [(box.start, box.count, box.step) for box in (origin, table)]
            alike = table._layout.has_strides(origin.strides) if ranges[0] == ranges[1] else None
            if self.context._comm.allreduce(not alike if strides_count else alike is None):
                self._derived[name] = Plan._of(
                    lambda: _derivatives.move(origin, table), self.context
                )
            self._movers = self._movers | {name}
        return self._derived.get(name)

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
        result: Array = self._call("forward", array, out, values, tables, buffers, workspace)
        return result

    def results(self) -> Results:
        """Collective. Waits for the device, and gives the reports of the latest execution."""
        pointwise = self._problem._pointwise
        assert pointwise
        with self._handle as pointer:
            sums, maxima = _core.operator_results(pointer, pointwise["sums"], pointwise["maxima"])
        return Results(tuple(sums), tuple(maxima))
