"""The arrays of any other library, through __cuda_array_interface__ or DLPack."""

import sys
import weakref
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from wefft import _cuda, _dlpack
from wefft._arrays.base import Library, Place, View, check_alignment, room_for
from wefft._arrays.host import NumPy, as_numpy
from wefft._layout import Layout

# DLPack's sorts of device.
ON_HOST = (1, 3)  # pageable, and pinned
ON_CUDA = (2, 13)  # device memory, and managed

# Neither protocol tells where an allocation ends, so only those that were made here are known.
_allocations: weakref.WeakValueDictionary[tuple[int, int], Any] = weakref.WeakValueDictionary()


class DeviceArray:
    """CUDA memory, for a library that has no `from_dlpack` but takes one of the two protocols."""

    def __init__(self, owner: object, gpu: int, address: int, layout: Layout) -> None:
        self.shape, self.strides, self.dtype = self._layout = layout
        self._owner, self._gpu, self._address = owner, gpu, address

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {
            "version": 3,
            "data": (0 if self._layout.is_empty else self._address, False),
            "shape": self.shape,
            "strides": self.strides,
            "typestr": self.dtype.str,
            "stream": None,  # a call that takes or gives one of these waits for the device
        }

    def __dlpack_device__(self) -> tuple[int, int]:
        return ON_CUDA[0], self._gpu

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        device, strides = self.__dlpack_device__(), self._layout.element_strides
        if copy or dl_device not in (None, device):
            raise BufferError("a wefft.DeviceArray can only be exported where it lies")
        kind, size = self.dtype.kind, self.dtype.itemsize
        versioned = max_version is not None and max_version[0] >= 1
        return _dlpack.wrap(self, self._address, device, self.shape, strides, kind, size, versioned)


class _Foreign(Library):
    """Results go to the library through its `from_dlpack`, if it has one."""

    _exported: ClassVar[set[tuple[object, Place, Layout]]] = set()

    def __init__(self, like: Any) -> None:
        if hasattr(like, "__array_namespace__"):
            package = like.__array_namespace__()
        else:
            package = sys.modules.get(type(like).__module__.partition(".")[0])
        self._from_dlpack: Callable[[Any], Any] | None = getattr(package, "from_dlpack", None)

    def ends_at(self, view: View, size: int) -> bool:
        return (view.address, size) in _allocations

    def check_export(self, layout: Layout, size: int) -> None:
        """Only a trial can tell, so there is one for each layout."""
        key = (self._from_dlpack, self.place, layout)
        if self._from_dlpack and key not in self._exported:
            self.export(self.recast(self.allocate(size), layout))
            self._exported.add(key)

    def export(self, array: Any) -> Any:
        try:
            return self._from_dlpack(array) if self._from_dlpack else array
        except Exception as error:
            raise NotImplementedError(
                f"the arrays' library cannot make one of {array.dtype} with the shape "
                f"{array.shape} and the strides {array.strides}, which the plan needs: {error}"
            ) from error


def _view_by_dlpack(array: Any, stream: int | None, writable: bool = False) -> View:
    """The producer puts its work ahead of that stream's, but does not name its own.

    A capsule without a version cannot say that it is read-only, so `writable` says it instead.
    """
    try:
        capsule = array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # from before DLPack had versions
        capsule = array.__dlpack__(stream=stream)
    address, shape, strides, name, flagged = _dlpack.read(capsule)
    layout = Layout.c_order(shape, np.dtype(name))
    if strides is not None:
        layout = layout._replace(strides=tuple(s * layout.dtype.itemsize for s in strides))
    if isinstance(array, getattr(sys.modules.get("jax"), "Array", ())):
        flagged = False  # immutable, whatever its capsule says
    return View((array, capsule), address, layout, writable if flagged is None else flagged)


class ForeignHost(_Foreign, NumPy):
    def view(self, array: Any, written: bool) -> View:
        if type(array) is not np.ndarray:  # numpy.from_dlpack often makes it read-only
            array = as_numpy(_view_by_dlpack(array, None))
        return super().view(array, written)

    def allocate(self, size: int) -> View:
        view = super().allocate(size)
        _allocations[view.address, size] = view.array
        return view

    def export(self, array: Any) -> Any:
        """A library that cannot have gaps between rows, as JAX cannot, gets a copy in C order."""
        try:
            return super().export(array)
        except NotImplementedError:
            return super().export(np.array(array, order="C"))


def _view_by_interface(array: Any, interface: dict[str, Any]) -> View:
    if interface.get("mask") is not None:
        raise TypeError("the array has a mask")
    layout = Layout.c_order(tuple(interface["shape"]), np.dtype(interface["typestr"]))
    if interface.get("strides") is not None:
        layout = layout._replace(strides=tuple(interface["strides"]))
    address, read_only = interface["data"]
    return View(array, address or 0, layout, not read_only, stream=interface.get("stream") or None)


class ForeignCuda(_Foreign):
    def __init__(self, like: Any) -> None:
        super().__init__(like)
        if hasattr(like, "__dlpack_device__"):
            gpu = int(like.__dlpack_device__()[1])
        else:
            address = like.__cuda_array_interface__["data"][0]
            gpu = _cuda.gpu_of(address) if address else _cuda.current_gpu()
        self.place = Place("cuda", gpu)

    def view(self, array: Any, written: bool) -> View:
        """Work that is still to write the array must come before wefft's."""
        interface = getattr(array, "__cuda_array_interface__", None) or {}
        if interface.get("stream"):
            return _view_by_interface(array, interface)
        if hasattr(array, "__dlpack__") and not isinstance(array, DeviceArray):
            writable = bool(interface) and not interface["data"][1]
            return _view_by_dlpack(array, _cuda.LEGACY_STREAM, writable)
        _cuda.Gpu(self.place.device).synchronize()  # the work may be on any stream
        return _view_by_interface(array, interface)

    def allocate(self, size: int) -> View:
        memory = _cuda.Allocation(_cuda.Gpu(self.place.device), size)
        _allocations[memory.address, size] = memory
        return View(memory, memory.address, Layout.c_order((size,), np.dtype(np.uint8)))

    def recast(self, view: View, layout: Layout) -> Any:
        check_alignment(view.address, layout)
        return DeviceArray(view.array, self.place.device, view.address, layout)

    def copy(self, view: View, size: int) -> View:
        block, stream = self.allocate(size), view.stream or _cuda.LEGACY_STREAM
        _cuda.Gpu(self.place.device).copy(block.address, view.address, view.layout.reach[1], stream)
        return block._replace(layout=view.layout)

    def to_host(self, view: View) -> NDArray[Any]:
        block, copy, low = room_for(view.layout)
        if block.size:
            stream = view.stream or _cuda.LEGACY_STREAM
            gpu = _cuda.Gpu(self.place.device)
            gpu.copy(block.ctypes.data, view.address + low, block.size, stream)
        return copy

    def upload(self, block: NDArray[np.uint8]) -> View:
        view = self.allocate(block.size)
        gpu = _cuda.Gpu(self.place.device)
        gpu.copy(view.address, block.ctypes.data, block.size, _cuda.LEGACY_STREAM)
        return view
