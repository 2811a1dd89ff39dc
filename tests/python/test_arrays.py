"""The arrays of each library. On 3 ranks, the last has an empty box of the input."""

import gc
import weakref

import numpy as np
import pytest

import wefft
from checks import LAST, WORLD, all_raise, assert_close, assert_transforms, from_rank, noise, wide
from libraries import LIBRARIES

SHAPE = (4, 7, 6)
REAL = {"kind": "r2c", "order": "transposed"}
WHOLE = noise(SHAPE, float)
SPECTRUM = np.fft.rfftn(wide(WHOLE))


@pytest.fixture(scope="module")
def plan(context):
    with wefft.Plan(SHAPE, context=context, like=np, **REAL) as made:
        yield made


def back(modes):
    return np.fft.irfftn(modes, SHAPE, (0, 1, 2), "forward")


def test_results_have_the_type_of_the_input(plan, library):
    assert_transforms(library, plan, np.fft.rfftn, back)


def test_out_is_filled_and_returned(plan, library):
    u, out = library.array(WHOLE[plan.input.slices]), plan.output.empty(like=library.like)
    assert plan.forward(u, out=out) is out
    assert_close(library.numpy(out), SPECTRUM, plan.output)
    assert np.array_equal(library.numpy(u), WHOLE[plan.input.slices])


def test_in_place_gives_a_view(make, library):
    plan = make(SHAPE, in_place=True, like=library.like, **REAL)
    u = plan.input.array(WHOLE[plan.input.slices])
    u_hat = plan.forward(u)
    assert_close(library.numpy(u_hat), SPECTRUM, plan.output)
    plan.backward(u_hat)
    assert_close(library.numpy(u), 168 * WHOLE, plan.input, transforms=2)
    assert plan.forward(u, out=u_hat) is u_hat
    assert_close(library.numpy(u_hat), 168 * SPECTRUM, plan.output, transforms=3)


def test_boxes_make_arrays_of_the_plans_library(make, library):
    box = make(SHAPE, like=library.like, **REAL).output
    assert not library.numpy(box.zeros()).any()
    assert library.numpy(box.zeros("int32")).dtype == np.int32
    values = SPECTRUM.astype(complex)[box.slices]
    for source in (values, library.array(values)):
        assert np.array_equal(library.numpy(box.array(source)), values)

    expected = np.meshgrid([0, 1, 2, -1], [0, 1, 2, 3, -3, -2, -1], range(4), indexing="ij")
    for k, whole in zip(box.wavenumbers, expected, strict=True):
        assert library.numpy(k).dtype == np.float64
        assert np.array_equal(np.broadcast_to(library.numpy(k), box.shape), whole[box.slices])


@pytest.mark.parametrize("root", sorted({0, LAST}))
def test_gather(plan, library, root):
    values = SPECTRUM.astype(complex)
    whole = plan.output.gather(
        plan.output.array(values[plan.output.slices], like=library.like), root
    )
    assert np.array_equal(whole, values) if WORLD.rank == root else whole is None


def test_other_strides_are_copied_only_on_the_host(plan, library):
    values = SPECTRUM.astype(complex)[plan.output.slices]
    suits = plan.output.array(values, like=library.like)
    given = library.array(values) if WORLD.rank == 0 else suits
    if library.on_host:
        assert_close(library.numpy(plan.backward(given)), back(SPECTRUM), plan.input)
        plan.forward(library.array(2 * WHOLE[plan.input.slices]), out=given)
        assert_close(library.numpy(given), 2 * SPECTRUM, plan.output)
        return
    with all_raise(ValueError, from_rank(0) + r"the array has the strides .* plan\.output\.array"):
        plan.backward(given)
    with all_raise(ValueError, from_rank(0) + "out has the strides"):
        plan.forward(plan.input.zeros(like=library.like), out=given)


@pytest.mark.parametrize("rank", sorted({0, LAST}))
def test_a_wrong_shape_or_dtype_on_one_rank(plan, library, rank):
    good = WHOLE[plan.input.slices]
    out = plan.output.zeros(like=library.like)
    for bad, sort, cause in (
        (good[..., :5], ValueError, r"the array has the shape \(\d, 7, 5\), but this rank's input"),
        (good.astype("f4"), TypeError, "the array has the dtype float32, but .* has float64"),
        (good.astype(complex), TypeError, "the array has the dtype complex128"),
    ):
        with all_raise(sort, from_rank(rank) + cause):
            plan.forward(library.array(bad if WORLD.rank == rank else good), out)
    assert not library.numpy(out).any()
    assert_close(library.numpy(plan.forward(library.array(good), out)), SPECTRUM, plan.output)


def test_a_wrong_device_on_one_rank(plan, library):
    if library.on_host:
        pytest.skip("needs device arrays")
    u = plan.input.zeros(like=library.like)
    out = plan.output.empty(like=np if WORLD.rank == LAST else library.like)
    with all_raise(ValueError, from_rank(LAST) + "out is on the host, but the array is [oi]n "):
        plan.forward(u, out)
    if WORLD.size > 1:
        with all_raise(ValueError, "choice of host or device arrays differs"):
            plan.forward(plan.input.zeros() if WORLD.rank == LAST else u)


def test_in_place_spares_what_follows_the_array(make, xp):
    """The padding of the last row would be the first of the next array."""
    plan = make(SHAPE, kind="r2c", in_place=True)
    values = np.ones((2, *plan.input.shape[:2], 8))
    values[0, ..., :6] = WHOLE[plan.input.slices]
    stack = xp.array(values)
    if xp.on_host:
        assert_close(xp.numpy(plan.forward(stack[0, ..., :6])), SPECTRUM, plan.output)
    else:
        with all_raise(ValueError, r"the array needs an allocation that ends \d+ bytes after"):
            plan.forward(stack[0, ..., :6])
    assert (xp.numpy(stack)[1] == 1).all()


def test_a_plan_follows_its_first_device_arrays(library):
    with wefft.Plan(SHAPE, **REAL) as plan:
        if "pyopencl" in LIBRARIES and not library.on_host:
            assert plan.context.queue.context != library.like.context
        assert_transforms(library, plan, np.fft.rfftn, back)
        assert_close(plan.forward(WHOLE[plan.input.slices]), SPECTRUM, plan.output)
        for made in (plan.input.zeros(), plan.output.wavenumbers[0]):
            assert type(made) is (np.ndarray if library.on_host else type(library.like))


def test_a_call_keeps_no_array(plan, library):
    gc.disable()
    try:
        u, wrong = plan.input.zeros(like=library.like), library.array(np.zeros(3))
        arrays = [weakref.ref(u), weakref.ref(wrong)]
        plan.forward(u)
        try:  # noqa: SIM105, as a manager would keep the traceback
            plan.forward(u, out=wrong)
        except ValueError:
            pass
        del u, wrong
        assert [array() for array in arrays] == [None, None]
    finally:
        gc.enable()


# ---- NumPy's habits ----


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        lambda u: u[::-1].copy()[::-1],
        lambda u: u.astype(">f8"),
        lambda u: np.broadcast_to(u, u.shape),
        lambda u: u.tolist() or u,
        lambda u: np.frombuffer(b"-" + u.tobytes(), offset=1).reshape(u.shape),
    ],
    ids=["fortran", "reversed", "big-endian", "read-only", "list", "unaligned"],
)
@pytest.mark.parametrize("keywords", [{}, {"destroy_input": True}, {"in_place": True}], ids=str)
def test_any_array_of_numpy_serves(make, convert, keywords):
    plan = make(SHAPE, **REAL, **keywords)
    whole = WHOLE.copy()
    u = convert(whole[plan.input.slices])
    assert_close(plan.forward(u), SPECTRUM, plan.output)
    if not (keywords and np.asarray(u).flags.writeable):
        assert np.array_equal(u, WHOLE[plan.input.slices])


def test_in_place_reaches_an_array_with_other_strides(make):
    plan = make(SHAPE, in_place=True)
    u = np.asfortranarray(WHOLE[plan.input.slices], complex)
    assert plan.forward(u) is u
    assert_close(u, np.fft.fftn(wide(WHOLE)), plan.output)


def test_integers_and_reals_are_promoted(make):
    plan, whole = make(SHAPE), (100 * WHOLE).astype(np.int32)
    for u in (whole, whole.astype(float)):
        assert_close(plan.forward(u[plan.input.slices]), np.fft.fftn(wide(whole)), plan.output)


def test_a_read_only_out_is_refused(plan):
    out = plan.output.empty()
    out.flags.writeable = WORLD.rank != LAST
    with all_raise(ValueError, from_rank(LAST) + "out is read-only"):
        plan.forward(plan.input.zeros(), out)


def test_an_out_whose_elements_overlap_is_refused(plan):
    good = plan.output.empty()
    for strides in ((0, *good.strides[1:]), (16, 16, 16)):
        bad = np.lib.stride_tricks.as_strided(plan.output.empty(), strides=strides)
        with all_raise(ValueError, from_rank(0) + "the elements of out overlap"):
            plan.forward(plan.input.zeros(), bad if WORLD.rank == 0 else good)


def test_in_place_does_not_write_to_elements_that_overlap(make):
    plan, row = make(SHAPE, in_place=True), np.ones(6, complex)
    u = np.lib.stride_tricks.as_strided(row, plan.input.shape, (0, 0, 16))
    assert_close(plan.forward(u), np.fft.fftn(np.ones(SHAPE)), plan.output)
    assert (row == 1).all()
