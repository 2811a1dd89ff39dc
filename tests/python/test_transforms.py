"""Every sort of problem against numpy.fft and scipy.fft, in long double."""

import functools

import numpy as np
import pytest
import scipy.fft

from checks import WORLD, assert_close, assert_transforms, noise, wide

SHAPE = (10, 12, 14)
fftn = np.fft.fftn
ifftn = functools.partial(np.fft.ifftn, norm="forward")


def irfftn(shape, norm="forward"):
    axes = range(-len(shape), 0)
    return functools.partial(np.fft.irfftn, s=shape, axes=axes, norm=norm)


@pytest.mark.parametrize("dtype", [np.complex128, "complex64"])
@pytest.mark.parametrize("order", ["natural", "transposed"])
def test_complex(make, xp, dtype, order):
    plan = make(SHAPE, dtype=dtype, order=order)
    assert plan.input.dtype == plan.output.dtype == dtype
    assert_transforms(xp, plan, fftn, ifftn)


@pytest.mark.parametrize(
    ("shape", "keywords"),
    [
        (SHAPE, {"order": "transposed"}),
        (SHAPE, {"order": "transposed", "in_place": True}),
        (SHAPE, {"order": "transposed", "grid": (1, WORLD.size), "destroy_input": True}),
        ((2, 17), {"dtype": np.float32}),
        ((90,), {}),
    ],
)
def test_real(make, xp, shape, keywords):
    assert_transforms(xp, make(shape, kind="r2c", **keywords), np.fft.rfftn, irfftn(shape))


@pytest.mark.parametrize("order", ["natural", "transposed", "cyclic"])
def test_one_axis(make, xp, order):
    n = 24 * WORLD.size**2
    plan = make(n, order=order, like=xp.like)
    assert_transforms(xp, plan, fftn, ifftn)
    (k,) = plan.output.wavenumbers
    expected = np.arange(n) - n * (np.arange(n) > n // 2)
    assert np.array_equal(xp.numpy(k), expected[plan.output.slices])
    spectrum = plan.forward(plan.input.array(1))
    whole = plan.output.gather(spectrum)
    assert WORLD.rank > 0 or np.allclose(whole, n * (np.arange(n) == 0), 0, 1e-13)


@pytest.mark.parametrize("norm", ["backward", "ortho", "forward"])
def test_norm(make, xp, norm):
    plan = make(SHAPE, kind="r2c", order="transposed", norm=norm)
    assert_transforms(xp, plan, functools.partial(np.fft.rfftn, norm=norm), irfftn(SHAPE, norm))


def test_scales_multiply_the_norm(make, xp):
    plan = make(SHAPE, norm="backward", forward_scale=3, backward_scale=np.float32(0.5))
    assert_transforms(xp, plan, lambda u: 3 * fftn(u), lambda u: np.fft.ifftn(u) / 2)


@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_cosines_and_sines(make, xp, number):
    def both(cosine, sine):
        how = {"type": number, "norm": "ortho", "orthogonalize": False}
        return lambda u: cosine(sine(u, axis=1, **how), axis=0, **how)

    plan = make((9, 10), kind="r2r", r2r=[f"dct{number}", f"DST{number}"], norm="ortho")
    there, back = both(scipy.fft.dct, scipy.fft.dst), both(scipy.fft.idct, scipy.fft.idst)
    assert_transforms(xp, plan, there, back)


def test_a_sort_for_each_axis(make, xp):
    sorts = ("r2r", None, "skip")
    plan = make(SHAPE, kind="r2c", axis=sorts, r2r="dct1", norm="backward", like=xp.like)
    assert_transforms(
        xp,
        plan,
        lambda u: np.fft.rfft(scipy.fft.dct(u, 1, axis=0), axis=1),
        lambda u: scipy.fft.idct(np.fft.irfft(u, 12, axis=1), 1, axis=0),
    )
    for wavenumbers, indices in zip(plan.output.wavenumbers, plan.output.indices, strict=True):
        assert np.array_equal(xp.numpy(wavenumbers), xp.numpy(indices))  # none has a sign


def test_modes_and_points(make, xp):
    plan = make((12, 16), kind="r2c", order="transposed", modes=(7, 9), points=(None, 8))
    kept = np.ix_([0, 1, 2, 3, -3, -2, -1], range(5))

    def back(modes):
        whole = np.zeros((12, 9), modes.dtype)
        whole[kept] = modes
        return irfftn((12, 16))(whole)[:, :8]

    assert_transforms(xp, plan, lambda u: np.fft.rfft2(u, (12, 16))[kept], back)


@pytest.mark.parametrize(
    ("keywords", "before"),
    [({"batch": 1}, (1,)), ({"batch": (2, 3)}, (2, 3)), ({"batch": 3, "outer_batch": 2}, (2, 3))],
)
def test_batches_and_tuples(make, xp, keywords, before):
    plan = make((6, 8), order="transposed", tuple=2, **keywords)
    assert plan.input.global_shape == (*before, 6, 8, 2)
    axes = {"axes": (-3, -2)}
    assert_transforms(xp, plan, lambda u: fftn(u, **axes), lambda u: ifftn(u, **axes))


def test_planar(make, xp):
    def split(z):
        return np.stack([z.real, z.imag])

    plan = make((6, 8), output_format="planar", flip_sign=True)
    assert_transforms(xp, plan, lambda u: split(ifftn(u)), lambda u: fftn(u[0] + 1j * u[1]))


def test_low_memory(make, xp):
    assert_transforms(xp, make((10, 14), order="transposed", low_memory=True), fftn, ifftn)


@pytest.mark.parametrize(
    "keywords", [{"dtype": "float32", "in_place": True}, {"input_format": "bytes", "tuple": 3}]
)
def test_transposes_keep_every_bit(make, xp, keywords):
    plan = make((5, 7), kind="transpose", output_format=keywords.get("input_format"), **keywords)
    shape = plan.input.global_shape
    whole = np.arange(np.prod(shape)).reshape(shape).astype(plan.input.dtype)
    result = plan.forward(plan.input.array(whole[plan.input.slices], like=xp.like))
    assert plan.output.dtype == keywords.get("dtype", np.uint8)
    assert np.array_equal(xp.numpy(result), whole[plan.output.slices])


def test_own_boxes(make, xp):
    """Columns as slices on one side, and the boxes of another plan on the other."""
    cuts = np.linspace(0, 14, WORLD.size + 1).astype(int)
    columns = np.s_[:, :, cuts[WORLD.rank] : cuts[WORLD.rank + 1]]
    other = make(SHAPE, order="transposed")
    plan = make(SHAPE, input_box=columns, output_box=other.output)
    assert np.array_equal(noise(SHAPE, float)[plan.input.slices], noise(SHAPE, float)[columns])
    assert (plan.output.shape, plan.output.strides) == (other.output.shape, other.output.strides)
    assert_transforms(xp, plan, fftn, ifftn)


def test_a_halo_stays(make, xp):
    rows, shape = 4, (4 * WORLD.size, 6)
    box = {"start": (rows * WORLD.rank, 0), "count": (rows, 6), "stride": (8, 1)}
    plan = make(shape, input_box=box, output_box=box, in_place=True)
    whole = noise(shape, complex)
    padded = xp.array(np.pad(whole[plan.input.slices], 1, constant_values=7))
    plan.forward(padded[1:-1, 1:-1])
    after = xp.numpy(padded)
    assert_close(after[1:-1, 1:-1], fftn(wide(whole)), plan.output)
    after[1:-1, 1:-1] = 7
    assert (after == 7).all()


def test_callbacks_with_a_type_of_their_own(make, xp):
    source = """wefft_real sample(const wefft_access *at)
        { return at->values[0] * ((WEFFT_GLOBAL const short *)at->data)[at->offset]; }"""
    plan = make(90, kind="r2c", callback_source=source, forward_load="sample", input_value_bytes=2)
    whole = (1000 * noise((90,), float)).astype(np.int16)
    result = plan.forward(xp.array(whole[plan.input.slices]), values=0.25)
    assert_close(xp.numpy(result), np.fft.rfft(wide(whole) / 4), plan.output)
