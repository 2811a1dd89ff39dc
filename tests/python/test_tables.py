"""What an operator's function is given: its signature, typed tables and plain buffers."""

import numpy as np
import pytest

import wefft
from checks import LAST, WORLD, all_raise, assert_close, from_rank, noise, wide
from libraries import NumPy

SHAPE = (8, 10, 12)
FILTER = """void filter(const wefft_access *at, const wefft_complex *in, wefft_complex *out,
                       const wefft_real *gain, const wefft_complex *terms)
{
    *out = *gain * *in + terms[0] - terms[1] + terms[2];
}"""
GAIN = """void gain(const wefft_access *at, const wefft_complex *in, wefft_complex *out,
                   const wefft_real *table)
{
    *out = *table * *in;
}"""
RAW = """void raw(const wefft_access *at, const wefft_complex *in, wefft_complex *out)
{
    const long place = at->batch * (long)at->values[0] + at->offset;
    *out = ((WEFFT_GLOBAL const double *)at->buffers[0])[place] * *in;
}"""
SPECTRAL = {"side": "output", "norm": "backward", "order": "transposed"}


@pytest.mark.parametrize("shape", [SHAPE, (360,)])
def test_tables_with_components(make, library, shape):
    tables = {"tables": ["real", "complex"], "components": [None, 3]}
    op = make(shape, FILTER, "filter", like=library.like, batch=2, **tables, **SPECTRAL)
    u, gain, terms = noise((2, *shape), complex), noise(shape, float), noise((3, *shape), complex)
    given = [
        box.array(whole[box.slices]) for box, whole in zip(op.tables, (gain, terms), strict=True)
    ]
    axes = range(-len(shape), 0)
    modes = gain * np.fft.fftn(wide(u), axes=axes) + terms[0] - terms[1] + terms[2]
    result = op(op.input.array(u[op.input.slices]), tables=given)
    assert_close(library.numpy(result), np.fft.ifftn(modes, axes=axes), op.output, transforms=2)


def assert_gains(op, library, table, gains):
    u = noise(SHAPE, op.input.dtype)
    result = op(library.array(u[op.input.slices]), tables=[table])
    expected = np.fft.ifftn(gains * np.fft.fftn(wide(u)))
    assert_close(library.numpy(result), expected, op.output, transforms=2)


@pytest.mark.parametrize("dtype", ["f", "d"])
def test_another_type_order_or_shape_is_converted(make, library, dtype):
    op = make(SHAPE, GAIN, "gain", tables="real", dtype=dtype, **SPECTRAL)
    gains, mine = np.round(8 * noise(SHAPE, float)), op.table.slices
    for given in ("f4", "f8", "i4"):
        assert_gains(op, library, library.array(gains[mine].astype(given)), gains)
    assert_gains(op, library, library.array(gains[mine][:1, :, :1]), gains[:1, :, :1])


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        lambda table: table.astype(">f8"),
        lambda table: table[::-1].copy()[::-1],
        lambda table: np.broadcast_to(table[:1], table.shape),
    ],
    ids=["fortran", "big-endian", "reversed", "broadcast"],
)
def test_any_table_of_numpy_serves(make, context, convert):
    op = make(SHAPE, GAIN, "gain", tables="real", like=np, **SPECTRAL)
    gains = np.broadcast_to(noise(SHAPE[1:], float), SHAPE)
    assert_gains(op, NumPy(context), convert(op.tables[0].array(gains[op.table.slices])), gains)


def test_a_bad_table_on_one_rank(make, xp):
    op = make(SHAPE, GAIN, "gain", tables="real", like=xp.like, **SPECTRAL)
    u, table = op.input.zeros(), op.tables[0].zeros()
    for bad, sort, cause in (
        ([], ValueError, "the operator declares 1 tables, but the call gives 0"),
        ([table] * 2, ValueError, "the operator declares 1 tables, but the call gives 2"),
        (table, TypeError, "tables is a .* must be a list of arrays"),
        ([None], TypeError, r"tables\[0\] is a NoneType, which is not an array"),
        ([op.table.zeros()], TypeError, r"tables\[0\] has the dtype complex128, which does not"),
        ([table[:5]], ValueError, r"tables\[0\] has the shape \(5, .* its box has \(8, "),
        ([xp.array(np.ones(12))], ValueError, r"tables\[0\] has the shape \(12,\)"),
    ):
        with all_raise(sort, from_rank(LAST) + cause):
            op(u, tables=bad if WORLD.rank == LAST else [table])


@pytest.mark.parametrize("keywords", [{}, {"modes": (8, 5, 6)}], ids=str)
def test_the_table_of_a_rank_that_holds_nothing(make, xp, keywords):
    mine = np.s_[: 8 * (WORLD.rank == 0), :, :]
    op = make(SHAPE, GAIN, "gain", kind="r2c", tables="real", input_box=mine, like=xp.like,
              **SPECTRAL, **keywords)  # fmt: skip
    gains = np.ones(op.table.global_shape)[op.table.slices]
    assert gains.shape == op.table.shape
    result = op(op.input.array(3.0), tables=[xp.array(gains)])
    assert_close(xp.numpy(result), np.full(SHAPE, 3.0), op.output, transforms=2)


@pytest.mark.parametrize(
    ("parameters", "keywords", "needed"),
    [
        ("const wefft_real *in, wefft_real *out", {"side": "output"}, "wefft_complex"),
        ("const wefft_complex *in, wefft_complex *out", {}, "wefft_real"),
        ("const double2 *in, double2 *out", {"side": "output", "dtype": "f"}, "wefft_complex"),
    ],
)
def test_a_function_of_the_wrong_type(make, parameters, keywords, needed):
    source = f"void f(const wefft_access *at, {parameters}) {{ *out = *in; }}"
    signature = rf"void f\(const wefft_access \*at, const {needed} \*in, {needed} \*out\)"
    with all_raise(wefft.DeviceError, signature):
        make(SHAPE, source, "f", kind="r2c", **keywords)


def test_a_buffer_that_is_missing_or_has_its_bytes_swapped(make):
    op = make(SHAPE, RAW, "raw", like=np, **SPECTRAL)
    u, table = op.input.zeros(), op.table.array(2.0, float)
    for bad, sort, cause in (
        ([], ValueError, ".* use at->buffers, but the execution brings none"),
        ([None, table], ValueError, ".* use at->buffers, but the execution brings none"),
        ([table.astype(">f8")], TypeError, r"buffers\[0\] has the dtype >f8, whose byte order"),
    ):
        with all_raise(sort, from_rank(LAST) + cause):
            op(u, buffers=bad if WORLD.rank == LAST else [table])


def test_a_stack_of_buffers(make):
    """On several ranks the grid's box is not in C order, and so neither is the stack."""
    op = make((12,) * 3, RAW, "raw", like=np, batch=2, **{**SPECTRAL, "side": "input"})
    u, gains = noise((2, 12, 12, 12), complex), noise((2, 12, 12, 12), float, seed=2)
    stack = np.stack([op.table.array(each[op.table.slices], float) for each in gains])
    result = op(u[op.input.slices], values=[stack[0].size], buffers=[stack])
    expected = np.fft.fftn(gains * np.fft.ifftn(wide(u), axes=(1, 2, 3)), axes=(1, 2, 3))
    assert_close(result, expected, op.output, transforms=2)
