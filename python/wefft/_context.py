"""A communicator, and a device on each of its ranks."""

from __future__ import annotations

import contextlib
import functools
import os
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex

import numpy as np
from mpi4py import MPI

from wefft import _core, _cuda, _handles, _ranks
from wefft._arrays import library_like
from wefft._arrays.base import HOST, Library, Place
from wefft._arrays.host import NUMPY
from wefft._errors import NoDeviceError
from wefft._handles import Closable, Communicator, Handle
from wefft._problem import Problem
from wefft._structs import CONSTANTS, Struct, size

if TYPE_CHECKING:
    from wefft._arrays.opencl import PyOpenCL

RUNTIMES = CONSTANTS["wefft_runtime"]


class Memory(NamedTuple):
    """What a plan needs on one rank's device."""

    input_bytes: int
    output_bytes: int
    workspace_bytes: int
    table_bytes: int


def _queue_of(library: Library) -> int:
    queue = getattr(library, "queue", None)
    return 0 if queue is None else int(queue.int_ptr)


def _destroy(comm: MPI.Intracomm, stream: _cuda.Stream | None, pointer: int) -> None:
    _core.context_destroy(pointer)
    if stream:
        stream.close()
    comm.Free()


class Context(Closable):
    """Collective. What plans share: a device, the routes between the ranks, and wisdom.

    `like` says which arrays are to come, and so which device is meant. For those on the host,
    wefft chooses one. Closing a context closes its plans.
    """

    def __init__(self, comm: MPI.Comm | None = None, *, like: Any = None) -> None:
        comm = _ranks.communicator(comm)
        with _ranks.together(comm):
            library = NUMPY if like is None else library_like(like)
        _handles.close_dropped(comm)
        self._open(comm, library)

    @classmethod
    def _shared(cls, comm: MPI.Intracomm, library: Library) -> Context:
        """Collective. For plans that are given none. It closes with the last of them."""
        wanted = (library.place, _queue_of(library))
        suitable = {
            handle: context
            for handle in _handles.own_roots()
            if handle.ends_with_children
            and isinstance(context := handle.owner(), Context)
            and context._request == wanted
            and context._comm.Compare(comm) == MPI.CONGRUENT
        }
        if found := _handles.common(comm, list(suitable)):
            return suitable[found[0]]
        context = cls.__new__(cls)
        context._open(comm, library)
        context._handle.ends_with_children = True
        return context

    def _open(self, comm: MPI.Intracomm, library: Library) -> None:
        _ranks.note_driver()
        self.comm = comm
        self._library = library
        self._request = (library.place, _queue_of(library))
        self._stream: _cuda.Stream | None = None
        on_cuda = comm.allgather(library.place.runtime == "cuda")
        if any(on_cuda) and not all(on_cuda):
            raise ValueError(
                f"like is on CUDA on rank {on_cuda.index(True)}, "
                f"but not on rank {on_cuda.index(False)}"
            )
        if all(on_cuda):
            pointer = self._open_cuda(library.place.device)
        else:
            pointer = self._open_opencl(_queue_of(library))
        self._comm = comm.Dup()  # the caller may free the other
        destroy = functools.partial(_destroy, self._comm, self._stream)
        self._handle = Handle(self, self._comm, pointer, destroy)
        self._for_boxes = Communicator(self._comm)
        self.device_name: str = _core.context_device_name(pointer)

    def _open_cuda(self, gpu: int | None) -> int:
        local_rank = _ranks.local_rank(self.comm)
        with contextlib.ExitStack() as on_failure:
            with _ranks.together(self.comm):
                self._gpu = _cuda.current_gpu(local_rank) if gpu is None else gpu
                stream = _cuda.Stream(self._gpu)
                on_failure.callback(stream.close)
            with stream.gpu:
                pointer = _core.context_create(self.comm.py2f(), RUNTIMES["cuda"], stream.address)
            on_failure.pop_all()
        self._stream = stream
        return pointer

    def _open_opencl(self, queue: int) -> int:
        try:
            return _core.context_create(self.comm.py2f(), RUNTIMES["opencl"], queue)
        except NoDeviceError:
            # Containers often have NVIDIA's driver for CUDA, but not that for OpenCL.
            if not any(self.comm.allgather(bool(queue or os.environ.get("WEFFT_DEVICE")))):
                with contextlib.suppress(NoDeviceError):
                    return self._open_cuda(None)
            raise

    @functools.cached_property
    def _opencl(self) -> PyOpenCL:
        from wefft._arrays.opencl import PyOpenCL

        with self._handle as pointer:
            return PyOpenCL.on(_core.context_queue(pointer))

    def _takes(self, place: Place) -> bool:
        if place.runtime == "cuda":
            return self._stream is not None and place.device == self._gpu
        return place == HOST or (self._stream is None and place == self._opencl.place)

    def _misplaced(self, name: str, place: Place) -> str:
        if self._stream:
            ours = str(Place("cuda", self._gpu))
        else:
            ours = "in another" if place.runtime == "opencl" else "under OpenCL"
        return f"{name} is {place}, but the plan runs {ours}; `like` says where a plan runs"

    @property
    def runtime(self) -> str:
        """Either "opencl" or "cuda": the language of callbacks and of an operator's function."""
        return "cuda" if self._stream else "opencl"

    @property
    def queue(self) -> Any:
        """PyOpenCL's queue for the arrays of this context. None under CUDA."""
        return None if self._stream else self._opencl.queue

    def way(self, rank: int) -> str:
        """How data travels between this rank and that one, in a few words."""
        with self._handle as pointer:
            return _core.context_way(pointer, rank)

    def finish(self) -> None:
        """Collective. Waits for the device, and reports its late errors on all ranks."""
        with self._handle as pointer:
            _core.finish(pointer)

    def memory(self, problem: Problem) -> Memory:
        """Collective. What a plan for this problem would need. Allocates nothing on the device."""
        memory = Struct("wefft_memory")
        with self._handle as pointer:
            with _ranks.together(self._comm):
                if not isinstance(problem, Problem):
                    raise TypeError(f"problem is {problem!r}, which is not a wefft.Problem")
            _core.problem_memory(pointer, *problem._addresses, memory.address)
        return Memory(*(memory[name] for name in Memory._fields))

    def _path(self, path: str | os.PathLike[str]) -> bytes:
        with _ranks.together(self._comm):
            encoded = os.fsencode(path) if self._comm.rank == 0 else b"-"
            if b"\0" in encoded:
                raise ValueError("path holds a null character")
        return encoded

    def export_wisdom(self, path: str | os.PathLike[str]) -> None:
        """Collective. Rank 0 writes what plans with `measure` have found."""
        with self._handle as pointer:
            _core.wisdom_export(pointer, self._path(path))

    def import_wisdom(self, path: str | os.PathLike[str]) -> None:
        """Collective. Rank 0 reads such a file, for later plans to follow."""
        with self._handle as pointer:
            _core.wisdom_import(pointer, self._path(path))

    def forget_wisdom(self) -> None:
        """Collective. Plans that exist keep their tuning."""
        with self._handle as pointer:
            _core.wisdom_forget(pointer)


class Workspace(Closable):
    """Collective. Device memory that the plans of a context with `caller_workspace` can share."""

    def __init__(self, context: Context, nbytes: SupportsIndex | float) -> None:
        if not isinstance(context, Context):
            raise TypeError(f"context is {context!r}, which is not a wefft.Context")
        self.context = context
        with context._handle as pointer:
            with _ranks.together(context._comm):
                self.nbytes = size("nbytes", nbytes, np.dtype(np.uintp))
            buffer = _core.buffer_create(pointer, max(1, self.nbytes))
            destroy = functools.partial(_core.buffer_destroy, pointer)
            self._handle = Handle(self, context._comm, buffer, destroy, context._handle)
