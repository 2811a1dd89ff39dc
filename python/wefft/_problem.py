"""What to compute, and planning on paper."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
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
PER_AXIS = ("axis", "modes", "points")
COUNTS = ("batch", "outer_batch", "tuple", "inputs", "outputs", "src_fields", "dst_fields")


def _text(source: Any) -> Any:
    return Path(source).read_text(encoding="utf8") if isinstance(source, os.PathLike) else source


def _refuse_default(name: str, value: Any) -> None:
    """The C library would take 0 for the default, and None stands for that."""
    for entry in entries(value):
        if not entry:
            raise ValueError(f"{name} is {value}; it cannot be {entry}")


class Problem:
    """A transform, or with `source` an operator, on paper. It needs neither a job nor a device."""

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
            given.update(source=_text(source), function=function)
        else:
            given = known(keywords, ProblemKeywords, "a plan")
        self._problem = Struct("wefft_problem")
        self._pointwise = Struct("wefft_pointwise") if is_operator else None
        self._problem["n"] = lengths = entries(n)
        _refuse_default("n", lengths)
        self._problem["ndim"] = self._ndim = len(lengths)
        self._given = given = self._normalised(given)

        later = ("dtype", "norm", "r2r", "input_box", "output_box")
        for name in [name for name in given if name not in later]:
            self._struct_with(name)[name] = given[name]
            if name in (*COUNTS, "forward_scale", "backward_scale"):
                _refuse_default(name, given[name])
        if "dtype" in given:
            self._set_dtype(numpy_dtype(given["dtype"]))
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
        for name in given.keys() & PER_AXIS:
            given[name] = self._for_each_axis(name, given[name])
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

    def _set_dtype(self, dtype: np.dtype[Any]) -> None:
        problem = self._problem
        if dtype.char not in "fdFD":
            raise TypeError(
                f"dtype is {dtype}; it must be float32, float64, complex64 or complex128"
            )
        precision = "f32" if dtype.char in "fF" else "f64"
        if "precision" in self._given and problem.word("precision") != precision:
            raise ValueError(f"dtype is {dtype}, but precision is {self._given['precision']!r}")
        problem["precision"] = precision
        if problem.word("kind") == "transpose" and dtype.kind == "f":
            for name in ("input_format", "output_format"):
                problem[name] = self._given.get(name, "reals")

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

    def _own_box(self, side: str, share: Any) -> Struct:
        name = f"{side}_box"
        if isinstance(share, Box):
            share = {field: getattr(share, field) for field in ("start", "count", "step", "stride")}
        elif not isinstance(share, Mapping):
            slices, lengths = entries(share), self._lengths(side)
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

    def _lengths(self, domain: str) -> Shape:
        lengths = self._kept(domain)
        fourier = [axis for axis, sort in enumerate(self._sorts()) if sort == "fourier"]
        if domain == "output" and self._problem.word("kind") == "r2c" and fourier:
            lengths[fourier[-1]] = lengths[fourier[-1]] // 2 + 1
        return tuple(lengths)

    def _values(self, domain: str) -> Side:
        """One array of plain values, on the grid or in the spectrum."""
        problem = self._problem
        kind, single = problem.word("kind"), problem.word("precision") == "f32"
        real = np.dtype(np.float32 if single else np.float64)
        is_real = kind == "r2r" or (kind, domain) == ("r2c", "input")
        periods = problem["n"] if domain == "input" else self._kept(domain)
        signed = [sort == "fourier" or kind == "transpose" for sort in self._sorts()]
        return Side(
            self._lengths(domain),
            tuple(period * sign for period, sign in zip(periods, signed, strict=False)),
            real if is_real else np.result_type(real, np.complex64),
            real,
        )

    def _count(self, *names: str) -> int | None:
        """The value of the first of these keywords that was given."""
        return next((self._struct_with(n)[n] for n in names if n in self._given), None)

    def _side(self, side: str) -> Side:
        outer = self._problem["outer_batch"][: len(self._given.get("outer_batch", ()))]
        batches, domain = [self._count("batch"), *outer], side
        if self._pointwise:
            domain = "output" if self._pointwise.word("side") == "input" else "input"
            names = ("src_fields", "inputs") if side == "input" else ("dst_fields", "outputs")
            batches.insert(0, self._count(*names))
        values, form = self._values(domain), self._problem.word(f"{domain}_format")
        dtype = {"interleaved": values.dtype, "bytes": np.dtype(np.uint8)}.get(form, values.real)
        if size := self._problem[f"{domain}_value_bytes"]:
            dtype = np.dtype(f"u{size}" if size in (1, 2, 4, 8) else f"V{size}")
        return values._replace(
            dtype=dtype,
            batches=batches,
            members=self._count("tuple"),
            planar=form == "planar",
            opaque=size > 0,
        )

    def _table(self, box: Struct) -> Side:
        assert self._pointwise
        values = self._values(self._pointwise.word("side"))
        if box["ndim"] == self._ndim:
            return values
        n = self._problem["n"][0]  # two axes count all positions of a 1D transform
        return values._replace(lengths=(n,), periods=(n if values.periods[0] else 0,))

    @property
    def _addresses(self) -> tuple[int, int]:
        return self._problem.address, self._pointwise.address if self._pointwise else 0

    # ---- On paper ----

    def box(self, side: str, ranks: SupportsIndex = 1, rank: SupportsIndex = 0) -> Box:
        """The share of the "input" or the "output" that wefft would give to a rank."""
        if self._pointwise:
            raise ValueError("an operator's boxes are on paper only in `describe`")
        box, number = Struct("wefft_box"), np.dtype(np.intc)
        ranks, rank = integer("ranks", ranks, number), integer("rank", rank, number)
        _core.problem_box(
            self._problem.address, ranks, rank, choice("side", side, SIDES), box.address
        )
        return Box(box, self._side(side.lower()))

    def describe(self, **machine: Unpack[MachineKeywords]) -> str:
        """One rank's boxes, steps, memory and predicted time, as `wefft plan` prints them."""
        struct = Struct("wefft_machine")
        for name, value in known(machine, MachineKeywords, "a machine").items():
            struct[name] = value
        return _core.problem_describe(*self._addresses, struct.address)
