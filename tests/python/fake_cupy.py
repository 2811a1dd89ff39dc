"""As much of CuPy as wefft and its tests use, on the stand-in for CUDA's driver.

The stand-in's device memory is the host's. Its streams run a command only when something waits.
"""

import ctypes
import types
import weakref
from ctypes import byref, c_size_t, c_void_p

import numpy as np

driver = ctypes.CDLL("libcuda.so.1")


def call(name, *arguments):
    assert getattr(driver, name)(*arguments) == 0, name


def create(name, *arguments):
    handle = c_void_p()
    call(name, byref(handle), *arguments)
    return handle.value


class Device:
    current = 0

    def __init__(self, id=None):
        self.id = Device.current if id is None else id

    def use(self):
        Device.current = self.id
        call("cuCtxSetCurrent", c_void_p(create("cuDevicePrimaryCtxRetain", self.id)))

    def __enter__(self):
        self.before = Device()
        self.use()

    def __exit__(self, *exception):
        self.before.use()


class Stream:
    def __init__(self, null=False, non_blocking=False):
        self.ptr = 0 if null else create("cuStreamCreate", int(non_blocking))

    def __enter__(self):
        streams.append(self)
        return self

    def __exit__(self, *exception):
        streams.pop()

    def synchronize(self):
        call("cuStreamSynchronize", c_void_p(self.ptr))


class Memory:
    def __init__(self, size):
        self.size = size + -size % 512
        self.ptr = create("cuMemAlloc_v2", c_size_t(self.size)) if size else 0
        self.device_id = Device.current
        if size:
            weakref.finalize(self, driver.cuMemFree_v2, c_void_p(self.ptr))


class MemoryPointer:
    def __init__(self, mem, offset):
        self.mem, self.ptr, self.device_id = mem, mem.ptr + offset, mem.device_id


class ndarray:
    def __init__(self, shape, dtype, memptr, strides):
        self.shape, self.dtype, self.data, self.strides = shape, np.dtype(dtype), memptr, strides

    def as_it_lies(self):
        """Whatever has reached the memory so far."""
        memory = self.data.mem
        if 0 in self.shape:
            return np.empty(self.shape, self.dtype)
        block = (ctypes.c_char * memory.size).from_address(memory.ptr)
        return np.ndarray(self.shape, self.dtype, block, self.data.ptr - memory.ptr, self.strides)

    def __getitem__(self, index):
        whole = self.as_it_lies()
        part = whole[index]
        offset = self.data.ptr - self.data.mem.ptr + part.ctypes.data - whole.ctypes.data
        pointer = MemoryPointer(self.data.mem, offset if part.size else 0)
        return ndarray(part.shape, self.dtype, pointer, part.strides)

    def __setitem__(self, index, other):
        target = self[index]
        alike = (target.shape, target.strides, target.dtype) == (
            other.shape,
            other.strides,
            other.dtype,
        )
        values = target.as_it_lies()
        if alike and values.size and np.shares_memory(values.ravel("K"), values):  # no gaps
            to, source = c_void_p(target.data.ptr), c_void_p(other.data.ptr)
            call("cuMemcpyAsync", to, source, c_size_t(values.nbytes), c_void_p(streams[-1].ptr))
        else:
            values[...] = asnumpy(other)


def empty(shape, dtype):
    model = np.empty(shape, dtype)
    return ndarray(model.shape, dtype, MemoryPointer(Memory(model.nbytes), 0), model.strides)


def zeros(shape, dtype):
    return asarray(np.zeros(shape, dtype))


def asarray(values):
    array = empty(values.shape, values.dtype)
    array.as_it_lies()[...] = values
    return array


def asnumpy(array):
    streams[-1].synchronize()
    return array.as_it_lies().copy()


Device().use()
streams = [Stream(null=True)]
cuda = types.SimpleNamespace(
    Device=Device,
    Stream=Stream,
    get_current_stream=lambda device_id=-1: streams[-1],
    runtime=types.SimpleNamespace(getDeviceCount=lambda: create("cuDeviceGetCount")),
)
