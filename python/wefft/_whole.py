"""The whole array, on one rank."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from mpi4py import MPI
from mpi4py.util import pkl5  # for messages of any size
from numpy.typing import NDArray

from wefft import _ranks
from wefft._arrays import library_of
from wefft._structs import integer

if TYPE_CHECKING:
    from wefft._box import Box


def _root(comm: MPI.Intracomm, root: int) -> int:
    with _ranks.together(comm):
        root = integer("root", root, np.dtype(np.intc))
        if not 0 <= root < comm.size:
            raise ValueError(f"root is {root}, but there are {comm.size} ranks")
    _ranks.check_same(comm, "root", root)
    return root


def gather(box: Box, comm: MPI.Intracomm, array: Any, root: int) -> NDArray[Any] | None:
    root = _root(comm, root)
    with _ranks.together(comm):
        share = np.ascontiguousarray(box._owned(array))
        whole = np.empty(box.global_shape, share.dtype) if comm.rank == root else None
    _ranks.check_same(comm, "the array's dtype", str(share.dtype))
    shares = pkl5.Intracomm(comm).gather((box.slices, share), root)
    if whole is not None:
        for slices, theirs in shares or ():
            whole[slices] = theirs
    return whole


def scatter(box: Box, comm: MPI.Intracomm, whole: Any, root: int, like: Any) -> Any:
    root, messages, shares = _root(comm, root), pkl5.Intracomm(comm), None
    cuts = messages.gather(box.slices, root)
    with _ranks.together(comm):
        if cuts is not None:
            library = library_of(whole, "the whole array")
            values = library.to_host(library.view(whole, False))
            if values.shape != box.global_shape:
                raise ValueError(
                    f"the whole array has the shape {values.shape}, and not {box.global_shape}"
                )
            shares = [np.ascontiguousarray(values[slices]) for slices in cuts]
    share = messages.scatter(shares, root)
    with _ranks.together(comm):
        return box.array(share, like=like)
