"""One rank's share of an array."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex

import numpy as np
from mpi4py import MPI
from numpy.typing import DTypeLike, NDArray

from wefft import _core, _npy, _whole
from wefft._arrays import is_tracked, library_like, library_of
from wefft._arrays.base import Library
from wefft._arrays.host import NUMPY
from wefft._handles import Communicator, Handle, _nothing
from wefft._layout import Layout, Shape
from wefft._structs import Struct, integer

if TYPE_CHECKING:
    from wefft._planned import Halo


class Side(NamedTuple):
    """What the problem says of an array, beside a wefft_box."""

    lengths: Shape  # of what all ranks hold together
    periods: Shape  # past half of which an index is a negative wavenumber; or 0
    dtype: np.dtype[Any]
    real: np.dtype[Any]  # of the plan's precision
    batches: Sequence[int | None] = ()  # fastest first; None where the array has no such axis
    members: int | None = None  # of a tuple
    planar: bool = False
    opaque: bool = False  # callbacks keep the values in a type of their own
    halo: Shape = ()
    halved: tuple[int, int] | None = None  # an axis of half a spectrum, and its `n`

    def wavenumbers(self, indices: Sequence[NDArray[np.int64]]) -> tuple[NDArray[Any], ...]:
        axes = zip(indices, self.periods, strict=True)
        return tuple((i - period * (2 * i > period)).astype(self.real) for i, period in axes)

    def weights(self, indices: Sequence[NDArray[np.int64]]) -> NDArray[Any]:
        if self.halved is None:
            return np.ones(1, self.real)
        axis, n = self.halved
        return np.where(2 * indices[axis] % n == 0, 1, 2).astype(self.real)

    def accepts(self, dtype: np.dtype[Any]) -> bool:
        return dtype == self.dtype or (
            self.opaque and dtype.itemsize == self.dtype.itemsize and not dtype.hasobject
        )


class Origin(NamedTuple):
    """The plan that a box is the input or the output of."""

    handle: Handle
    side: int
    halo: "Halo | None"  # if any rank has ghost cells

    def __deepcopy__(self, memo: Any) -> "Origin":
        return self

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        """It means nothing in another process, so a pickled box has none."""
        return _nothing, ()


class Box:
    """One rank's share of a plan's input or output.

    An array has these axes: the two planes of a planar format, the batches with the slowest first,
    the fields of an operator, the problem's axes in its own order, and the tuple. All but the
    problem's are there only if their keyword was given.
    """

    halo: Shape = ()
    """The ghost cells at both ends of each of the problem's axes. `shape` counts them too.

    An empty box has none on the axis that is empty. So a stencil's slices fit on every rank.
    """
    _origin: Origin | None = None

    def __init__(
        self, box: Struct, side: Side, library: Library = NUMPY, comm: Communicator | None = None
    ) -> None:
        ndim, size = box["ndim"], side.dtype.itemsize
        self.start: Shape = box["start"][:ndim]
        self.count: Shape = box["count"][:ndim]
        self.step: Shape = box["step"][:ndim]
        self.stride: Shape = box["stride"][:ndim]
        """These four are those of a wefft_box, for the problem's axes."""
        self.nbytes: int = box["bytes"]
        """What an array's allocation needs, which in place covers both sides."""
        widths = zip(side.halo or (0,) * ndim, self.count, strict=True)
        self.halo = tuple(width if count else 0 for width, count in widths)

        element = size * (side.members or 1)
        batches = zip(side.batches, (box["batch_stride"], *box["outer_stride"]), strict=False)
        before = [(n, stride * element) for n, stride in batches if n is not None][::-1]
        if side.planar:
            before.insert(0, (2, self.nbytes // 2))
        axes = zip(self.count, self.halo, self.stride, strict=True)
        own = [(n + 2 * ghosts, stride * element) for n, ghosts, stride in axes]
        after = [] if side.members is None else [(side.members, size)]
        shape, strides = zip(*before, *own, *after, strict=True)

        self.shape: Shape = shape
        self.strides: Shape = strides
        self.dtype = side.dtype
        self.global_shape: Shape = (*shape[: len(before)], *side.lengths, *(n for n, _ in after))
        """Of the whole array, which `slices` indexes."""
        self._layout = Layout(shape, strides, side.dtype)
        self._before, self._after = len(before), len(after)
        self._batch_stride: int = box["batch_stride"]
        self._type_name, self._element_strides = side.dtype.name, self._layout.element_strides
        self._has_digits = ndim > len(side.lengths)  # two axes that add up to the index in 1D
        self._side, self._library, self._comm = side, library, comm

    def __repr__(self) -> str:
        return f"<wefft.Box: {self.dtype} {self.shape} of {self.global_shape}, from {self.start}>"

    # ---- Where the elements are ----

    def _ranges(self) -> list[range]:
        axes = zip(self.start, self.count, self.step, strict=True)
        return [range(start, start + count * step, step) for start, count, step in axes]

    def _indices(self, trailing: int) -> list[NDArray[np.int64]]:
        ndim = len(self.count)
        indices = [
            np.arange(along.start, along.stop, along.step).reshape(
                [len(along) if other == axis else 1 for other in range(ndim + trailing)]
            )
            for axis, along in enumerate(self._ranges())
        ]
        return [indices[0] + indices[1]] if self._has_digits else indices

    @cached_property
    def slices(self) -> tuple[Any, ...]:
        """`whole[box.slices]` is this share. In a transposed 1D spectrum it is an index array."""
        own: list[Any] = [slice(along.start, along.stop, along.step) for along in self._ranges()]
        if self._has_digits:  # those of a table may pass the end
            own = [np.minimum(self._indices(0)[0], self._side.lengths[0] - 1)]
        return (*[slice(None)] * self._before, *own, *[slice(None)] * self._after)

    @property
    def interior(self) -> tuple[slice, ...]:
        """`array[box.interior]` is this share without its ghost cells."""
        own = [slice(width, -width or None) for width in self.halo]
        return (*[slice(None)] * self._before, *own)

    @property
    def _interior_shape(self) -> Shape:
        return (
            *self.shape[: self._before],
            *self.count,
            *self.shape[len(self.shape) - self._after :],
        )

    @cached_property
    def indices(self) -> tuple[Any, ...]:
        """For each axis of the problem, the global indices. They broadcast against the interior."""
        return tuple(self._dense(index) for index in self._indices(self._after))

    @cached_property
    def wavenumbers(self) -> tuple[Any, ...]:
        """The indices with their signs, as reals of the plan's precision. Nyquist's is positive."""
        return tuple(map(self._dense, self._side.wavenumbers(self._indices(self._after))))

    @cached_property
    def weights(self) -> Any:
        """For sums over a spectrum: 2 where a mode also stands for its conjugate, and else 1."""
        if not self.halo:
            raise ValueError("this box was pickled by a release that had no weights; ask a plan")
        return self._dense(self._side.weights(self._indices(self._after)))

    def _dense(self, values: NDArray[Any], library: Library | None = None) -> Any:
        layout = Layout.c_order(values.shape, values.dtype)
        size = max(values.nbytes, values.itemsize)
        library = library or self._library
        return library.export(library.filled(layout, size, NUMPY, NUMPY.view(values, False)))

    # ---- Other ranks ----

    def _plan(self, verb: str) -> Origin:
        if self._origin is None:
            raise ValueError(f"only the input or the output of a plan can {verb}")
        return self._origin

    def of(self, rank: SupportsIndex) -> "Box":
        """The box that this rank of the plan's communicator has of the same array."""
        origin, box = self._plan("tell of other ranks"), Struct("wefft_box")
        with origin.handle as plan:
            _core.plan_box(plan, integer("rank", rank, np.dtype(np.intc)), origin.side, box.address)
        return Box(box, self._side, self._library)

    def owner(self, indices: Any) -> Any:
        """The ranks that own some elements, whose global indices lie along the last axis.

        On the grid they wrap around, except at a wall. An element outside the array gets -1.
        """
        origin, ndim = self._plan("tell of other ranks"), len(self._side.lengths)
        library = library_of(indices, "indices")
        given = library.to_host(library.view(indices, False))
        if given.dtype.kind not in "iu" and given.size:
            raise TypeError(f"indices has the dtype {given.dtype}; round them down to integers")
        if given.shape[-1:] != (ndim,):
            raise ValueError(f"indices has the shape {given.shape}, which must end with {ndim}")
        flat, owners = np.ascontiguousarray(given, np.int64), np.empty(given.shape[:-1], np.intc)
        with origin.handle as plan:
            _core.plan_owners(plan, origin.side, owners.size, flat.ctypes.data, owners.ctypes.data)
        return self._dense(owners, library)

    # ---- Ghost cells ----

    def fill_halo(self, array: Any) -> Any:
        """Collective. Gives each ghost cell its owner's value, in place. Returns the array."""
        halo = self._plan("fill ghost cells").halo
        return halo.run("forward", array) if halo else array

    def add_halo(self, array: Any) -> Any:
        """Collective. Adds each ghost cell to its owner and sets it to 0, in place. Returns it."""
        halo = self._plan("add ghost cells").halo
        return halo.run("backward", array) if halo else array

    # ---- New arrays ----

    def _request(self, dtype: DTypeLike | None, like: Any) -> tuple[Library, Layout, int]:
        library = self._library if like is None else library_like(like)
        if dtype is None:
            return library, self._layout, self.nbytes
        layout = self._layout.of_type(numpy_dtype(dtype))
        return library, layout, self.nbytes // self.dtype.itemsize * layout.dtype.itemsize

    def empty(self, dtype: DTypeLike | None = None, *, like: Any = None) -> Any:
        """An array that is laid out as the plan needs: of the plan's library, or that of `like`."""
        library, layout, size = self._request(dtype, like)
        return library.export(library.recast(library.allocate(size), layout))

    def zeros(self, dtype: DTypeLike | None = None, *, like: Any = None) -> Any:
        """The same, with zeros."""
        zero = np.zeros((), self.dtype if dtype is None else numpy_dtype(dtype))
        return self.array(zero, dtype, like=like)

    def array(self, values: Any, dtype: DTypeLike | None = None, *, like: Any = None) -> Any:
        """The same, with a copy of `values`. They are broadcast, and may be on any device.

        Ghost cells are 0, unless the shape of `values` counts them too. A tensor that needs a
        gradient keeps it, and stays on its device.
        """
        if like is None and is_tracked(values):
            from wefft import _torch

            if _torch.follows(values):
                return _torch.filled(self, values, dtype)
        library, layout, size = self._request(dtype, like)
        source = library_of(values, "values")
        view = source.view(values, False)
        shape, _, given = view.layout
        inside = any(self.halo) and view.layout.broadcasts_to(self._interior_shape)
        if not inside and not view.layout.broadcasts_to(self.shape):
            raise ValueError(f"values has the shape {shape}, but the box has {self.shape}")
        if not np.can_cast(given, layout.dtype, "same_kind"):
            raise TypeError(f"values has the dtype {given}, which does not fit {layout.dtype}")
        where = self.interior if inside else ...
        return library.export(library.filled(layout, size, source, view, where))

    # ---- The whole array ----

    def _collective(self, verb: str) -> Communicator:
        if self._comm is None:
            raise ValueError(f"only the input or the output of a plan can be {verb}")
        return self._comm

    def _owned(self, array: Any) -> NDArray[Any]:
        """The interior of an array, on the host."""
        array = array.detach() if is_tracked(array) else array
        library = library_of(array, "the array")
        view = library.view(array, False)
        if view.layout.shape not in (self.shape, self._interior_shape):
            raise ValueError(
                f"the array has the shape {view.layout.shape}, but the box has {self.shape}"
            )
        values = library.to_host(view)
        return values[self.interior] if values.shape == self.shape else values

    def _file_type(self) -> MPI.Datatype:
        """Where this share lies in a file that has the whole array. The caller frees it."""
        origin = self._plan("use a file")
        with origin.handle as plan:
            memory, file = map(MPI.Datatype.f2py, _core.plan_datatypes(plan, origin.side))
        memory.Free()
        return file

    def _in_file_order(self, share: NDArray[Any]) -> NDArray[Any]:
        """Of the two digits of a transposed 1D spectrum, the second is the slow one."""
        return share.swapaxes(self._before, self._before + 1) if self._has_digits else share

    def gather(self, array: Any, root: int = 0) -> NDArray[Any] | None:
        """Collective. All ranks' arrays as one of NumPy's on rank `root`, and None elsewhere."""
        ranks = self._collective("gathered")
        with ranks.handle:
            return _whole.gather(self, ranks.comm, array, root)

    def scatter(self, whole: Any, root: int = 0, *, like: Any = None) -> Any:
        """Collective. A new array with this rank's share of `whole`, which only `root` gives."""
        ranks = self._collective("scattered")
        with ranks.handle:
            return _whole.scatter(self, ranks.comm, whole, root, like)

    def save(self, path: str | os.PathLike[str], array: Any) -> None:
        """Collective. Writes all ranks' arrays as one .npy file, which appears when complete."""
        ranks = self._collective("saved")
        with ranks.handle:
            _npy.save(self, ranks.comm, path, array)

    def load(self, path: str | os.PathLike[str], *, like: Any = None) -> Any:
        """Collective. A new array with this rank's share of a .npy file."""
        ranks = self._collective("loaded")
        with ranks.handle:
            return _npy.load(self, ranks.comm, path, like)


def numpy_dtype(dtype: Any) -> np.dtype[Any]:
    """Also takes PyTorch's."""
    try:
        of_torch = type(dtype).__module__ == "torch"
        known: np.dtype[Any] = np.dtype(str(dtype).removeprefix("torch.") if of_torch else dtype)
    except TypeError:
        raise TypeError(f"dtype is {dtype!r}, which NumPy does not know") from None
    if known.hasobject or not known.itemsize:
        raise TypeError(f"dtype is {known}, which is no plain value")
    return known
