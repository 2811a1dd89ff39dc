"""PyTorch's tensors, on the host or on a GPU."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.autograd import forward_ad

from wefft._arrays.base import HOST, Library, Place, View, check_alignment
from wefft._cuda import LEGACY_STREAM
from wefft._layout import Layout

NAMES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "float32", "float64", "complex64", "complex128"),
)
TO_NUMPY = {getattr(torch, name): np.dtype(name) for name in NAMES if hasattr(torch, name)}
TO_TORCH = {ours: theirs for theirs, ours in TO_NUMPY.items()}


def check_no_gradient(name: str, tensor: Any) -> None:
    """The result would be right, but its gradient silently wrong."""
    if tensor.requires_grad and torch.is_grad_enabled():
        raise ValueError(f"{name} requires a gradient, which wefft cannot give it here")
    if forward_ad.unpack_dual(tensor).tangent is not None:
        raise ValueError(f"{name} has a forward-mode tangent, which wefft cannot carry; detach it")


class PyTorch(Library):
    def __init__(self, device: Any = None) -> None:
        if device is None:
            device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        if device.type == "cuda" and device.index is None:
            device = torch.device("cuda", torch.cuda.current_device())
        if device.type not in ("cpu", "cuda"):
            raise ValueError(f"the tensor is on {device}; wefft takes those on a CPU or under CUDA")
        self._device = device
        self.place = Place("cuda", device.index) if device.type == "cuda" else HOST

    def view(self, array: Any, written: bool) -> View:
        check_no_gradient("the tensor", array)
        if array.layout != torch.strided or array.dtype not in TO_NUMPY:
            raise TypeError(f"wefft takes no tensor of {array.dtype} in {array.layout} layout")
        if array.is_conj() or array.is_neg():  # its memory holds other values
            if written:
                raise ValueError("the tensor is lazily conjugated or negated, so cannot be written")
            array = array.resolve_conj().resolve_neg()
        dtype = TO_NUMPY[array.dtype]
        strides = tuple([stride * dtype.itemsize for stride in array.stride()])
        stream = None
        if self.place is not HOST:
            stream = torch.cuda.current_stream(self._device).cuda_stream or LEGACY_STREAM
        layout = Layout(tuple(array.shape), strides, dtype)
        return View(array, array.data_ptr(), layout, stream=stream)

    def allocate(self, size: int) -> View:
        return self.view(torch.empty(size, dtype=torch.uint8, device=self._device), True)

    def zeroed(self, size: int) -> View:
        return self.view(torch.zeros(size, dtype=torch.uint8, device=self._device), True)

    def recast(self, view: View, layout: Layout) -> Any:
        if layout.dtype not in TO_TORCH:
            raise TypeError(f"PyTorch has no type for {layout.dtype}")
        offset = view.address - view.array.untyped_storage().data_ptr()
        check_alignment(offset, layout)
        # Views share their version counter, so a write through either tensor shows in both.
        alias = view.array.detach().as_strided((0,), (1,), 0).view(TO_TORCH[layout.dtype])
        first = offset // layout.dtype.itemsize
        return alias.as_strided(layout.shape, layout.element_strides, first).detach()

    def note_write(self, view: View) -> None:
        """Autograd then refuses to use values of the tensor that it has saved."""
        torch.autograd.graph.increment_version(view.array)

    def ends_at(self, view: View, size: int) -> bool:
        storage = view.array.untyped_storage()
        return bool(storage.data_ptr() + storage.nbytes() == view.address + size)

    def to_host(self, view: View) -> NDArray[Any]:
        array: NDArray[Any] = view.array.detach().cpu().numpy()
        return array

    def filled(
        self, layout: Layout, size: int, source: Library, values: View, where: Any = ...
    ) -> Any:
        tensor = self._to_fill(layout, size, where)
        if isinstance(source, PyTorch):
            tensor[where].copy_(values.array.detach())
        else:  # a copy, as PyTorch takes neither negative strides nor what is read-only
            tensor[where].copy_(torch.from_numpy(np.array(source.to_host(values), layout.dtype)))
        return tensor
