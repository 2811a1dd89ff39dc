"""CuPy's arrays."""

from typing import Any

import cupy
from numpy.typing import NDArray

from wefft._arrays.base import Library, Place, View, check_alignment
from wefft._cuda import LEGACY_STREAM
from wefft._layout import Layout

GRANULE = 512  # to which CuPy's pool rounds each size up


class CuPy(Library):
    def __init__(self, array: Any = None) -> None:
        gpu = cupy.cuda.Device().id if array is None else array.data.device_id
        self.place = Place("cuda", gpu)

    def view(self, array: Any, written: bool) -> View:
        # Where the default stream is the one for each thread, CuPy gives its handle, and not 0.
        stream = cupy.cuda.get_current_stream(self.place.device).ptr or LEGACY_STREAM
        layout = Layout(array.shape, array.strides, array.dtype)
        return View(array, array.data.ptr, layout, stream=stream)

    def allocate(self, size: int) -> View:
        with cupy.cuda.Device(self.place.device):
            return self.view(cupy.empty(size, "uint8"), True)

    def zeroed(self, size: int) -> View:
        with cupy.cuda.Device(self.place.device):
            return self.view(cupy.zeros(size, "uint8"), True)

    def recast(self, view: View, layout: Layout) -> Any:
        check_alignment(view.address - view.array.data.mem.ptr, layout)
        return cupy.ndarray(layout.shape, layout.dtype, view.array.data, layout.strides)

    def ends_at(self, view: View, size: int) -> bool:
        memory = view.array.data.mem
        needed = view.address - memory.ptr + size
        return memory.size in (needed, needed + -needed % GRANULE)

    def to_host(self, view: View) -> NDArray[Any]:
        with cupy.cuda.Device(self.place.device):
            copy: NDArray[Any] = cupy.asnumpy(view.array)
        return copy

    def filled(
        self, layout: Layout, size: int, source: Library, values: View, where: Any = ...
    ) -> Any:
        array = self._to_fill(layout, size, where)
        with cupy.cuda.Device(self.place.device):
            near = isinstance(source, CuPy) and source.place == self.place
            array[where] = values.array if near else cupy.asarray(source.to_host(values))
        return array
