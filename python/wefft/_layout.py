"""How an array lies in memory."""

import math
from typing import Any, NamedTuple

import numpy as np

Shape = tuple[int, ...]


class Layout(NamedTuple):
    shape: Shape
    strides: Shape  # in bytes
    dtype: np.dtype[Any]

    @classmethod
    def c_order(cls, shape: Shape, dtype: np.dtype[Any]) -> "Layout":
        strides = (dtype.itemsize * math.prod(shape[k + 1 :]) for k in range(len(shape)))
        return cls(shape, tuple(strides), dtype)

    @property
    def is_empty(self) -> bool:
        return 0 in self.shape

    @property
    def reach(self) -> tuple[int, int]:
        """The range of bytes that the elements span, counted from the first element."""
        if self.is_empty:
            return 0, 0
        ends = [(n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True)]
        low = sum(end for end in ends if end < 0)
        return low, sum(ends) - low + self.dtype.itemsize

    @property
    def element_strides(self) -> Shape:
        return tuple(stride // self.dtype.itemsize for stride in self.strides)

    @property
    def overlaps(self) -> bool:
        """Whether elements may share memory, as those of a broadcast array do."""
        span = self.dtype.itemsize
        for stride, n in sorted(zip(map(abs, self.strides), self.shape, strict=True)):
            if n > 1 and stride < span:
                return not self.is_empty
            span += (n - 1) * stride
        return False

    def broadcasts_to(self, shape: Shape) -> bool:
        pairs = zip(self.shape[::-1], shape[::-1], strict=False)
        return len(self.shape) <= len(shape) and all(n in (1, other) for n, other in pairs)

    def has_strides(self, strides: Shape) -> bool:
        """Libraries differ in what they give as the strides that are never taken."""
        if self.strides == strides or self.is_empty:
            return True
        axes = zip(self.shape, self.strides, strides, strict=True)
        return all(n == 1 or ours == theirs for n, ours, theirs in axes)

    def of_type(self, dtype: np.dtype[Any]) -> "Layout":
        return Layout(self.shape, tuple(s * dtype.itemsize for s in self.element_strides), dtype)
