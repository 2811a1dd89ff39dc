"""The structs and enums of wefft_types.h, as the compiler has laid them out."""

import ctypes
import math
import numbers
import operator
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from wefft import _core
from wefft._arrays import check_no_gradient
from wefft._keywords import word_for


class Field(NamedTuple):
    type: str  # as in C
    dtype: np.dtype[Any]  # of one entry
    offset: int
    length: int  # of an array, or else 0


SIZES: dict[str, int] = {}
FIELDS: dict[str, dict[str, Field]] = defaultdict(dict)
CONSTANTS: dict[str, dict[str, int]] = defaultdict(dict)


def _read_declarations() -> None:
    for struct, struct_size, name, c_type, offset, size, length in _core.declared_fields():
        unsigned = c_type == "size_t" or c_type.endswith("*")
        letter = {"bool": "b", "double": "f"}.get(c_type, "u" if unsigned else "i")
        SIZES[struct] = struct_size
        dtype = np.dtype(f"{letter}{size // max(1, length)}")
        FIELDS[struct][name] = Field(c_type, dtype, offset, length)
    for enum, name, value in _core.declared_constants():
        CONSTANTS[enum][word_for(enum, name)] = value


_read_declarations()
CONSTANTS["wefft_precision"].update(
    double=CONSTANTS["wefft_precision"]["f64"], single=CONSTANTS["wefft_precision"]["f32"]
)
LIMITS = CONSTANTS["limits"]
SIZE_FIELDS = ("workspace_limit", "packet_bytes")


def integer(name: str, value: Any, dtype: np.dtype[Any]) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}, which is not an integer") from None
    if not np.iinfo(dtype).min <= number <= np.iinfo(dtype).max:
        raise ValueError(f"{name} is {number}, which is out of range")
    return number


def real(name: str, value: Any) -> float:
    """Also takes what a reduction of CuPy or PyTorch gives, an array with no axes."""
    check_no_gradient(name, value)
    scalar = value.item() if getattr(value, "ndim", None) == 0 else value
    if not isinstance(scalar, numbers.Real):
        raise TypeError(f"{name} is {value!r}, which is not a real number")
    return float(scalar)


def size(name: str, value: Any, dtype: np.dtype[Any]) -> int:
    """A number of bytes, which may be written as 1e9 or 0.8 * free."""
    is_float = isinstance(value, float | np.floating) and 1 <= value < math.inf
    return integer(name, math.floor(value) if is_float else value, dtype)


def choice(name: str, value: Any, choices: Mapping[str, int]) -> int:
    if not isinstance(value, str) or value.lower() not in choices:
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(map(repr, choices))}")
    return choices[value.lower()]


def is_single(value: Any) -> bool:
    """Whether it is one value, rather than a sequence of them."""
    return (
        isinstance(value, str | bytes)
        or not isinstance(value, Iterable)
        or getattr(value, "ndim", None) == 0
    )


def entries(value: Any) -> list[Any]:
    return [value] if is_single(value) else list(value)


class Struct:
    """Starts as zeros, and checks each value against the C type of its field."""

    def __init__(self, name: str) -> None:
        self._name, self.fields = name, FIELDS[name]
        self._memory = np.zeros(SIZES[name], np.uint8)
        self._pointees: dict[str, Any] = {}
        self.address: int = self._memory.ctypes.data

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy gets memory of its own. Fields go by name, so a later release can read them."""
        numbers = {name: self[name] for name in self.fields if name not in self._pointees}
        pointees = {name: self.pointee(name) for name in self._pointees}
        return Struct, (self._name,), (numbers, pointees)

    def __setstate__(self, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
        for name, value in state[0].items():
            self._place(name)[...] = value
        for name, value in state[1].items():
            self[name] = value

    def _place(self, name: str) -> np.ndarray[Any, Any]:
        field = self.fields[name]
        return np.ndarray(max(1, field.length), field.dtype, self._memory, field.offset)

    def __getitem__(self, name: str) -> Any:
        values = self._place(name).tolist()
        return tuple(values) if self.fields[name].length else values[0]

    def pointee(self, name: str) -> Any:
        """The text or the struct that a field points to, or None."""
        value = self._pointees[name] if self[name] else None
        return value.value.decode() if isinstance(value, ctypes.Array) else value

    def word(self, name: str, axis: int = 0) -> str:
        """The name of an enum's value."""
        choices = CONSTANTS[self.fields[name].type]
        return next(word for word in choices if choices[word] == self._place(name)[axis])

    def __setitem__(self, name: str, value: Any) -> None:
        """None stands for the default, also as an entry of an array."""
        length = self.fields[name].length
        values = entries(value) if length else [value]
        if len(values) > max(1, length):
            raise ValueError(f"{name} has {len(values)} entries, but there is room for {length}")
        for i, entry in enumerate(values):
            label = f"{name}[{i}]" if length else name
            self._place(name)[i] = 0 if entry is None else self._convert(name, label, entry)

    def _convert(self, name: str, label: str, value: Any) -> float:
        field = self.fields[name]
        if field.type in CONSTANTS:
            return choice(label, value, CONSTANTS[field.type])
        if field.type == "double":
            return real(label, value)
        if field.type == "bool":
            if not isinstance(value, numbers.Integral | np.bool_):
                raise TypeError(f"{label} is {value!r}, which is neither True nor False")
            return bool(value)
        if field.type == "char*":
            if not isinstance(value, str):
                raise TypeError(f"{label} is {value!r}, which is not a string")
            if "\0" in value:
                raise ValueError(f"{label} holds a null character")
            self._pointees[name] = text = ctypes.create_string_buffer(value.encode())
            return ctypes.addressof(text)
        if field.type.endswith("*"):
            self._pointees[name] = value
            return int(value.address)
        return (size if name in SIZE_FIELDS else integer)(label, value, field.dtype)
