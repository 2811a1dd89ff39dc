"""A global array of JAX's, with a shard of the same shape on each rank."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from functools import cached_property
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from mpi4py import MPI
from numpy.typing import DTypeLike, NDArray

import wefft
from wefft import _ranks, _whole
from wefft._layout import Layout, Shape
from wefft._structs import Struct


class Box:
    """A plan's input or output, or an operator's table.

    Its axes are those of a wefft.Box. Each shard holds its rank's box, with any ghost cells, and
    then padding up to the size of the first rank's. Padding is ignored, and comes out as 0.
    """

    _halo: Callable[[str, Any, Box, Box], Any] | None = None
    _field_axis: int | None = None  # if the plan needs it in front
    _of_plan: wefft.Box | None = None

    def __init__(
        self,
        of_rank: Callable[[int], wefft.Box],
        cuts: Shape,
        walls: Shape,
        mesh: Any,
        rank: int,
        comm: MPI.Intracomm,
    ) -> None:
        """`cuts` has the problem's axis that each axis of the mesh cuts."""
        self._of_rank, self._cuts, self._mesh, self._comm = of_rank, cuts, mesh, comm
        self._walls = [axis for axis, is_wall in enumerate(walls) if is_wall]
        self._own, self._first = of_rank(rank), of_rank(0)
        self._shard = Layout.c_order(self._first.shape, self._first.dtype)
        names: list[Any] = [None] * len(self._shard.shape)
        for axis, name in zip(cuts, mesh.axis_names, strict=True):
            names[self._first._before + axis] = name
        self.shape: Shape = tuple(
            n * mesh.shape.get(name, 1) for n, name in zip(self._shard.shape, names, strict=True)
        )
        """Of the sharded array, with its padding and ghost cells."""
        self.global_shape, self.dtype = self._first.global_shape, self._first.dtype
        """Of the whole array without those, as `array` takes it and `gather` gives it."""
        self.sharding = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec(*names))
        self._is_padded = of_rank(mesh.size - 1).shape != self._first.shape

    def __repr__(self) -> str:
        return f"<wefft.jax.Box: {self.dtype} {self.shape} as {self.sharding.spec}>"

    def _in_shard(self, fields_outside: bool = False) -> Struct:
        """This rank's wefft_box, with the strides of a shard."""
        own, shard, box = self._own, self._shard, Struct("wefft_box")
        before, ndim = own._before, len(own.count)
        strides = [s // (own._side.members or 1) for s in shard.element_strides]
        one = strides[before] * shard.shape[before]
        counts = [n or 1 for n in own._side.batches] or [1]
        turns = [*range(1, len(counts)), 0] if fields_outside else range(len(counts))
        batches = {k: one * math.prod(counts[j] for j in turns[:i]) for i, k in enumerate(turns)}
        box["ndim"], box["stride"] = ndim, strides[before : before + ndim]
        box["start"], box["count"], box["step"] = own.start, own.count, own.step
        box["batch_stride"] = batches[0]
        box["outer_stride"] = [batches[k] for k in range(1, len(counts))]
        return box

    # ---- Where the elements are ----

    def _along(self, axis: int) -> tuple[NDArray[np.int64], NDArray[np.bool_], NDArray[np.bool_]]:
        """For each place on an axis: its index, whether it is in a box, and whether it is owned."""
        sizes, first = self._mesh.devices.shape, self._first
        cut = self._cuts.index(axis) if axis in self._cuts else None
        ranks = (
            [0] if cut is None else range(0, math.prod(sizes[cut:]), math.prod(sizes[cut + 1 :]))
        )
        width = first.halo[axis]
        local = np.arange(-width, first.count[axis] + width)
        start, count, step = (
            np.array([[getattr(self._of_rank(rank), name)[axis]] for rank in ranks])
            for name in ("start", "count", "step")
        )
        held, owned = (count > 0) & (local < count + width), (local >= 0) & (local < count)
        shape = (-1, *[1] * (len(first.count) - 1 - axis + first._after))
        index = (start + local * step) * held
        return index.reshape(shape), held.reshape(shape), owned.reshape(shape)

    @cached_property
    def indices(self) -> tuple[NDArray[np.int64], ...]:
        """As for a wefft.Box, but for `shape`. A ghost cell has its owner's index.

        Beyond a wall, the indices go on below 0 and from n up. Padding has the index 0.
        """
        own = [self._along(axis)[0] for axis in range(len(self._first.count))]
        own = [own[0] + own[1]] if self._first._has_digits else own
        axes = enumerate(zip(own, self._first._side.lengths, strict=True))
        return tuple(i if axis in self._walls else i % n for axis, (i, n) in axes)

    @cached_property
    def wavenumbers(self) -> tuple[NDArray[Any], ...]:
        """The indices with their signs, as reals of the plan's precision."""
        return self._first._side.wavenumbers(self.indices)

    @cached_property
    def weights(self) -> NDArray[Any]:
        """As for a wefft.Box, but 0 for padding and ghost cells."""
        weights = self._first._side.weights(self.indices)
        for axis in range(len(self._first.count)):
            if not (owned := self._along(axis)[2]).all():
                weights = weights * owned
        return weights

    # ---- Arrays ----

    def _assemble(self, share: NDArray[Any]) -> Any:
        """From this rank's elements."""
        shard = np.zeros(self._shard.shape, share.dtype)
        self._box_in(shard)[self._own.interior] = share
        local = jax.device_put(shard, self._mesh.local_devices[0])
        return jax.make_array_from_single_device_arrays(self.shape, self.sharding, [local])

    def _box_in(self, shard: NDArray[Any]) -> NDArray[Any]:
        return shard[tuple(map(slice, self._own.shape))]

    def _local(self, array: Any) -> NDArray[Any]:
        """Collective. This rank's box of a global array."""
        with _ranks.together(self._comm):
            self._check("the array", array)
        shard = jax.device_put(array, self.sharding).addressable_data(0)
        return self._box_in(np.asarray(shard))

    def _check(self, name: str, array: Any) -> None:
        if np.shape(array) != self.shape:
            hint = (
                "; the box's array(whole) pads it" if np.shape(array) == self.global_shape else ""
            )
            raise ValueError(
                f"{name} has the shape {np.shape(array)}, but its box has {self.shape}{hint}"
            )

    def array(self, whole: Any, dtype: DTypeLike | None = None) -> Any:
        """A global array, from values that broadcast to `global_shape` and that all ranks have."""
        values, kept = np.asarray(whole), self.dtype if dtype is None else np.dtype(dtype)
        if not Layout.c_order(values.shape, kept).broadcasts_to(self.global_shape):
            raise ValueError(
                f"whole has the shape {values.shape}, and not {self.global_shape}. What is "
                "computed from indices or wavenumbers is padded already, and needs no array()"
            )
        share = np.broadcast_to(values, self.global_shape)[self._own.slices]
        return self._assemble(share.astype(kept, casting="same_kind", copy=False))

    def zeros(self, dtype: DTypeLike | None = None) -> Any:
        return jnp.zeros(self.shape, self.dtype if dtype is None else dtype, device=self.sharding)

    def gather(self, array: Any, root: int = 0) -> NDArray[Any] | None:
        """Collective. The whole array in NumPy on rank `root`, without padding or ghost cells."""
        return _whole.gather(self._own, self._comm, self._local(array), root)

    def _for_files(self) -> wefft.Box:
        if self._of_plan is None:
            raise ValueError("only the input or the output of a plan can use a file")
        jax.effects_barrier()
        return self._of_plan

    def save(self, path: str | os.PathLike[str], array: Any) -> None:
        """Collective. Writes the whole array as one .npy file."""
        local = self._local(array)
        self._for_files().save(path, local)

    def load(self, path: str | os.PathLike[str]) -> Any:
        """Collective. A global array from such a file."""
        box = self._for_files()
        return self._assemble(box.load(path)[box.interior])

    # ---- Ghost cells ----

    def _move_ghosts(self, task: str, array: Any) -> Any:
        array = self._halo(task, array, self, self) if self._halo else array
        for axis in self._cuts if self._is_padded else ():
            array = jnp.where(self._along(axis)[1], array, 0)
        return array

    def fill_halo(self, array: Any) -> Any:
        """A new array, in which each ghost cell has its owner's value."""
        return self._move_ghosts("forward", array)

    def add_halo(self, array: Any) -> Any:
        """A new array, in which each ghost cell has been added to its owner, and is 0."""
        return self._move_ghosts("backward", array)
