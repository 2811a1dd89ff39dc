"""Ranks fail together."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from mpi4py import MPI

from wefft import _core
from wefft._errors import DeviceError, MPIError, NoDeviceError

# Other ranks may not have the module that defines an exception, so it travels as one of these.
SORTS = (
    *(FileNotFoundError, PermissionError, IsADirectoryError, OSError),
    *(ValueError, TypeError, MemoryError, NotImplementedError, ImportError),
    *(NoDeviceError, DeviceError, MPIError),
)


_driver_process: int | None = None


def note_driver() -> None:
    """Call this before a driver starts. A child that is forked later lacks its threads."""
    global _driver_process
    _driver_process = os.getpid()


def is_forked() -> bool:
    return _driver_process not in (None, os.getpid())


def check_mpi() -> None:
    if is_forked():
        raise RuntimeError(
            "this process was forked from one that uses wefft, and neither MPI nor a device "
            'survives a fork; use multiprocessing.get_context("spawn")'
        )
    if not MPI.Is_initialized() or MPI.Is_finalized():
        raise RuntimeError("MPI is not running")


def communicator(comm: MPI.Comm | None) -> MPI.Intracomm:
    """Ranks cannot agree without one, so these errors are local."""
    check_mpi()
    if not _core.mpi_has_started() or _core.built_for_open_mpi() != (
        "Open MPI" in MPI.Get_library_version() or MPI.get_vendor()[0] == "Open MPI"
    ):
        raise RuntimeError(
            f"mpi4py runs on {MPI.get_vendor()[0]}, but wefft was built with another MPI; "
            "install it again with MPICC set to the compiler of mpi4py's"
        )
    if comm is None:
        return MPI.COMM_WORLD
    if not isinstance(comm, MPI.Comm):
        raise TypeError(f"comm is {comm!r}, which is not a communicator of mpi4py")
    if comm == MPI.COMM_NULL or comm.Is_inter():
        raise ValueError(f"comm is {'an intercommunicator' if comm else 'COMM_NULL'}")
    return comm if isinstance(comm, MPI.Intracomm) else MPI.Intracomm(comm)


def local_rank(comm: MPI.Comm | None = None) -> int:
    """Collective. This process's rank within its node, for choosing a GPU."""
    return _core.local_rank(communicator(comm).py2f())


def agree(comm: MPI.Intracomm, failure: Exception | None) -> None:
    """Collective. Raises the failure of the lowest rank that has one, on all ranks."""
    report = None
    if failure is not None:
        sort = next((sort for sort in SORTS if isinstance(failure, sort)), None)
        report = (sort or RuntimeError, str(failure) if sort else repr(failure))
    for rank, theirs in enumerate(comm.allgather(report)):
        if theirs:
            sort, message = theirs
            # A traceback need not repeat the message, but shows where anything else has come from.
            cause = failure if report and report[0] is RuntimeError else None
            raise sort(f"rank {rank}: {message}" if comm.size > 1 else message) from cause


def check_same(comm: MPI.Intracomm, name: str, value: object) -> None:
    """Collective."""
    if len(set(found := comm.allgather(value))) > 1:
        raise ValueError(f"{name} differs between the ranks: {found}")


@contextmanager
def together(comm: MPI.Intracomm) -> Iterator[None]:
    """Collective. The block, which must make no collective call, fails on all ranks or on none."""
    try:
        yield
    except Exception as failure:
        agree(comm, failure)
    else:
        agree(comm, None)
