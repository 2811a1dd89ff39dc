"""What all plans on one mesh share."""

from __future__ import annotations

from typing import Any

import jax
import numpy as np
from mpi4py import MPI

from wefft import _ranks
from wefft._context import Context, Workspace

_sessions: dict[tuple[int, ...], Session] = {}  # by the mesh's devices


class Session:
    """A context whose ranks are in the mesh's order, and a workspace for all of its plans.

    XLA's threads make the executions. So the caller's thread must wait for them, with
    jax.effects_barrier, before it makes any other call on that context.
    """

    def __init__(self, comm: MPI.Intracomm, position: int, device: Any) -> None:
        ordered = comm.Split(0, position)
        self.context = Context(ordered, like=jax.device_put(np.zeros(1, np.float32), device))
        self.context._handle.is_private = True
        self.device = device
        self.workspace = Workspace(self.context, 1)

    def make_room(self, size: int) -> None:
        """Collective."""
        if self.context._comm.allreduce(size > self.workspace.nbytes):
            size = max(size, self.workspace.nbytes)
            self.workspace.close()
            try:
                self.workspace = Workspace(self.context, size)
            except MemoryError:  # the other plans still need theirs
                self.workspace = Workspace(self.context, self.workspace.nbytes)
                raise


def _position(mesh: Any, comm: MPI.Intracomm) -> int:
    if not isinstance(mesh, jax.sharding.Mesh):
        raise TypeError(f"mesh is {mesh!r}, which is not a jax.sharding.Mesh")
    if len(mesh.axis_names) not in (1, 2):
        raise ValueError(f"the mesh has {len(mesh.axis_names)} axes; it must have one or two")
    if mesh.size != comm.size:
        raise ValueError(
            f"the mesh has {mesh.size} devices, but there are {comm.size} ranks; start one process "
            "for each device, and call jax.distributed.initialize in each"
        )
    if len(mesh.local_devices) != 1:
        raise ValueError(
            f"this process has {len(mesh.local_devices)} of the mesh's devices, and needs just one"
        )
    if MPI.Query_thread() < MPI.THREAD_MULTIPLE:
        raise ValueError("JAX runs plans from its own threads, so MPI needs MPI_THREAD_MULTIPLE")
    return list(mesh.devices.flat).index(mesh.local_devices[0])


def session_of(mesh: Any, comm: MPI.Intracomm) -> Session:
    """Collective. It lasts as long as the process."""
    jax.effects_barrier()
    with _ranks.together(comm):
        position = _position(mesh, comm)
    devices = tuple(device.id for device in mesh.devices.flat)
    _ranks.check_same(comm, "the mesh", (mesh.devices.shape, devices))
    if len(set(comm.allgather(position))) < comm.size:
        raise ValueError("several ranks have the same device of the mesh")
    if devices not in _sessions:
        _sessions[devices] = Session(comm, position, mesh.local_devices[0])
    return _sessions[devices]
