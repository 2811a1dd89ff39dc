"""What wefft needs of an array library."""

import ctypes
from abc import ABC, abstractmethod
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wefft._layout import Layout


class Place(NamedTuple):
    runtime: Literal["host", "cuda", "opencl"]
    device: int = 0  # the ordinal of a GPU, or a cl_context

    def __str__(self) -> str:
        return {
            "host": "on the host",
            "cuda": f"on GPU {self.device} under CUDA",
            "opencl": f"in the OpenCL context {self.device:#x}",
        }[self.runtime]


HOST = Place("host")


class View(NamedTuple):
    array: Any  # keeps the memory alive
    address: int  # of the first element, or a cl_mem
    layout: Layout
    writable: bool = True
    offset: int = 0  # within a cl_mem
    stream: int | None = None  # on which CUDA work is ordered, if that is known


class Library(ABC):
    """An array library, on one of its devices."""

    place: Place

    @abstractmethod
    def view(self, array: Any, written: bool) -> View: ...

    @abstractmethod
    def allocate(self, size: int) -> View:
        """So many bytes, with undefined contents."""

    @abstractmethod
    def recast(self, view: View, layout: Layout) -> Any:
        """An array on the same memory, from the same address on."""

    @abstractmethod
    def ends_at(self, view: View, size: int) -> bool:
        """Whether its allocation ends so many bytes after its first element."""

    @abstractmethod
    def to_host(self, view: View) -> NDArray[Any]:
        """The same memory if that is on the host, and else a copy."""

    def upload(self, block: NDArray[np.uint8]) -> View:
        """These bytes, in an allocation of their own."""
        view = self.allocate(block.size)
        self.to_host(view)[...] = block
        return view

    def zeroed(self, size: int) -> View:
        return self.upload(np.zeros(size, np.uint8))

    def filled(
        self, layout: Layout, size: int, source: "Library", values: View, where: Any = ...
    ) -> Any:
        """A new array of `size` bytes. The values are broadcast to `where`, and the rest is 0."""
        block = np.zeros(size, np.uint8)
        staged = np.ndarray(layout.shape, layout.dtype, block, 0, layout.strides)
        staged[where] = source.to_host(values)
        return self.recast(self.upload(block), layout)

    def _to_fill(self, layout: Layout, size: int, where: Any) -> Any:
        return self.recast(self.allocate(size) if where is ... else self.zeroed(size), layout)

    def copy(self, view: View, size: int) -> View:
        """The same layout in a new allocation of `size` bytes, for an array that is read-only."""
        block = self.allocate(size)
        ctypes.memmove(block.address, view.address, view.layout.reach[1])
        return block._replace(layout=view.layout)

    def note_write(self, view: View) -> None:  # noqa: B027, as most libraries need not know
        """Tells the library that wefft is about to write to the array."""

    def check_export(self, layout: Layout, size: int) -> None:  # noqa: B027
        """Raises if `export` would, for an array with this layout in so many bytes."""

    def export(self, array: Any) -> Any:
        """What the caller gets for an array from `recast`, once that holds its values."""
        return array


def check_alignment(offset: int, layout: Layout) -> None:
    if offset % layout.dtype.itemsize:
        raise ValueError(
            f"the array begins {offset} bytes into its memory, so it cannot be seen as "
            f"{layout.dtype}"
        )


def room_for(layout: Layout) -> tuple[NDArray[np.uint8], NDArray[Any], int]:
    """Host bytes for all that a layout spans, the array in them, and where they start."""
    low, high = layout.reach
    block = np.empty(high - low, np.uint8)
    return block, np.ndarray(layout.shape, layout.dtype, block, -low, layout.strides), low
