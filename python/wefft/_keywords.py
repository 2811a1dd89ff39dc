"""The keywords that stand for the fields of wefft's structs. doc/api.md says what each means.

A field that holds a number, a flag, an enum or a text needs nothing but its line here.
"""

import difflib
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, SupportsFloat, SupportsIndex, TypedDict

from numpy.typing import DTypeLike

Integers = SupportsIndex | Iterable[SupportsIndex | None]
Words = str | Iterable[str | None]
Source = str | os.PathLike[str]


class OwnBox(TypedDict, total=False):
    """wefft_box. Strides count elements."""

    start: Integers
    count: Integers
    step: Integers
    stride: Integers
    batch_stride: SupportsIndex
    outer_stride: Integers


class ProblemKeywords(TypedDict, total=False):
    """wefft_problem, and NumPy's `dtype` and `norm`."""

    dtype: DTypeLike | Any
    norm: str | None
    kind: str
    precision: str
    batch: Integers | None
    outer_batch: Integers | None
    tuple: SupportsIndex | None
    order: str
    grid: Integers | None
    in_place: bool
    low_memory: bool
    destroy_input: bool
    twiddle: bool
    flip_sign: bool
    adjoint: bool
    single_wire: bool
    forward_scale: SupportsFloat
    backward_scale: SupportsFloat
    axis: Words | None
    r2r: Words | None
    modes: Integers | None
    points: Integers | None
    input_format: str
    output_format: str
    input_box: Any  # slices, an OwnBox or a Box
    output_box: Any
    callback_source: Source | None
    forward_load: str | None
    forward_store: str | None
    backward_load: str | None
    backward_store: str | None
    callback_local_bytes: SupportsIndex
    input_value_bytes: SupportsIndex
    output_value_bytes: SupportsIndex
    caller_workspace: bool
    measure: bool
    workspace_limit: SupportsIndex | float
    halo: Integers | None
    wall: bool | Iterable[bool] | None


class OperatorKeywords(ProblemKeywords, total=False):
    """Those, and wefft_pointwise without its code."""

    side: str
    inputs: SupportsIndex | None
    outputs: SupportsIndex | None
    src_fields: SupportsIndex | None
    dst_fields: SupportsIndex | None
    sums: SupportsIndex
    maxima: SupportsIndex
    tables: Words | None
    components: Integers | None
    vjp: str | None  # Python's own


class MachineKeywords(TypedDict, total=False):
    """wefft_machine."""

    ranks: SupportsIndex
    rank: SupportsIndex
    ranks_per_node: SupportsIndex
    route: str
    cpu: bool
    device_rate: SupportsFloat
    node_rate: SupportsFloat
    network_rate: SupportsFloat
    latency: SupportsFloat
    packet_bytes: SupportsIndex | float
    gpu_aware: bool
    peer_copies: bool
    one_gpu: bool
    no_pairs: bool
    local_bytes: SupportsIndex
    max_items: SupportsIndex
    wavefront: SupportsIndex
    vector_bytes: SupportsIndex


def known(given: Mapping[str, Any], keywords: type, of: str) -> dict[str, Any]:
    """Those of `given` that are not None. Raises if one is not among the keywords."""
    for name in given:
        if name not in keywords.__annotations__:
            near = difflib.get_close_matches(str(name), keywords.__annotations__, 1)
            hint = f"; did you mean {near[0]!r}?" if near else ""
            raise TypeError(f"{of} takes no keyword {name!r}{hint}")
    return {name: value for name, value in given.items() if value is not None}


def word_for(enum: str, constant: str) -> str:
    """What a keyword takes for a constant of C: WEFFT_AXIS_SKIP is "skip"."""
    return constant.lower().removeprefix(f"{enum}_").removeprefix("wefft_")


def reworded(message: str, constants: Iterable[tuple[str, str, int]]) -> str:
    """A message of the C library's, with the words that a Python program would write."""
    words = {name: repr(word_for(enum, name)) for enum, name, _ in constants if enum != "limits"}
    return re.sub(r"\bWEFFT_\w+", lambda name: words.get(name[0], name[0]), message)
