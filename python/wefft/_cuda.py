"""The few calls of CUDA's driver that tie a context to the streams of array libraries."""

import ctypes
import functools
import weakref
from collections.abc import Iterable
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p

from wefft._errors import DeviceError, NoDeviceError

LEGACY_STREAM = 1
NON_BLOCKING = 1
DISABLE_TIMING = 2
DEVICE_ORDINAL = 9
OUT_OF_MEMORY = 2


@functools.cache
def _driver() -> ctypes.CDLL:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise NoDeviceError(f"CUDA needs NVIDIA's driver, which is missing: {error}") from None
    if code := driver.cuInit(0):
        raise NoDeviceError(f"starting NVIDIA's driver failed with error {code}")
    return driver


def _call(function: str, *arguments: object) -> None:
    if code := getattr(_driver(), function)(*arguments):
        name = c_char_p()
        _driver().cuGetErrorName(code, byref(name))
        sort = MemoryError if code == OUT_OF_MEMORY else DeviceError
        raise sort(f"{function} failed with {(name.value or b'a CUDA error').decode()} ({code})")


def _create(function: str, *arguments: object) -> c_void_p:
    handle = c_void_p()
    _call(function, byref(handle), *arguments)
    return handle


@functools.cache
def _primary_context(ordinal: int) -> c_void_p:
    """Never released: arrays and MPI keep things there until the process ends."""
    device = c_int()
    _call("cuDeviceGet", byref(device), ordinal)
    return _create("cuDevicePrimaryCtxRetain", device)


def current_gpu(local_rank: int = 0) -> int:
    """That of the current CUDA context. Without one, the GPUs are dealt out by `local_rank`."""
    number = c_int(0)
    if _create("cuCtxGetCurrent"):
        _call("cuCtxGetDevice", byref(number))
        return number.value
    _call("cuDeviceGetCount", byref(number))
    return local_rank % number.value


def gpu_of(address: int) -> int:
    ordinal = c_int(-1)
    with Gpu(current_gpu()):
        answers = c_void_p(ctypes.addressof(ordinal))
        question = c_int(DEVICE_ORDINAL)
        _call("cuPointerGetAttributes", 1, byref(question), byref(answers), c_void_p(address))
    if ordinal.value < 0:
        raise ValueError(f"the array claims to be on a GPU, but CUDA knows nothing of {address:#x}")
    return ordinal.value


class Gpu:
    """Makes a GPU current for a block: in the current CUDA context, if that is one of its own."""

    def __init__(self, ordinal: int) -> None:
        current = _create("cuCtxGetCurrent")
        suits = current and current_gpu() == ordinal
        self._context = current if suits else _primary_context(ordinal)

    def __enter__(self) -> None:
        _call("cuCtxPushCurrent_v2", self._context)

    def __exit__(self, *exception: object) -> None:
        _create("cuCtxPopCurrent_v2")

    def synchronize(self) -> None:
        """Waits for all of its streams."""
        with self:
            _call("cuCtxSynchronize")

    def copy(self, to: int, source: int, size: int, stream: int) -> None:
        """Complete on return."""
        with self:
            _call("cuMemcpyAsync", c_void_p(to), c_void_p(source), c_size_t(size), c_void_p(stream))
            _call("cuStreamSynchronize", c_void_p(stream))

    def clear(self, address: int, size: int, stream: int) -> None:
        """Only enqueues."""
        with self:
            _call("cuMemsetD8Async", c_void_p(address), 0, c_size_t(size), c_void_p(stream))


class Allocation:
    def __init__(self, gpu: Gpu, size: int) -> None:
        with gpu:
            self.address = _create("cuMemAlloc_v2", c_size_t(size)).value or 0
        weakref.finalize(self, self._free, gpu, self.address).atexit = False

    @staticmethod
    def _free(gpu: Gpu, address: int) -> None:
        with gpu:
            _call("cuMemFree_v2", c_void_p(address))


class Stream:
    """A context's own stream, which each execution forks from the caller's and joins to it again.

    The caller's streams may then change from call to call, be destroyed, or be captured in a graph.
    """

    def __init__(self, ordinal: int) -> None:
        self.gpu = Gpu(ordinal)
        with self.gpu:
            self._stream = _create("cuStreamCreate", NON_BLOCKING)
            try:
                self._event = _create("cuEventCreate", DISABLE_TIMING)
            except Exception:
                _call("cuStreamDestroy_v2", self._stream)
                raise
        self.address = self._stream.value or 0

    def wait_for(self, streams: Iterable[int | None]) -> None:
        """None is a stream that the array does not name."""
        with self.gpu:
            for stream in streams:
                _call("cuEventRecord", self._event, c_void_p(stream or LEGACY_STREAM))
                _call("cuStreamWaitEvent", self._stream, self._event, 0)

    def hold_up(self, streams: Iterable[int | None]) -> None:
        """Only the host can hold up a stream that is not named."""
        with self.gpu:
            _call("cuEventRecord", self._event, self._stream)
            for stream in streams:
                if stream is None:
                    _call("cuEventSynchronize", self._event)
                else:
                    _call("cuStreamWaitEvent", c_void_p(stream), self._event, 0)

    def close(self) -> None:
        """Like the C library's calls that free, this ignores a GPU that has failed."""
        _driver().cuEventDestroy_v2(self._event)
        with self.gpu:
            _driver().cuStreamDestroy_v2(self._stream)
