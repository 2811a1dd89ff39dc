"""The buffers and tables that a call brings for the caller's own code."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wefft._arrays.base import Library, View
from wefft._box import Box
from wefft._layout import Layout

BYTE = np.dtype(np.uint8)


def listed(name: str, arrays: Any) -> Sequence[Any]:
    if not isinstance(arrays, list | tuple):
        raise TypeError(f"{name} is a {type(arrays).__name__}, and must be a list of arrays")
    return arrays


def table(name: str, library: Library, view: View, box: Box) -> View | None:
    """The table as the function reads it: where it lies, or else converted. None if it is empty."""
    layout, wanted = view.layout, box._layout
    if len(layout.shape) != len(wanted.shape) or not layout.broadcasts_to(wanted.shape):
        raise ValueError(f"{name} has the shape {layout.shape}, but its box has {wanted.shape}")
    if not np.can_cast(layout.dtype, wanted.dtype, "same_kind"):
        raise TypeError(f"{name} has the dtype {layout.dtype}, which does not fit {wanted.dtype}")
    if wanted.is_empty:
        return None
    alike = (layout.shape, layout.dtype) == (wanted.shape, wanted.dtype)
    if alike and layout.has_strides(wanted.strides) and not view.offset:
        return view
    return library.view(library.filled(wanted, box.nbytes, library, view), False)


def _is_stack_of(layout: Layout, box: Box) -> bool:
    """Whether it is an array that the box makes, or several of them one after the other."""
    one, count = box._layout.of_type(layout.dtype), len(layout.shape) - len(box.shape)
    if layout.shape[max(0, count) :] != box.shape:
        return False
    size = one.reach[1]
    outer = [size * stride for stride in Layout.c_order(layout.shape[:count], BYTE).strides]
    return layout.has_strides((*outer, *one.strides))


def buffer(name: str, library: Library, view: View, boxes: Sequence[Box]) -> View:
    """The code sees only an address. So this refuses any order that it would probably misread."""
    layout = view.layout
    if layout.dtype.hasobject:
        raise TypeError(f"{name} holds Python objects")
    if not layout.dtype.isnative:
        raise TypeError(
            f"{name} has the dtype {layout.dtype}, whose byte order is not the device's"
        )
    like_a_box = any(box.shape == layout.shape for box in boxes)
    in_c_order = layout.has_strides(Layout.c_order(layout.shape, layout.dtype).strides)
    if (like_a_box or not in_c_order) and not any(_is_stack_of(layout, box) for box in boxes):
        raise ValueError(
            f"{name} has the shape {layout.shape} and the strides {layout.strides}, and wefft "
            "cannot tell whether your code expects that order. Pass it as an array of one axis, in "
            "the order in which your code indexes it; or for an operator, declare it in `tables`"
        )
    if view.offset:
        raise ValueError(f"{name} does not begin where its OpenCL buffer does")
    if layout.is_empty:  # it may have no address, and would then count as not given
        return library.allocate(1)
    # The code may write to it, and nothing must change a read-only array.
    return view if view.writable else library.copy(view, layout.reach[1])
