"""Operators against separate transforms of numpy.fft. The sources build under both runtimes."""

import numpy as np
import pytest

import wefft
from checks import LAST, WORLD, all_raise, assert_close, from_rank, noise, wide

SHAPE = (8, 10, 12)
AXES = (-3, -2, -1)
PRODUCT = """void product(const wefft_access *at, const wefft_real *in, wefft_real *out)
{
    out[0] = at->values[1] * in[0] * in[1];
    wefft_report_sum(at, 0, in[0] * in[0]);
    wefft_report_max(at, 0, in[1]);
}"""
WEIGH = """void weigh(const wefft_access *at, const wefft_complex *in, wefft_complex *out)
{
    *out = ((WEFFT_GLOBAL const double *)at->buffers[0])[at->offset] * *in;
    ((WEFFT_GLOBAL double *)at->buffers[2])[at->offset] = at->wavenumber[0];
}"""


@pytest.mark.parametrize("in_place", [False, True])
def test_a_product_on_the_grid(make, xp, in_place):
    product = make(
        SHAPE, PRODUCT, "product", kind="r2c", order="transposed", norm="forward", like=xp.like,
        inputs=2, outputs=1, batch=3, sums=1, maxima=1, in_place=in_place,
    )  # fmt: skip
    u = wide(noise((3, 2, *SHAPE), float))
    modes = np.fft.rfftn(u, axes=AXES, norm="forward").astype(complex)
    result = product(product.input.array(modes[product.input.slices]), values=[0, np.int8(5)])
    expected = np.fft.rfftn(5 * u[:, :1] * u[:, 1:], axes=AXES, norm="forward")
    assert_close(xp.numpy(result), expected, product.output, transforms=3)
    (total,), (most,) = product.results()
    assert total == pytest.approx(float(np.sum(u[:, 0] ** 2)), rel=1e-14)
    assert most == pytest.approx(float(u[:, 1].max()), rel=1e-14)


@pytest.mark.parametrize("shape", [SHAPE, (360,)])
def test_buffers_in_the_spectrum(make, library, shape):
    weigh = make(shape, WEIGH, "weigh", side="output", norm="backward", like=library.like)
    u, gains = noise(shape, complex), noise(shape, float, seed=2)
    table, seen = weigh.table.array(gains[weigh.table.slices], float), weigh.table.zeros(float)
    result = weigh(library.array(u[weigh.input.slices]), buffers=(table, None, seen))
    expected = np.fft.ifftn(gains * np.fft.fftn(wide(u)))
    assert_close(library.numpy(result), expected, weigh.output, transforms=2)
    assert (library.numpy(seen) == library.numpy(weigh.table.wavenumbers[0])).all()


def test_callbacks_come_from_the_same_file(make, xp, tmp_path):
    path = tmp_path / "functions.cl"
    path.write_text("""
        wefft_real twice(const wefft_access *at) { return wefft_load_field(at, 0).x; }
        void add(const wefft_access *at, const wefft_complex *in, wefft_complex *out)
        { *out = in[0] + in[1]; }""")
    add = make(
        SHAPE, path, "add", kind="r2c", side="output", norm="ortho",
        inputs=2, src_fields=1, forward_load="twice",
    )  # fmt: skip
    u = noise((1, *SHAPE), float)
    result = add(xp.array(u[add.input.slices]))
    assert_close(xp.numpy(result), 2 * u[0], add.output, transforms=2)


def test_a_shared_workspace(make, xp, context):
    plans = [make(SHAPE, order=order, caller_workspace=True) for order in ("natural", "transposed")]
    u = noise(SHAPE, complex)
    with wefft.Workspace(context, max(plan.workspace_bytes for plan in plans)) as workspace:
        for plan in plans:
            result = plan.forward(xp.array(u[plan.input.slices]), workspace=workspace)
            assert_close(xp.numpy(result), np.fft.fftn(wide(u)), plan.output)
    with all_raise(ValueError, "the workspace is closed"):
        plan.forward(xp.array(u[plan.input.slices]), workspace=workspace)


def test_bad_values_and_buffers_on_one_rank(make, xp):
    weigh = make(SHAPE, WEIGH, "weigh", side="output", like=xp.like)
    u, table = weigh.input.zeros(), weigh.table.zeros(float)
    good = {"buffers": [table, None, weigh.table.zeros(float)]}
    spaced = xp.array(np.zeros((*table.shape[:2], 2 * table.shape[2])))[..., ::2]
    for bad, sort, cause in (
        ({"values": range(17)}, ValueError, "there are 17 values; the most is 16"),
        ({"values": [1, 2j]}, TypeError, r"values\[1\] is 2j"),
        ({"buffers": [table] * 9}, ValueError, "there are 9 buffers; the most is 8"),
        ({"buffers": table}, TypeError, "buffers is a .* must be a list of arrays"),
        ({"buffers": ["table"]}, TypeError, r"buffers\[0\] is a str, which is not an array"),
        ({"buffers": [spaced]}, ValueError, r"buffers\[0\] has .* wefft cannot tell whether"),
        ({"workspace": table}, ValueError, "workspace is not a wefft.Workspace"),
    ):
        with all_raise(sort, from_rank(LAST) + cause):
            weigh(u, **(bad if WORLD.rank == LAST else good))


def test_a_function_that_does_not_build(make):
    with all_raise(wefft.DeviceError, "(?s)undeclared_name"):
        make(SHAPE, PRODUCT.replace("in[0] * in[1]", "undeclared_name"), "product", kind="r2c")
