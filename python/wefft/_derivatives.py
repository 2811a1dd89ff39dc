"""The problems that give the derivatives of plans and operators.

A plan's directions are linear, so their derivatives are those directions and their adjoints. An
operator has two derivatives at a point: "jvp" takes a change of its source to one of its result,
and "vjp" is the adjoint of that. Each is an operator whose source is the point, and whose buffer
is the array that it is linear in. So it recomputes the grid, and never stores it.
"""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any

from wefft._box import Box
from wefft._call import End
from wefft._layout import Layout
from wefft._problem import CALLBACKS, Problem

if TYPE_CHECKING:
    from wefft._plan import Operator

SECOND_ORDER = "an operator has no second derivative in its source; compose plans for that"


def obstacle(problem: Problem) -> str | None:
    """Why a plan or an operator has no derivative."""
    fields, pointwise = problem._problem, problem._pointwise
    if any(fields[name] for name in CALLBACKS):
        return "a plan with callbacks has no adjoint"
    if fields.word("input_format") == "bytes":
        return "a plan that moves bytes has no adjoint"
    if pointwise is None:
        return None
    if fields["adjoint"] or fields.word(f"{problem._ends()}_format") == "planar":
        return "an operator with adjoint=True or with planar arrays has no derivative"
    if problem._vjp is None:
        value, tables = _value_type(problem), _table_parameters(problem)[0]
        return (
            "the operator has no derivative. Add the vector-Jacobian product of its function to "
            f"the source, as void NAME(const wefft_access *at, const {value} *in, "
            f'const {value} *out_bar, {value} *in_bar{tables}), and give vjp="NAME"'
        )
    return None


def adjoint(problem: Problem) -> Problem:
    """JAX's transpose of A is conj(A'(conj(x))), which is the adjoint with the other sign."""
    fields = problem._problem
    flips = problem._conjugates and fields.word("kind") != "r2r"
    return problem._with(adjoint=not fields["adjoint"], flip_sign=fields["flip_sign"] != flips)


def own_box(box: Box) -> dict[str, Any]:
    """The fields that give another problem the same box. Each batch axis has a stride."""
    element = box.dtype.itemsize * (box._side.members or 1)
    given = iter(box.strides[: box._before][::-1])
    strides = [0 if n is None else next(given) // element for n in box._side.batches] or [0]
    fields = {name: getattr(box, name) for name in ("start", "count", "step", "stride")}
    return {**fields, "batch_stride": strides[0], "outer_stride": strides[1:]}


def move(origin: Box, table: Box) -> Problem:
    """The reshape of a table."""
    if origin._has_digits or table._has_digits or origin._side.lengths != table._side.lengths:
        raise NotImplementedError(
            "the function of this 1D operator runs on a matrix, into which no table can be moved"
        )
    return Problem(
        table._side.lengths,
        kind="c2c" if table.dtype.kind == "c" else "r2r",
        axis="skip",
        dtype=table.dtype,
        batch=next(iter(table._side.batches), None),
        input_box=own_box(origin),
        output_box=own_box(table),
    )


# ---- Operators ----


def _value_type(problem: Problem) -> str:
    assert problem._pointwise
    is_real = problem._values(problem._pointwise.word("side")).dtype.kind == "f"
    return "wefft_real" if is_real else "wefft_complex"


def _table_parameters(problem: Problem) -> tuple[str, str]:
    """As they are declared, and as they are passed on."""
    assert problem._pointwise
    sorts = [problem._pointwise.word("tables", i) for i in range(len(problem._pointwise["tables"]))]
    tables = [(sort, f"wefft_t{i}") for i, sort in enumerate(sorts) if sort != "none"]
    return (
        "".join(f", const wefft_{sort} *{name}" for sort, name in tables),
        "".join(f", {name}" for _, name in tables),
    )


def _weight(problem: Problem) -> str:
    """The weight w of an element of the operator's arrays, as an expression in C.

    The adjoint of the way back multiplies by w, and takes the way there. That of the way there
    takes the way back, and divides by w. Weights on the function's side cancel, as do the scales.
    """
    fields, factors, on_grid = problem._problem, ["(wefft_real)1"], problem._ends() == "input"
    for axis, sort in enumerate(problem._sorts()):
        i, n = f"at->index[{axis}]", fields["n"][axis]
        kind = fields.word("r2r", axis) if sort == "r2r" else ""
        paired, first, last = f"{i} && 2 * {i} != {n}", f"{i} == 0", f"{i} == {n - 1}"
        doubled = {"dct1": f"{first} || {last}"}
        doubled |= {"dct3": first, "dst3": last} if on_grid else {"dct2": first, "dst2": last}
        halves = kind == ("hc2r" if on_grid else "r2hc") or axis == problem._halved(problem._ends())
        if halves or kind in doubled:
            factor = 0.5 if halves else 2
            factors.append(f"(({paired if halves else doubled[kind]}) ? {factor:.1f}f : 1.0f)")
    return " * ".join(factors)


def _callbacks(problem: Problem, task: str, inputs: int, skew: int) -> str:
    """The buffer has `skew` more fields than `src` in each array of a batch."""
    is_real = problem._values(problem._ends()).dtype.kind == "f"
    value, suffix = ("wefft_real", "_real") if is_real else ("wefft_complex", "")
    weight = _weight(problem) if task == "vjp" else "(wefft_real)1"
    conjugate = "z.y = -z.y;" if task == "vjp" and problem._conjugates and not is_real else ""
    return f"""
{value} wefft_derivative_load(const wefft_access *at) {{
    if (at->field < {inputs}) return wefft_load{suffix}(at);
    const long place = at->offset + (at->batch * {skew} - {inputs}) * at->field_stride;
    {value} z = ((WEFFT_GLOBAL const {value} *)at->buffers[0])[place];
    {conjugate}
    return z * ({weight});
}}
void wefft_derivative_store(const wefft_access *at, {value} z) {{
    {conjugate}
    wefft_store{suffix}(at, z * (1 / ({weight})));
}}
"""


def _function(problem: Problem, task: str, inputs: int, outputs: int) -> str:
    """Row o of the Jacobian is the vector-Jacobian product with a unit vector."""
    value, (declared, passed) = _value_type(problem), _table_parameters(problem)
    parts = [""] if value == "wefft_real" else [".x", ".y"]
    zero = "0" if value == "wefft_real" else "WEFFT_COMPLEX(0, 0)"
    dot = " + ".join(f"wefft_row[wefft_i]{p} * wefft_in[{inputs} + wefft_i]{p}" for p in parts)
    each = '_Pragma("unroll") for (int wefft_{0} = 0; wefft_{0} < {1}; wefft_{0}++)'.format
    rows = "".join(
        f"""
    {each("o", outputs)} {{
        {value} wefft_unit[{outputs}], wefft_row[{inputs}];
        {each("i", outputs)} wefft_unit[wefft_i] = {zero};
        {each("i", inputs)} wefft_row[wefft_i] = {zero};
        wefft_unit[wefft_o]{part} = 1;
        {problem._vjp}(wefft_at, wefft_in, wefft_unit, wefft_row{passed});
        {each("i", inputs)} wefft_out[wefft_o]{part} += {dot};
    }}"""
        for part in parts
    )
    product = f"{problem._vjp}(wefft_at, wefft_in, wefft_in + {inputs}, wefft_out{passed});"
    return f"""
#ifndef __CUDACC_RTC__
#pragma clang diagnostic error "-Wincompatible-pointer-types"
#pragma clang diagnostic ignored "-Wincompatible-pointer-types-discards-qualifiers"
#endif
void wefft_derivative(const wefft_access *wefft_at, const {value} *wefft_in,
                      {value} *wefft_out{declared}) {{
    {product if task == "vjp" else rows}
}}
"""


def _fields(operator: Operator, task: str) -> tuple[int, int, int, int]:
    """Of the operator's source and result, and of the task's buffer and result."""
    assert operator._problem._pointwise
    inputs, outputs = (operator._problem._pointwise[name] or 1 for name in ("inputs", "outputs"))
    return (inputs, outputs, *((outputs, inputs) if task == "vjp" else (inputs, outputs)))


def derivative(operator: Operator, task: str) -> Problem:
    """It keeps any box of the caller's, with the batch strides of the side with more fields."""
    problem, name = operator._problem, f"{operator._problem._ends()}_box"
    inputs, outputs, linear, results = _fields(operator, task)
    assert problem._pointwise
    box = copy.copy(problem._problem.pointee(name))
    if box:
        larger = operator.input if inputs > outputs else operator.output
        box["stride"], box["outer_stride"] = larger.stride, own_box(larger)["outer_stride"]
        box["batch_stride"] = larger._batch_stride
    derived = problem._with(
        **{name: box},
        in_place=False,
        low_memory=False,
        destroy_input=False,
        inputs=inputs + linear,
        src_fields=inputs,
        outputs=results,
        dst_fields=results,
        source=problem._pointwise.pointee("source") + _function(problem, task, inputs, outputs),
        function="wefft_derivative",
        callback_source=_callbacks(problem, task, inputs, 0 if box else linear - inputs),
        forward_load="wefft_derivative_load",
        forward_store="wefft_derivative_store",
    )
    sides = ("input", "output" if task == "jvp" else "input")
    has_axis = [problem._side(side).batches[0] is not None for side in sides]
    derived._given = problem._given - {"inputs", "outputs", "src_fields", "dst_fields"} | {
        name for name, has in zip(("src_fields", "dst_fields"), has_axis, strict=True) if has
    }
    return derived


def linear_end(operator: Operator, derived: Operator, task: str) -> End:
    """The layout in which a derivative's callback reads its buffer."""
    inputs, _, linear, _ = _fields(operator, task)
    source, like = derived.input, operator.output if task == "vjp" else operator.input
    given = derived._problem._problem[f"{derived._problem._ends()}_box"]
    batches = source._before - (source._side.batches[0] is not None)
    outer = [s if given else s // inputs * linear for s in source.strides[:batches]]
    field = [source._batch_stride * source.dtype.itemsize * (source._side.members or 1)] * (
        like._before - batches
    )
    strides = (*outer, *field, *source.strides[source._before :])
    layout = Layout(like.shape, strides, like.dtype)
    return End(
        task, layout, max(1, layout.reach[1]), False, like._side, any(like.halo), like._type_name
    )
