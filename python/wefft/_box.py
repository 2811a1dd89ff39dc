"""One rank's share of an array."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from mpi4py import MPI
from mpi4py.util import pkl5
from numpy.typing import DTypeLike, NDArray

from wefft import _ranks
from wefft._arrays import library_like, library_of
from wefft._arrays.base import Library
from wefft._arrays.host import NUMPY
from wefft._handles import Communicator
from wefft._layout import Layout, Shape
from wefft._structs import Struct, integer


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


class Box:
    """One rank's share of a plan's input or output.

    An array has these axes: the two planes of a planar format, the batches with the slowest first,
    the fields of an operator, the problem's axes in its own order, and the tuple. All but the
    problem's are there only if their keyword was given.
    """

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

        element = size * (side.members or 1)
        batches = zip(side.batches, (box["batch_stride"], *box["outer_stride"]), strict=False)
        before = [(n, stride * element) for n, stride in batches if n is not None][::-1]
        if side.planar:
            before.insert(0, (2, self.nbytes // 2))
        own = [(n, stride * element) for n, stride in zip(self.count, self.stride, strict=True)]
        after = [] if side.members is None else [(side.members, size)]
        shape, strides = zip(*before, *own, *after, strict=True)

        self.shape: Shape = shape
        self.strides: Shape = strides
        self.dtype = side.dtype
        self.global_shape: Shape = (*shape[: len(before)], *side.lengths, *(n for n, _ in after))
        """Of the whole array, which `slices` indexes."""
        self._layout = Layout(shape, strides, side.dtype)
        self._before, self._after = len(before), len(after)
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

    @functools.cached_property
    def slices(self) -> tuple[Any, ...]:
        """`whole[box.slices]` is this share. In a transposed 1D spectrum it is an index array."""
        own: list[Any] = [slice(along.start, along.stop, along.step) for along in self._ranges()]
        if self._has_digits:  # those of a table may pass the end
            own = [np.minimum(self._indices(0)[0], self._side.lengths[0] - 1)]
        return (*[slice(None)] * self._before, *own, *[slice(None)] * self._after)

    @functools.cached_property
    def indices(self) -> tuple[Any, ...]:
        """For each axis of the problem, the global indices. They broadcast against an array."""
        return tuple(self._dense(index) for index in self._indices(self._after))

    @functools.cached_property
    def wavenumbers(self) -> tuple[Any, ...]:
        """The indices with their signs, as reals of the plan's precision. Nyquist's is positive."""
        axes = zip(self._indices(self._after), self._side.periods, strict=True)
        return tuple(
            self._dense((index - period * (2 * index > period)).astype(self._side.real))
            for index, period in axes
        )

    def _dense(self, values: NDArray[Any]) -> Any:
        layout = Layout.c_order(values.shape, values.dtype)
        size = max(values.nbytes, values.itemsize)
        library = self._library
        return library.export(library.filled(layout, size, NUMPY, NUMPY.view(values, False)))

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
        """The same, with a copy of `values`. They are broadcast, and may be on any device."""
        library, layout, size = self._request(dtype, like)
        source = library_of(values, "values")
        view = source.view(values, False)
        shape, _, given = view.layout
        if not view.layout.broadcasts_to(self.shape):
            raise ValueError(f"values has the shape {shape}, but the box has {self.shape}")
        if not np.can_cast(given, layout.dtype, "same_kind"):
            raise TypeError(f"values has the dtype {given}, which does not fit {layout.dtype}")
        return library.export(library.filled(layout, size, source, view))

    # ---- The whole array ----

    def gather(self, array: Any, root: int = 0) -> NDArray[Any] | None:
        """Collective. All ranks' arrays as one of NumPy's on rank `root`, and None elsewhere."""
        if self._comm is None:
            raise ValueError("only the input or the output of a plan can be gathered")
        with self._comm.handle:
            return self._gather(self._comm.comm, array, root)

    def _gather(self, comm: MPI.Intracomm, array: Any, root: int) -> NDArray[Any] | None:
        with _ranks.together(comm):
            root = integer("root", root, np.dtype(np.intc))
            if not 0 <= root < comm.size:
                raise ValueError(f"root is {root}, but there are {comm.size} ranks")
            library = library_of(array, "the array")
            view = library.view(array, False)
            if view.layout.shape != self.shape:
                raise ValueError(
                    f"the array has the shape {view.layout.shape}, but the box has {self.shape}"
                )
            share = np.ascontiguousarray(library.to_host(view))
            whole = np.empty(self.global_shape, share.dtype) if comm.rank == root else None
        for name, value in (("root", root), ("the array's dtype", str(share.dtype))):
            if len(set(found := comm.allgather(value))) > 1:
                raise ValueError(f"{name} differs between the ranks: {found}")
        shares = pkl5.Intracomm(comm).gather((self.slices, share), root)  # of any size
        if whole is not None:
            for slices, theirs in shares or ():
                whole[slices] = theirs
        return whole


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
