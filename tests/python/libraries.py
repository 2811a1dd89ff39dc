"""The sorts of arrays that this machine has, each with the few things that tests do to them."""

import functools
import importlib
import os
import socket
import sys

import numpy as np
from mpi4py import MPI

from wefft import _dlpack


def optional(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def count_gpus():
    try:
        return cupy.cuda.runtime.getDeviceCount() if cupy else 0
    except RuntimeError:  # no driver
        return 0


def start_on_loopback(jax):
    """One process and one device for each rank."""
    world = MPI.COMM_WORLD
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    address = world.bcast(address)
    native = jax._src.lib._jax  # whose collectives would listen on the host's own address
    native.make_gloo_tcp_collectives = functools.partial(
        native.make_gloo_tcp_collectives, hostname="127.0.0.1"
    )
    jax.distributed.initialize(
        address, world.size, world.rank, local_device_ids=[0], coordinator_bind_address=address
    )


ON_STAND_IN = "stand-in" in os.environ.get("WEFFT_NVRTC", "")
if ON_STAND_IN:
    sys.modules["cupy"] = importlib.import_module("fake_cupy")
    sys.modules["cupy"].__name__ = "cupy"
cupy, torch, cl_array = optional("cupy"), optional("torch"), optional("pyopencl.array")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # the ranks may share a GPU
if jax := optional("jax"):
    jax.config.update("jax_enable_x64", True)
    if MPI.COMM_WORLD.size > 1 and not ON_STAND_IN:
        start_on_loopback(jax)
GPUS = count_gpus()
ON_CUDA = GPUS > 0


class NumPy:
    """`array` makes one in C order, and `numpy` waits for its values."""

    on_host = True

    def __init__(self, context):
        self.context = context
        self.like = self.array(np.zeros(1))

    def array(self, values):
        return np.array(values, order="C")

    def numpy(self, array):
        assert type(array) is type(self.like)
        return self.read(array)

    def read(self, array):
        return array


class CuPy(NumPy):
    on_host = False

    def array(self, values):
        return cupy.asarray(np.array(values, order="C"))

    def read(self, array):
        return cupy.asnumpy(array)


class TorchOnHost(NumPy):
    device = "cpu"

    def array(self, values):
        return torch.from_numpy(np.array(values, order="C")).to(self.device)

    def read(self, array):
        assert array.device == self.like.device
        return array.cpu().numpy()


class TorchOnCuda(TorchOnHost):
    on_host, device = False, "cuda"


class PyOpenCL(NumPy):
    on_host = False

    def array(self, values):
        return cl_array.to_device(self.context.queue, np.array(values, order="C"))

    def read(self, array):
        if not array.size:
            return np.empty(array.shape, array.dtype)
        block = np.empty(array.base_data.size, np.uint8)
        cl_array.cl.enqueue_copy(array.queue, block, array.base_data)
        return np.ndarray(array.shape, array.dtype, block, array.offset, array.strides)


class Wrapper:
    """An array of a library that wefft has never heard of, around one that it has."""

    def __init__(self, inner):
        self.inner = inner

    @classmethod
    def __array_namespace__(cls):
        return cls


class HostDLPack(Wrapper):
    def __dlpack__(self, **keywords):
        return self.inner.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self.inner.__dlpack_device__()

    @classmethod
    def from_dlpack(cls, array):
        return cls(np.asarray(array))  # wefft hands over an array of NumPy


class CudaWrapper(Wrapper):
    @classmethod
    def from_dlpack(cls, array):
        if not ON_STAND_IN:
            return cls(cupy.from_dlpack(array))
        capsule = array.__dlpack__(stream=1)
        address, shape, strides, name, _ = _dlpack.read(capsule)
        memory = cupy.Memory(0)
        memory.ptr, memory.size, memory.owner = address, 1 << 30, capsule
        strides = tuple(stride * np.dtype(name).itemsize for stride in strides)
        return cls(cupy.ndarray(shape, name, cupy.MemoryPointer(memory, 0), strides))


class CudaInterface(CudaWrapper):
    @property
    def __cuda_array_interface__(self):
        inner = self.inner
        in_c_order = inner.strides == np.empty(inner.shape, inner.dtype).strides
        return {
            "version": 3,
            "shape": inner.shape,
            "typestr": inner.dtype.str,
            "strides": None if in_c_order else inner.strides,
            "data": (0 if 0 in inner.shape else inner.data.ptr, False),
            "stream": cupy.cuda.get_current_stream().ptr or 1,
        }


class CudaDLPack(CudaWrapper):
    def __dlpack__(self, stream, max_version=None):
        inner = self.inner
        if not ON_STAND_IN:
            return inner.__dlpack__(stream=stream, max_version=max_version)
        cupy.cuda.get_current_stream().synchronize()
        size, device = inner.dtype.itemsize, self.__dlpack_device__()
        layout = inner.shape, tuple(stride // size for stride in inner.strides), inner.dtype.kind
        return _dlpack.wrap(inner, inner.data.ptr, device, *layout, size, bool(max_version))

    def __dlpack_device__(self):
        return 2, self.inner.data.device_id


def wrapped(base, wrapper):
    class Wrapped(base):
        def array(self, values):
            return wrapper(super().array(values))

        def read(self, array):
            return super().read(array.inner)

    return Wrapped


LIBRARIES = {"numpy": NumPy, "host-dlpack": wrapped(NumPy, HostDLPack)}
if torch:
    LIBRARIES["torch-host"] = TorchOnHost
if ON_CUDA:
    LIBRARIES["cupy"] = CuPy
    LIBRARIES["cuda-interface"] = wrapped(CuPy, CudaInterface)
    LIBRARIES["cuda-dlpack"] = wrapped(CuPy, CudaDLPack)
    if torch and not ON_STAND_IN and torch.cuda.is_available():
        LIBRARIES["torch-cuda"] = TorchOnCuda
elif cl_array:
    LIBRARIES["pyopencl"] = PyOpenCL
if missing := [name for name in os.environ.get("TEST_NEEDS", "").split() if not optional(name)]:
    raise ImportError(f"TEST_NEEDS names what is not installed: {missing}")
MAIN = [name for name in ("cupy", "torch-cuda") if name in LIBRARIES] or ["numpy"]
