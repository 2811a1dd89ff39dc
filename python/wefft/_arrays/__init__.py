"""Tells the library of an array. None is imported unless the caller has used or named it."""

import importlib
import sys
from types import ModuleType
from typing import Any

import numpy as np

from wefft._arrays import foreign
from wefft._arrays.base import Library
from wefft._arrays.host import NUMPY


def _is_a(value: Any, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _cupy(array: Any = None) -> Library:
    from wefft._arrays.cupy import CuPy

    return CuPy(array)


def _torch(device: Any = None) -> Library:
    from wefft._arrays.torch import PyTorch

    return PyTorch(device)


def _opencl(queue: Any) -> Library:
    from wefft._arrays.opencl import PyOpenCL

    return PyOpenCL(queue)


def is_tracked(array: Any) -> bool:
    """Whether PyTorch is differentiating, mapping or compiling what happens to the array."""
    torch = sys.modules.get("torch")
    return (
        torch is not None
        and isinstance(array, torch.Tensor)
        and (
            torch.compiler.is_compiling()
            or (array.requires_grad and torch.is_grad_enabled())
            or torch.autograd.forward_ad._current_level >= 0
            or torch._C._are_functorch_transforms_active()
        )
    )


def check_no_gradient(name: str, value: Any) -> None:
    """Refuses what PyTorch or JAX is differentiating. wefft would take it for a constant."""
    if _is_a(value, "torch", "Tensor"):
        from wefft._arrays import torch

        torch.check_no_gradient(name, value)
    elif _is_a(value, "jax.core", "Tracer"):
        raise ValueError(f"{name} is being traced by JAX; under jit, grad or vmap, use wefft.jax")


def library_of(array: Any, name: str) -> Library:
    if isinstance(array, np.ndarray | np.generic | list | tuple | int | float | complex):
        return NUMPY
    if _is_a(array, "cupy", "ndarray"):
        return _cupy(array)
    if _is_a(array, "torch", "Tensor"):
        return _torch(array.device)
    if _is_a(array, "pyopencl.array", "Array"):
        return _opencl(array.queue)
    check_no_gradient(name, array)
    if hasattr(array, "__dlpack_device__"):
        sort = int(array.__dlpack_device__()[0])
        if sort not in foreign.ON_HOST + foreign.ON_CUDA:
            raise ValueError(f"{name} is on a device of DLPack's type {sort}, not the host or CUDA")
        return foreign.ForeignHost(array) if sort in foreign.ON_HOST else foreign.ForeignCuda(array)
    if hasattr(array, "__cuda_array_interface__"):
        return foreign.ForeignCuda(array)
    if hasattr(array, "__array__"):
        return NUMPY
    raise TypeError(f"{name} is a {type(array).__name__}, which is not an array")


def library_like(like: Any) -> Library:
    """Of an array, a module or its name, a device of PyTorch, or a queue of PyOpenCL."""
    if isinstance(like, str | ModuleType):
        name = like if isinstance(like, str) else like.__name__
        if name not in ("numpy", "cupy", "torch"):
            raise ValueError(
                f"like is {name!r}; it must be numpy, cupy or torch, a queue of PyOpenCL, "
                "or an array"
            )
        importlib.import_module(name)
        return NUMPY if name == "numpy" else _cupy() if name == "cupy" else _torch()
    if _is_a(like, "torch", "device"):
        return _torch(like)
    if _is_a(like, "pyopencl", "CommandQueue"):
        return _opencl(like)
    return library_of(like, "like")
