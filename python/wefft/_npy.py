"""Checkpoints: the whole array in NumPy's .npy format, through MPI-IO."""

from __future__ import annotations

import contextlib
import math
import os
import shutil
import uuid
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from mpi4py import MPI
from numpy.lib import format as npy
from numpy.typing import NDArray

from wefft import _ranks

if TYPE_CHECKING:
    from wefft._box import Box

CHUNK_BYTES = 1 << 30  # for each call, since MPI counts in `int`


@contextlib.contextmanager
def _as_os_error(comm: MPI.Intracomm, verb: str, path: str) -> Iterator[None]:
    """Collective. If the block fails on any rank, all raise an error that names the file."""
    with _ranks.together(comm):
        try:
            yield
        except MPI.Exception as error:
            raise OSError(f"cannot {verb} {path}: {error}") from None
        except OSError as error:
            raise type(error)(f"cannot {verb} {path}: {error.strerror or error}") from None


def _transfer(
    box: Box, comm: MPI.Intracomm, path: str, start: int, share: NDArray[Any], partial: str = ""
) -> None:
    """Collective. Reads a contiguous share, or writes it to the `partial` file for that path.

    The whole array lies `start` bytes into the file.
    """
    writes, verb = bool(partial), "write" if partial else "read"
    data = share.reshape(-1).view(np.uint8)
    with contextlib.ExitStack() as opened:
        with _as_os_error(comm, verb, path):  # MPI may hang if only some ranks see the file
            os.close(os.open(partial or path, os.O_WRONLY if writes else os.O_RDONLY))
            view = box._file_type()
            opened.callback(view.Free)
        with _as_os_error(comm, verb, path):
            mode = MPI.MODE_WRONLY if writes else MPI.MODE_RDONLY
            file = MPI.File.Open(comm, partial or path, mode)
        opened.callback(file.Close)
        with _as_os_error(comm, verb, path):
            file.Set_view(start, MPI.BYTE, view)
        for first in range(0, comm.allreduce(data.size, MPI.MAX), CHUNK_BYTES):
            chunk, status = data[first : first + CHUNK_BYTES], MPI.Status()
            with _as_os_error(comm, verb, path):
                (file.Write_all if writes else file.Read_all)(chunk, status)
                if status.Get_count() != chunk.size:
                    raise OSError(f"only {status.Get_count()} of {chunk.size} bytes were moved")
        if writes:
            with _as_os_error(comm, verb, path):
                file.Sync()


def _common_path(comm: MPI.Intracomm, path: str | os.PathLike[str]) -> str:
    with _ranks.together(comm):
        name = os.fsdecode(path)
    _ranks.check_same(comm, "path", name)
    return name


def _create(path: str, box: Box, dtype: np.dtype[Any]) -> int:
    """Returns the header's size. Reserves all space now, as MPI does not always report a lack."""
    header = {"descr": npy.dtype_to_descr(dtype), "fortran_order": False, "shape": box.global_shape}
    with open(path, "xb") as file:
        npy.write_array_header_1_0(file, header)
        file.flush()
        os.posix_fallocate(file.fileno(), file.tell(), math.prod(box.global_shape) * dtype.itemsize)
        os.fsync(file.fileno())
        return file.tell()


def save(box: Box, comm: MPI.Intracomm, path: str | os.PathLike[str], array: Any) -> None:
    path, start = _common_path(comm, path), 0
    with _ranks.together(comm):
        share = np.ascontiguousarray(box._in_file_order(box._owned(array)))
        if not box._side.accepts(share.dtype):
            raise TypeError(f"the array has the dtype {share.dtype}, but the box has {box.dtype}")
    target = os.path.realpath(path)  # so that a link stays one
    partial = comm.bcast(os.path.join(os.path.dirname(target), f".wefft-{uuid.uuid4().hex}.npy"))
    try:
        with _as_os_error(comm, "write", path):
            if comm.rank == 0:
                start = _create(partial, box, share.dtype)
        _transfer(box, comm, path, comm.bcast(start), share, partial)
        with _as_os_error(comm, "write", path):
            if comm.rank == 0:
                with contextlib.suppress(FileNotFoundError):
                    shutil.copymode(target, partial)
                os.replace(partial, target)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(partial)
        raise


def _read_header(path: str, box: Box) -> tuple[int, np.dtype[Any], bool]:
    """Where the values start, their type, and whether they are in Fortran order."""
    with open(path, "rb") as file:
        try:
            is_first = npy.read_magic(file) == (1, 0)
            read = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
            shape, in_fortran_order, dtype = read(file)
        except ValueError as error:
            raise ValueError(f"{path} is not a .npy file: {error}") from None
        start, size = file.tell(), os.fstat(file.fileno()).st_size
    if shape != box.global_shape or not box._side.accepts(dtype.newbyteorder("=")):
        raise ValueError(
            f"{path} holds {dtype.name} {shape}, but the plan has {box.dtype} {box.global_shape}"
        )
    if size < (needed := start + math.prod(shape) * dtype.itemsize):
        raise ValueError(f"{path} is cut short: it has {size} of {needed} bytes")
    return start, dtype, in_fortran_order


def load(box: Box, comm: MPI.Intracomm, path: str | os.PathLike[str], like: Any) -> Any:
    path, header = _common_path(comm, path), None
    with _as_os_error(comm, "read", path):
        if comm.rank == 0:
            header = _read_header(path, box)
    start, dtype, in_fortran_order = comm.bcast(header)
    with _as_os_error(comm, "read", path):
        if in_fortran_order:
            share = np.load(path, mmap_mode="r")[box.slices]
        else:
            stored = np.empty(
                box._in_file_order(np.broadcast_to(0, box._interior_shape)).shape, dtype
            )
            share = box._in_file_order(stored)
    if not in_fortran_order:
        _transfer(box, comm, path, start, stored)
    with _ranks.together(comm):
        native = share.astype(dtype.newbyteorder("="), copy=False)
        return box.array(native, native.dtype, like=like)
