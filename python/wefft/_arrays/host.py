"""NumPy's arrays."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wefft._arrays.base import HOST, Library, View
from wefft._layout import Layout

ALIGNMENT = 128  # so that no vector of a CPU's kernels straddles two cache lines


def as_numpy(view: View) -> NDArray[Any]:
    """An array on that host memory, which keeps it alive."""
    shape, strides, dtype = view.layout
    if view.layout.is_empty:  # it may have no address
        return np.empty(shape, dtype)
    interface = {
        "version": 3,
        "data": (view.address, not view.writable),
        "shape": shape,
        "strides": strides,
        "typestr": dtype.str,
    }
    return np.asarray(SimpleNamespace(owner=view.array, __array_interface__=interface))


def _allocation(view: View) -> tuple[NDArray[Any], int]:
    """The array of which this is a view, and the offset in that."""
    owner = view.array
    while isinstance(owner.base, np.ndarray):
        owner = owner.base
    return owner, view.address - owner.ctypes.data


class NumPy(Library):
    place = HOST

    def view(self, array: Any, written: bool) -> View:
        writable = isinstance(array, np.ndarray) and array.flags.writeable
        array = np.asarray(array)
        layout = Layout(array.shape, array.strides, array.dtype)
        return View(array, array.ctypes.data, layout, writable)

    def allocate(self, size: int) -> View:
        block = np.empty(size + ALIGNMENT, np.uint8)
        first = -block.ctypes.data % ALIGNMENT
        # Through a memoryview, so that the chain of bases ends at an array of just this size.
        return self.view(np.frombuffer(block.data[first : first + size], np.uint8), True)

    def recast(self, view: View, layout: Layout) -> Any:
        owner, offset = _allocation(view)
        if not owner.flags.forc or offset + layout.reach[1] > owner.nbytes:  # a view itself
            return as_numpy(view._replace(layout=layout))
        return np.ndarray(layout.shape, layout.dtype, owner, offset, layout.strides)

    def ends_at(self, view: View, size: int) -> bool:
        owner, offset = _allocation(view)
        return bool(owner.flags.forc and owner.nbytes - offset == size)

    def to_host(self, view: View) -> NDArray[Any]:
        return np.asarray(view.array)

    def filled(
        self, layout: Layout, size: int, source: Library, values: View, where: Any = ...
    ) -> Any:
        array = self._to_fill(layout, size, where)
        array[where] = source.to_host(values)
        return array


NUMPY = NumPy()
