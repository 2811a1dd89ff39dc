"""Plans and operators on global arrays."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp
import numpy as np
from mpi4py import MPI

import wefft
from wefft import _given, _ranks
from wefft._box import Side
from wefft._keywords import Integers, OperatorKeywords, ProblemKeywords, Source
from wefft._layout import Layout
from wefft._planned import Planned, Values
from wefft._problem import SIDES, Problem
from wefft._structs import LIMITS, entries, real
from wefft.jax._box import Box
from wefft.jax._primitive import run
from wefft.jax._runner import Runner
from wefft.jax._session import session_of

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

# XLA decides where arrays lie, and the mesh decides who holds what.
REFUSED = (
    "grid",
    "input_box",
    "output_box",
    "in_place",
    "low_memory",
    "destroy_input",
    "caller_workspace",
)


def _read(arguments: Sequence[Any], keywords: Mapping[str, Any], mesh: Any) -> Problem:
    for name in REFUSED:
        if keywords.get(name) is not None and keywords[name] is not False:
            raise TypeError(f"under JAX, a plan takes no keyword {name!r}")
    given = dict(keywords)
    if not jax.config.jax_enable_x64 and given.get("dtype") is None:
        given.setdefault("precision", "single")
    problem = Problem(*arguments, **given)
    fields = problem._problem
    if fields.word("precision") == "f64" and not jax.config.jax_enable_x64 and not problem._moved:
        raise ValueError('double precision needs jax.config.update("jax_enable_x64", True)')
    if "planar" in (fields.word("input_format"), fields.word("output_format")):
        raise NotImplementedError("under JAX, complex values cannot be planar")
    if len(mesh.axis_names) == 2:
        if problem._ndim < 3:
            raise ValueError(f"a mesh of two axes needs a problem of three, not {problem._ndim}")
        fields["grid"] = mesh.devices.shape
    elif problem._ndim > 2:
        fields["grid"] = (mesh.size, 1)
    fields["caller_workspace"] = problem._conjugates = True
    return problem


@functools.partial(jax.jit, static_argnums=(0, 1, 2, 3, 4))
def _apply(
    runner: Runner,
    task: str,
    values: tuple[float, ...],
    shardings: tuple[Any, ...],
    field_axes: tuple[int | None, ...],
    *operands: Any,
) -> Any:
    """`shardings` has one for each operand, and then the result's."""

    def on_shards(array: Any, *tables: Any) -> Any:
        array = array if field_axes[0] is None else jnp.moveaxis(array, field_axes[0], 0)
        result = run.bind(array, *tables, runner=runner, task=task, mapped=0, values=values)
        return result if field_axes[1] is None else jnp.moveaxis(result, 0, field_axes[1])

    mesh, specs = shardings[0].mesh, [sharding.spec for sharding in shardings]
    place = jax.sharding.reshard if mesh.explicit_axes else jax.lax.with_sharding_constraint
    sharded = jax.shard_map(
        on_shards, mesh=mesh, in_specs=tuple(specs[:-1]), out_specs=specs[-1], check_vma=False
    )
    return sharded(*map(place, operands, shardings))


def _operand(name: str, array: Any, box: Box, is_table: bool = False) -> Any:
    """A real array may stand for a complex one. A table is also broadcast and cast."""
    array = jnp.asarray(array)
    if is_table and Layout.c_order(array.shape, box.dtype).broadcasts_to(box.shape):
        array = jnp.broadcast_to(array, box.shape)
    box._check(name, array)
    promoted = np.result_type(array.dtype, np.complex64) if box.dtype.kind == "c" else array.dtype
    if not (
        np.can_cast(array.dtype, box.dtype, "same_kind") if is_table else promoted == box.dtype
    ):
        raise TypeError(f"{name} has the dtype {array.dtype}, but its box has {box.dtype}")
    return array.astype(box.dtype)


def _call(
    runner: Runner,
    task: str,
    array: Any,
    source: Box,
    result: Box,
    values: Values = (),
    tables: Sequence[tuple[Any, Box]] = (),
) -> Any:
    if runner.planned.closed:
        raise ValueError("the plan is closed")
    if any(isinstance(value, jax.core.Tracer) for value in jax.tree.leaves(values)):
        raise ValueError("values must be known when JAX traces; pass what is traced in a table")
    numbers = tuple(real(f"values[{i}]", value) for i, value in enumerate(entries(values)))
    if len(numbers) > LIMITS["max_values"]:
        raise ValueError(f"there are {len(numbers)} values; the most is {LIMITS['max_values']}")
    operands = [_operand("the array", array, source)]
    operands += [_operand(f"tables[{i}]", *table, is_table=True) for i, table in enumerate(tables)]
    boxes = (source, *(box for _, box in tables), result)
    shardings = tuple(box.sharding for box in boxes)
    field_axes = (source._field_axis, result._field_axis)
    return _apply(runner, task, numbers, shardings, field_axes, *operands)


class Sharded:
    """What plans and operators have in common."""

    input: Box
    output: Box

    def _create(
        self,
        sort: type[Planned],
        arguments: Sequence[Any],
        keywords: Mapping[str, Any],
        mesh: Any,
        comm: MPI.Comm | None,
    ) -> None:
        self.mesh, self.comm = mesh, _ranks.communicator(comm)
        self._session = session_of(mesh, self.comm)
        self.context = self._session.context
        with _ranks.together(self.comm):
            self._problem = problem = _read(arguments, keywords, mesh)
            ends = {side: problem._ends() if problem._pointwise else side for side in SIDES}
            boxes = {side: self._box(ends[side], problem._side(side)) for side in SIDES}
            self.input, self.output = boxes.values()

        # An operator's fields go outside its batch, so that both sides have the same strides.
        fields_outside = bool(problem._pointwise) and any(problem._side("input").batches[1:])
        own = {f"{ends[side]}_box": box._in_shard(fields_outside) for side, box in boxes.items()}
        planned = sort._of(lambda: problem._with(**own), self.context, fills=True)
        shards = {side: box._shard for side, box in boxes.items()}
        for side, box in boxes.items():
            box._of_plan = getattr(planned, side)
            if fields_outside and box._own._side.batches[0] is not None:
                box._field_axis = axis = box._own._before - 1
                shape = shards[side].shape
                shards[side] = Layout.c_order(
                    (shape[axis], *shape[:axis], *shape[axis + 1 :]), box.dtype
                )
            if halo := planned._halos.get(side):
                runner = Runner(self._session, halo, dict.fromkeys(SIDES, shards[side]))
                box._halo = functools.partial(_call, runner)
        self._planned, self._shards = planned, shards

    def _box(self, domain: str, side: Side) -> Box:
        problem, ranks = self._problem, self.mesh.size

        def of_rank(rank: int) -> wefft.Box:
            return wefft.Box(problem._box_on_paper(domain, ranks, rank), side)

        fields = problem._problem
        swaps = fields.word("order") == "transposed" or fields.word("kind") == "transpose"
        first = int(swaps and domain == "output" and problem._ndim > 1)
        cuts = tuple(range(first, first + len(self.mesh.axis_names)))
        walls = fields["wall"] if domain == "input" else ()
        return Box(of_rank, cuts, walls, self.mesh, self.context._comm.rank, self.comm)

    @property
    def workspace_bytes(self) -> int:
        """Of the workspace that all plans on this mesh share. XLA does not count it."""
        return self._session.workspace.nbytes

    def close(self) -> None:
        """Collective. Waits for all calls, and frees this object. Compiled functions then fail."""
        jax.effects_barrier()
        self._planned.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Plan(Sharded):
    """Collective. A wefft.Plan for global arrays, on a mesh of one axis, or of two for pencils."""

    def __init__(
        self,
        n: Integers,
        *,
        mesh: Any,
        comm: MPI.Comm | None = None,
        **keywords: Unpack[ProblemKeywords],
    ) -> None:
        self._create(wefft.Plan, [n], keywords, mesh, comm)
        self._runner = Runner(self._session, self._planned, self._shards)

    def forward(self, array: Any, *, values: Values = ()) -> Any:
        """From the input to the output."""
        return _call(self._runner, "forward", array, self.input, self.output, values)

    def backward(self, array: Any, *, values: Values = ()) -> Any:
        """From the output to the input. Unscaled, unless `norm` says so."""
        return _call(self._runner, "backward", array, self.output, self.input, values)


class Operator(Sharded):
    """Collective. A wefft.Operator for global arrays."""

    table: Box
    """The side on which the function runs, with the sharding that a plan would give it."""
    tables: tuple[Box, ...]
    """The same for each table that was declared, with its type and any axis of components."""

    def __init__(
        self,
        n: Integers,
        source: Source,
        function: str,
        *,
        mesh: Any,
        comm: MPI.Comm | None = None,
        **keywords: Unpack[OperatorKeywords],
    ) -> None:
        self._create(wefft.Operator, [n, source, function], keywords, mesh, comm)
        assert self._problem._pointwise
        assert isinstance(self._planned, wefft.Operator)
        domain = self._problem._pointwise.word("side")
        points = self._problem._values(domain)
        self.table = self._box(domain, points)
        self.tables = tuple(
            self._box(domain, points._replace(dtype=box.dtype, batches=box._side.batches))
            for box in self._planned.tables
        )
        origins = [wefft.Box(box._in_shard(), box._own._side) for box in self.tables]
        self._runner = Runner(self._session, self._planned, self._shards, origins)

    def __call__(self, array: Any, *, values: Values = (), tables: Sequence[Any] = ()) -> Any:
        """With an array in `tables` for each that was declared."""
        if len(_given.listed("tables", tables)) != len(self.tables):
            raise ValueError(
                f"the operator declares {len(self.tables)} tables, but the call gives {len(tables)}"
            )
        given = list(zip(tables, self.tables, strict=True))
        return _call(self._runner, "forward", array, self.input, self.output, values, given)
