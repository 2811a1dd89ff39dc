"""The lives of contexts, plans and workspaces.

Freeing is collective, but ranks collect their garbage at different times. So no finaliser frees
anything. What all ranks have dropped is freed when they next make something together, and what is
left at the end goes with the process.
"""

from __future__ import annotations

import contextlib
import threading
import uuid
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from mpi4py import MPI

from wefft import _ranks

if TYPE_CHECKING:
    from typing_extensions import Self


_roots: list[Handle] = []  # those that are open and have no parent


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
        self.thread = threading.current_thread()
        self.ranks = comm.size
        self.token: int = comm.bcast(uuid.uuid4().int)  # the same on all of them
        self.lock: threading.RLock = parent.lock if parent else threading.RLock()
        self.children: list[Handle] = []
        self.ends_with_children = False
        self.is_private = False  # its dropped children are freed only when it makes another
        self._name = type(owner).__name__.lower()
        self._pointer = pointer
        self._destroy = destroy
        self._parent = parent
        self._siblings: list[Handle] = parent.children if parent else _roots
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
        if _ranks.is_forked():  # the object is the parent's
            return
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


def own_roots() -> list[Handle]:
    """Those of this thread. Its collective calls have no order among those of other threads."""
    return [root for root in list(_roots) if root.thread is threading.current_thread()]


def close_dropped(comm: MPI.Intracomm, context: Handle | None = None) -> None:
    """Collective. Covers this thread, the threads that have ended, and the context in use."""
    ended = [root for root in list(_roots) if not root.thread.is_alive()]
    handles: list[Handle] = []
    with contextlib.ExitStack() as locks:
        public = [root for root in [*own_roots(), *ended] if not root.is_private]
        for root in dict.fromkeys([*public, *filter(None, [context])]):
            if root.lock.acquire(blocking=False):  # else another thread is using it
                locks.callback(root.lock.release)
                handles += [*root.children, root]
        for handle in common(comm, [handle for handle in handles if handle.owner() is None]):
            handle.close()


class Communicator:
    """A duplicate for boxes, which may outlive both their plan and the caller's communicator."""

    def __init__(self, comm: MPI.Intracomm) -> None:
        """Collective."""
        self.comm = duplicate = comm.Dup()
        self.handle = Handle(self, duplicate, 1, lambda _: duplicate.Free())

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """It means nothing in another process, so a pickled box has none."""
        return _nothing, ()


def _nothing() -> None:
    pass


class Closable:
    _handle: Handle

    def close(self) -> None:
        """Collective. Waits for the device, and frees this object. Arrays stay valid."""
        self._handle.close()

    @property
    def closed(self) -> bool:
        return self._handle.closed

    def __copy__(self) -> Self:
        """There is only one object in the C library, and it lives as long as this one."""
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            f"a wefft.{type(self).__name__} holds memory on a device, so it cannot be pickled or "
            "deep-copied; make a new one"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
