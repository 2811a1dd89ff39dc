"""The lives of contexts, plans and workspaces.

Freeing is collective, but ranks collect their garbage at different times. So no finaliser frees
anything. What all ranks have dropped is freed when they next make something together, and what is
left at the end goes with the process.
"""

from __future__ import annotations

import threading
import uuid
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING

from mpi4py import MPI

from wefft import _ranks

if TYPE_CHECKING:
    from typing_extensions import Self


class _Open(threading.local):
    """Each thread has its own, as its collective calls have no order among those of others."""

    def __init__(self) -> None:
        self.contexts: list[Handle] = []


_open = _Open()


class Handle:
    """An object of the C library. A context's has those of its plans and workspaces as children."""

    def __init__(
        self,
        owner: object,
        comm: MPI.Intracomm,
        pointer: int,
        destroy: Callable[[int], None],
        parent: Handle | None = None,
    ) -> None:
        """Collective."""
        self.owner = weakref.ref(owner)
        self.ranks = comm.size
        self.token: int = comm.bcast(uuid.uuid4().int)  # the same on all of them
        self.lock: threading.RLock = parent.lock if parent else threading.RLock()
        self.children: list[Handle] = []
        self.ends_with_children = False
        self._name = type(owner).__name__.lower()
        self._pointer = pointer
        self._destroy = destroy
        self._parent = parent
        self._siblings: list[Handle] = parent.children if parent else _open.contexts
        self._siblings.append(self)

    @property
    def closed(self) -> bool:
        return not self._pointer

    def __enter__(self) -> int:
        """Gives the pointer. A context and its children serve one thread at a time."""
        _ranks.check_mpi()
        self.lock.acquire()
        if not self._pointer:
            self.lock.release()
            raise ValueError(f"the {self._name} is closed")
        return self._pointer

    def __exit__(self, *exception: object) -> None:
        self.lock.release()

    def close(self) -> None:
        """Collective."""
        with self.lock:
            pointer, self._pointer = self._pointer, 0
            if not pointer:
                return
            for child in self.children[::-1]:
                child.close()
            self._siblings.remove(self)
            if not MPI.Is_finalized():
                self._destroy(pointer)
            if self._parent:
                self._parent.close_if_idle()

    def close_if_idle(self) -> None:
        if self.ends_with_children and not self.children:
            self.close()


def common(comm: MPI.Intracomm, handles: list[Handle]) -> list[Handle]:
    """Collective. Those that belong to just these ranks, and that all of them name."""
    ours = {handle.token: handle for handle in handles if handle.ranks == comm.size}
    first, *others = comm.allgather(list(ours))
    return [ours[token] for token in first if all(token in theirs for theirs in others)]


def open_contexts() -> list[Handle]:
    return list(_open.contexts)


def close_dropped(comm: MPI.Intracomm) -> None:
    """Collective."""
    handles = [each for context in _open.contexts for each in (*context.children, context)]
    for handle in common(comm, [handle for handle in handles if handle.owner() is None]):
        handle.close()


class Closable:
    _handle: Handle

    def close(self) -> None:
        """Collective. Waits for the device, and frees this object. Arrays stay valid."""
        self._handle.close()

    @property
    def closed(self) -> bool:
        return self._handle.closed

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
