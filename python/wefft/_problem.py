"""What to compute, and planning on paper."""

from __future__ import annotations

import copy
import functools
import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from wefft import _core
from wefft._box import Box, Side, numpy_dtype
from wefft._keywords import (
    Integers,
    MachineKeywords,
    OperatorKeywords,
    OwnBox,
    ProblemKeywords,
    Source,
    known,
)
from wefft._layout import Shape
from wefft._structs import CONSTANTS, Struct, choice, entries, integer, is_single

if TYPE_CHECKING:
    from typing_extensions import Unpack

SIDES = CONSTANTS["wefft_side"]
CALLBACKS = ("forward_load", "forward_store", "backward_load", "backward_store")
COUNTS = ("batch", "outer_batch", "tuple", "inputs", "outputs", "src_fields", "dst_fields")


def _text(source: Any) -> Any:
    return Path(source).read_text(encoding="utf8") if isinstance(source, os.PathLike) else source


def _refuse_default(name: str, value: Any) -> None:
    """The C library would take 0 for the default, and None stands for that."""
    for entry in entries(value):
        if not entry:
            raise ValueError(f"{name} is {value}; it cannot be {entry}")


def _refuse_zero(name: str, values: list[Any]) -> None:
    """The same where None may stand for the default of one entry."""
    if any(entry is not None and not entry for entry in values):
        raise ValueError(f"{name} is {values}; it cannot be 0")


def _grid(ranks: list[Any]) -> list[Any]:
    """As in mpi4py-fft, -1 takes the ranks that are left, and further axes may have 1 rank."""
    if len(ranks) == 1 and ranks[0] == -1:
        return [None, 1]
    if all(count == 1 for count in ranks[2:]):
        ranks = ranks[:2]
    return [None if count == -1 else count for count in ranks]


class Problem:
    """A transform, or with `source` an operator, on paper. It needs neither a job nor a device."""

    _vjp: str | None = None
    _conjugates = False  # whether its derivatives follow JAX's convention for complex values

    def __init__(
        self,
        n: Integers,
        source: Source | None = None,
        function: str | None = None,
        **keywords: Unpack[OperatorKeywords],
    ) -> None:
        is_operator = source is not None or function is not None
        if is_operator:
            given = known(keywords, OperatorKeywords, "an operator")
            self._vjp = given.pop("vjp", None)
            if self._vjp is not None and not (
                isinstance(self._vjp, str) and self._vjp.isidentifier()
            ):
                raise ValueError(f"vjp is {self._vjp!r}, which is not the name of a function")
            if self._vjp and self._vjp not in str(_text(source)):
                raise ValueError(f"vjp is {self._vjp!r}, but the source has no such function")
            given.update(source=_text(source), function=function)
        else:
            given = known(keywords, ProblemKeywords, "a plan")
        self._problem = Struct("wefft_problem")
        self._pointwise = Struct("wefft_pointwise") if is_operator else None
        self._problem["n"] = lengths = entries(n)
        _refuse_default("n", lengths)
        self._problem["ndim"] = self._ndim = len(lengths)
        given = self._normalised(given)
        self._given = frozenset(given)
        self._components = [count is not None for count in given.get("components", ())]
        self._outer_axes = len(given.get("outer_batch", ()))
        self._moved: np.dtype[Any] | None = None  # the type of values that go as plain bytes

        later = ("dtype", "norm", "r2r", "modes", "points", "input_box", "output_box")
        for name in [name for name in given if name not in later]:
            self._struct_with(name)[name] = given[name]
            if name in (*COUNTS, "forward_scale", "backward_scale"):
                _refuse_default(name, given[name])
        self._members = self._count("tuple")
        for name in given.keys() & {"modes", "points"}:
            self._set_kept(name, given[name])
        if "dtype" in given:
            self._set_dtype(numpy_dtype(given["dtype"]), given.get("precision"))
        if "r2r" in given:
            self._set_r2r(given["r2r"])
        if "norm" in given:
            self._set_norm(given["norm"])
        for side in SIDES:
            if f"{side}_box" in given:
                self._problem[f"{side}_box"] = self._own_box(side, given[f"{side}_box"])

    # ---- Reading the keywords ----

    def _struct_with(self, field: str) -> Struct:
        return (
            self._pointwise
            if self._pointwise and field in self._pointwise.fields
            else self._problem
        )

    def _normalised(self, given: dict[str, Any]) -> dict[str, Any]:
        for name in given.keys() & {"axis", "halo", "wall"}:
            given[name] = self._for_each_axis(name, given[name])
        if "grid" in given:
            given["grid"] = _grid(entries(given["grid"]))
        if "tables" in given:
            given["tables"] = entries(given["tables"])
        if "components" in given:
            counts, tables = given["components"], len(given.get("tables", [None]))
            given["components"] = [counts] * tables if is_single(counts) else list(counts)
            _refuse_zero("components", given["components"])
        if "outer_batch" in given:
            given["outer_batch"] = entries(given["outer_batch"])
        if "batch" in given and not is_single(given["batch"]):  # a shape, slowest axis first
            if "outer_batch" in given:
                raise ValueError("batch has several axes, so there can be no outer_batch")
            if shape := entries(given.pop("batch")):
                given["batch"], given["outer_batch"] = shape[-1], shape[-2::-1]
        if "callback_source" in given:
            given["callback_source"] = _text(given["callback_source"])
        elif self._pointwise and given.keys() & CALLBACKS:
            given["callback_source"] = given["source"]
        return given

    def _for_each_axis(self, name: str, value: Any) -> list[Any]:
        values = [value] * self._ndim if is_single(value) else list(value)
        if len(values) != self._ndim:
            raise ValueError(f"{name} has {len(values)} entries, but there are {self._ndim} axes")
        return values

    def _set_kept(self, name: str, counts: Any) -> None:
        """One number is for the axes that are transformed, if there are any."""
        if is_single(counts) and set(self._sorts()) != {"skip"}:
            counts = [None if sort == "skip" else counts for sort in self._sorts()]
        self._problem[name] = counts = self._for_each_axis(name, counts)
        _refuse_zero(name, counts)

    def _set_dtype(self, dtype: np.dtype[Any], given_precision: Any) -> None:
        problem = self._problem
        if dtype.char not in "fdFD":
            self._set_moved(dtype)
            return
        precision = "f32" if dtype.char in "fF" else "f64"
        if given_precision is not None and problem.word("precision") != precision:
            raise ValueError(f"dtype is {dtype}, but precision is {given_precision!r}")
        problem["precision"] = precision
        if problem.word("kind") == "transpose" and dtype.kind == "f":
            for name in {"input_format", "output_format"} - self._given:
                problem[name] = "reals"

    def _set_moved(self, dtype: np.dtype[Any]) -> None:
        problem = self._problem
        if set(self._sorts()) != {"skip"} or problem["twiddle"]:
            raise TypeError(
                f"dtype is {dtype}; it must be float32, float64, complex64 or complex128, "
                "unless the plan only moves values"
            )
        if self._given & {"input_format", "output_format"}:
            raise ValueError(f"dtype is {dtype}, so there can be no input_format or output_format")
        problem["input_format"] = problem["output_format"] = "bytes"
        problem["tuple"] = (self._members or 1) * dtype.itemsize
        self._moved = dtype

    def _set_r2r(self, kinds: Any) -> None:
        if is_single(kinds) and "r2r" in self._sorts():
            kinds = [kinds if sort == "r2r" else None for sort in self._sorts()]
        self._problem["r2r"] = self._for_each_axis("r2r", kinds)

    def _set_norm(self, norm: Any) -> None:
        problem, factors = self._problem, []
        forward_half = choice("norm", norm, {"backward": 0, "ortho": 1, "forward": 2})
        for axis, (n, sort) in enumerate(zip(problem["n"], self._sorts(), strict=False)):
            kind = problem.word("r2r", axis) if sort == "r2r" else ""
            if kind.startswith(("dct", "dst")):
                n = 2 * (n + {"dct1": -1, "dst1": 1}.get(kind, 0))
            factors.append(1 if sort == "skip" else max(1, n))  # the library refuses less
        size = math.prod(factors)
        for name, half in (("forward_scale", forward_half), ("backward_scale", 2 - forward_half)):
            problem[name] = (problem[name] or 1) / (1, math.sqrt(size), size)[half]

    def _own_axes(self, slices: list[Any]) -> list[Any]:
        """`Box.slices` also has whole slices for planes, batches and fields, and for the tuple."""
        own = slices[: len(slices) - (len(slices) > self._ndim and self._members is not None)]
        others = [*own[: -self._ndim], *slices[len(own) :]]
        whole = all(isinstance(cut, slice) and cut == slice(None) for cut in others)
        return own[-self._ndim :] if whole else slices

    def _own_box(self, side: str, share: Any) -> Struct:
        name = f"{side}_box"
        if isinstance(share, Box):
            share = {field: getattr(share, field) for field in ("start", "count", "step", "stride")}
        elif not isinstance(share, Mapping):
            slices, lengths = self._own_axes(entries(share)), self._lengths(side)
            if len(slices) != len(lengths) or not all(isinstance(s, slice) for s in slices):
                raise TypeError(f"{name} is {share!r}; it must be {len(lengths)} slices, or a dict")
            ranges = [range(n)[cut] for n, cut in zip(lengths, slices, strict=True)]
            share = {
                "start": [along.start for along in ranges],
                "count": [len(along) for along in ranges],
                "step": [along.step for along in ranges],
            }
        box, given = Struct("wefft_box"), known(share, OwnBox, name)
        ndim = len(entries(given.get("count", ())))
        for field, value in given.items():
            if field in ("start", "step", "stride") and len(entries(value)) != ndim:
                raise ValueError(f"{name} has {ndim} counts, but its {field} is {value}")
            box[field] = value
        box["ndim"] = ndim
        return box

    # ---- What they mean for the arrays ----

    def _sorts(self) -> list[str]:
        usual = {"r2r": "r2r", "transpose": "skip"}.get(self._problem.word("kind"), "fourier")
        sorts = [self._problem.word("axis", axis) for axis in range(self._ndim)]
        return [usual if sort == "default" else sort for sort in sorts]

    def _kept(self, domain: str) -> list[int]:
        kept = self._problem["points" if domain == "input" else "modes"]
        return [kept[axis] or self._problem["n"][axis] for axis in range(self._ndim)]

    def _halved(self, domain: str) -> int | None:
        """The axis of which a real problem's spectrum has only half."""
        fourier = [axis for axis, sort in enumerate(self._sorts()) if sort == "fourier"]
        is_half = domain == "output" and self._problem.word("kind") == "r2c" and fourier
        return fourier[-1] if is_half else None

    def _lengths(self, domain: str) -> Shape:
        halved = self._halved(domain)
        return tuple(n // 2 + 1 if k == halved else n for k, n in enumerate(self._kept(domain)))

    def _values(self, domain: str) -> Side:
        """One array of plain values, on the grid or in the spectrum."""
        problem = self._problem
        kind, single = problem.word("kind"), problem.word("precision") == "f32"
        real = np.dtype(np.float32 if single else np.float64)
        is_real = kind == "r2r" or (kind, domain) == ("r2c", "input")
        periods = problem["n"] if domain == "input" else self._kept(domain)
        signed = [sort == "fourier" or kind == "transpose" for sort in self._sorts()]
        halved = self._halved(domain)
        return Side(
            self._lengths(domain),
            tuple(period * sign for period, sign in zip(periods, signed, strict=False)),
            real if is_real else np.result_type(real, np.complex64),
            real,
            halved=None if halved is None else (halved, problem["n"][halved]),
        )

    def _count(self, *names: str) -> int | None:
        """The value of the first of these keywords that was given."""
        return next((self._struct_with(n)[n] for n in names if n in self._given), None)

    def _side(self, side: str) -> Side:
        outer = self._problem["outer_batch"][: self._outer_axes]
        batches, domain = [self._count("batch"), *outer], side
        if self._pointwise:
            domain = self._ends()
            names = ("src_fields", "inputs") if side == "input" else ("dst_fields", "outputs")
            batches.insert(0, self._count(*names))
        values, form = self._values(domain), self._problem.word(f"{domain}_format")
        dtype = {"interleaved": values.dtype, "bytes": np.dtype(np.uint8)}.get(form, values.real)
        if size := self._problem[f"{domain}_value_bytes"]:
            dtype = np.dtype(f"u{size}" if size in (1, 2, 4, 8) else f"V{size}")
        return values._replace(
            dtype=dtype if self._moved is None else self._moved,
            batches=batches,
            members=self._members,
            planar=form == "planar",
            opaque=size > 0,
            halo=self._problem["halo"][: self._ndim] if domain == "input" else (),
        )

    def _side_of(self, side: str, read: Callable[[int], Struct]) -> Side:
        """In place, the output may lie between the input's ghost cells. Rank 0's box tells."""
        halo = self._problem["halo"][: self._ndim]
        return self._side(side)._replace(halo=halo) if read(0)["offset"] else self._side(side)

    def _with(self, **fields: Any) -> Problem:
        """A copy, in which some fields of its structs have other values."""
        other = copy.copy(self)
        other._problem, other._pointwise = copy.copy(self._problem), copy.copy(self._pointwise)
        for name, value in fields.items():
            other._struct_with(name)[name] = value
        return other

    def _ends(self) -> str:
        """The side of the transform on which an operator's arrays lie."""
        assert self._pointwise
        return "output" if self._pointwise.word("side") == "input" else "input"

    def _for_halo(self, side: str) -> Struct:
        """The wefft_problem whose input is that side's array. Its workspace is its own."""
        problem = copy.copy(self._problem)
        problem["caller_workspace"] = problem["workspace_limit"] = None
        if self._pointwise:  # the fields are the fastest batch axis
            problem["outer_batch"] = (problem["batch"], *problem["outer_batch"][:-1])
            problem["batch"] = self._side(side).batches[0]
            for name in (
                "in_place",
                "low_memory",
                "output_box",
                "output_format",
                "output_value_bytes",
            ):
                problem[name] = None
        return problem

    def _table(self, box: Struct) -> Side:
        assert self._pointwise
        values = self._values(self._pointwise.word("side"))
        if box["ndim"] == self._ndim:
            return values
        n = self._problem["n"][0]  # two axes count all positions of a 1D transform
        return values._replace(lengths=(n,), periods=(n if values.periods[0] else 0,))

    def _tables(self, box: Struct) -> list[tuple[Struct, Side]]:
        """For each table that an operator declares, from the box of its function."""
        assert self._pointwise
        points, tables = self._table(box), []
        for i, count in enumerate(self._pointwise["components"]):
            if (sort := self._pointwise.word("tables", i)) == "none":
                break
            dtype = points.real if sort == "real" else np.result_type(points.real, np.complex64)
            has_axis = i < len(self._components) and self._components[i]
            own = copy.copy(box)
            own["bytes"] = box["batch_stride"] * (count or 1) * dtype.itemsize
            tables.append((own, points._replace(dtype=dtype, batches=[count] if has_axis else [])))
        return tables

    @property
    def _addresses(self) -> tuple[int, int]:
        return self._problem.address, self._pointwise.address if self._pointwise else 0

    # ---- On paper ----

    def box(self, side: str, ranks: SupportsIndex = 1, rank: SupportsIndex = 0) -> Box:
        """The share of the "input" or the "output" that wefft would give to a rank."""
        if self._pointwise:
            raise ValueError("an operator's boxes are on paper only in `describe`")
        number = np.dtype(np.intc)
        ranks, rank = integer("ranks", ranks, number), integer("rank", rank, number)
        choice("side", side, SIDES)
        read = functools.partial(self._box_on_paper, side.lower(), ranks)
        return Box(read(rank), self._side_of(side.lower(), read))

    def _box_on_paper(self, side: str, ranks: int, rank: int) -> Struct:
        box = Struct("wefft_box")
        _core.problem_box(self._problem.address, ranks, rank, SIDES[side], box.address)
        return box

    def describe(self, **machine: Unpack[MachineKeywords]) -> str:
        """One rank's boxes, steps, memory and predicted time, as `wefft plan` prints them."""
        struct = Struct("wefft_machine")
        for name, value in known(machine, MachineKeywords, "a machine").items():
            struct[name] = value
        return _core.problem_describe(*self._addresses, struct.address)
