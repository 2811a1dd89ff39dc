"""Ghost cells, and what particles and sums need to know of a box."""

import copy
import gc
import pickle

import numpy as np
import pytest

import wefft
from checks import LAST, WORLD, all_raise, assert_close, from_rank, noise, wide

SHAPE, HALO = (7, 6, 8), (2, 1, 3)
SQUARE = """void square(const wefft_access *at, const wefft_complex *in, wefft_complex *out)
{
    *out = in[0] + in[1];
}"""


def places(box, wall=(False,) * 3):
    """For each cell of an array, the index of its owner in the whole, and whether it has one."""
    axes = zip(box.start, box.count, box.halo, strict=True)
    index = np.ix_(*(np.arange(start - h, start + count + h) for start, count, h in axes))
    inside = np.ones(np.broadcast(*index).shape, bool)
    for i, n, has_wall in zip(index, SHAPE, wall, strict=True):
        inside &= ((i >= 0) & (i < n)) | (not has_wall)
    return (..., *(i % n for i, n in zip(index, SHAPE, strict=True))), inside


@pytest.mark.parametrize("wall", [(False,) * 3, (True, False, True)])
def test_fill_and_add(make, library, wall):
    box = make(SHAPE, kind="r2c", halo=HALO, wall=wall, batch=2, like=library.like).input
    whole = np.round(100 * noise(box.global_shape, float))
    owners, inside = places(box, wall)
    u = box.array(whole[box.slices])
    assert box.fill_halo(u) is u
    assert (library.numpy(u) == whole[owners] * inside).all()

    copies = np.zeros(SHAPE)
    np.add.at(copies, owners, inside)
    wanted = np.zeros(box.shape)
    wanted[box.interior] = (whole * WORLD.allreduce(copies))[box.slices]
    assert (library.numpy(box.add_halo(u)) == wanted).all()


def test_transforms_leave_ghost_cells_alone(make, xp):
    plan = make(SHAPE, kind="r2c", order="transposed", norm="backward", halo=HALO, like=xp.like)
    box, whole = plan.input, noise(SHAPE, float)
    cells = np.full(box.shape, 5.0)
    cells[box.interior] = whole[box.slices]
    spectrum = plan.forward(box.array(cells))
    assert_close(xp.numpy(spectrum), np.fft.rfftn(wide(whole)), plan.output)
    for out, ghost in ((None, 0), (box.array(np.full(box.shape, 5.0)), 5)):
        back = xp.numpy(plan.backward(spectrum, out)).copy()
        assert np.allclose(back[box.interior], whole[box.slices], rtol=0, atol=1e-14)
        back[box.interior] = ghost
        assert (back == ghost).all()


def test_an_out_that_must_be_copied_keeps_its_ghost_cells(make):
    plan = make(SHAPE, halo=1)
    out = np.full(plan.input.shape, 5j, order="F")
    plan.backward(plan.output.zeros(like="numpy"), out)
    assert out.sum() == 5j * (out.size - out[plan.input.interior].size)


@pytest.mark.parametrize(
    "keywords",
    [
        {"in_place": True},
        {"in_place": True, "kind": "r2c", "order": "transposed"},
        {"input_format": "planar", "caller_workspace": True},
        {
            "input_box": np.s_[
                :, :, WORLD.rank * 8 // WORLD.size : (WORLD.rank + 1) * 8 // WORLD.size
            ]
        },
        {"axis": "skip", "dtype": "i2"},
    ],
)
def test_other_layouts(make, xp, keywords):
    plan = make(SHAPE, halo=HALO, like=xp.like, **keywords)
    for box in (plan.input, plan.output):
        whole = (100 * noise(box.global_shape, complex)).real.astype(box.dtype)
        u = xp.numpy(box.fill_halo(box.array(whole[box.slices])))
        assert (u == (whole[places(box)[0]] if any(box.halo) else whole[box.slices])).all()


def test_a_stencil_fits_an_empty_box(make):
    box = make((1, 6), halo=1).input
    u = box.fill_halo(box.array(1, like="numpy"))
    assert (u[2:, 1:-1] + u[1:-1, :-2]).shape == box.count


def test_a_planar_operator_in_place(make):
    keywords = {"inputs": 2, "outputs": 2, "side": "output", "input_format": "planar"}
    box = make(SHAPE, SQUARE, "square", halo=HALO, in_place=True, **keywords).input
    whole = noise(box.global_shape, float)
    assert (
        box.fill_halo(box.array(whole[box.slices], like="numpy")) == whole[places(box)[0]]
    ).all()


def test_an_operator(make, xp):
    fields = {"inputs": 2, "outputs": 1, "side": "output", "norm": "backward", "batch": 2}
    op = make(SHAPE, SQUARE, "square", kind="r2c", halo=HALO, like=xp.like, **fields)
    whole = noise(op.input.global_shape, float)
    u = op.input.fill_halo(op.input.array(whole[op.input.slices]))
    assert (xp.numpy(u) == whole[places(op.input)[0]]).all()
    result = xp.numpy(op.output.fill_halo(op(u)))
    wanted = whole.sum(1, keepdims=True)[places(op.output)[0]]
    assert np.allclose(result, wanted, rtol=0, atol=1e-14)


def test_the_first_device_array_moves_a_halo(xp):
    with wefft.Plan(SHAPE, halo=1) as plan:
        box, whole = plan.input, noise(SHAPE, complex)
        for _ in range(2):
            u = box.fill_halo(box.array(whole[box.slices], like=xp.like))
            assert (xp.numpy(u) == whole[places(box)[0]]).all()
            plan.forward(u)
    with all_raise(ValueError, "closed"):
        box.fill_halo(u)
    assert plan.context.closed


def test_a_box_fills_after_its_plan_is_dropped(context):
    box = wefft.Plan(SHAPE, halo=1, context=context).input
    gc.collect()
    wefft.Plan(4, context=context).close()
    u = box.array(1, like="numpy")
    assert (copy.deepcopy(box).fill_halo(u) == 1).all()
    with pytest.raises(ValueError, match="only the input or the output of a plan"):
        pickle.loads(pickle.dumps(box)).fill_halo(u)


def test_bad_input(make):
    box = make(SHAPE, halo=1).input
    with all_raise(ValueError, from_rank(LAST) + "the array has the shape"):
        box.fill_halo(box.zeros(like="numpy")[WORLD.rank == LAST :])
    with all_raise(TypeError, "has the dtype float64"):
        box.add_halo(np.zeros(box.shape))
    with all_raise(ValueError, "halo has 2 entries, but there are 3 axes"):
        make(SHAPE, halo=(1, 1))
    with pytest.raises(TypeError, match="round them down"):
        box.owner([[0.5, 1, 1]])
    with pytest.raises(ValueError, match="must end with 3"):
        box.owner([[0, 1]])
    with pytest.raises(ValueError, match="rank is 99"):
        box.of(99)


def test_owners(make, library):
    plan = make(SHAPE, kind="r2c", order="transposed", wall=(False, True, False))
    for box in (plan.input, plan.output):
        wanted = np.empty(box.global_shape, int)
        for rank in range(WORLD.size):
            wanted[box.of(rank).slices] = rank
        indices = np.moveaxis(np.indices(box.global_shape), 0, -1)
        assert (library.numpy(box.owner(library.array(indices))) == wanted).all()
    assert plan.input.owner([(-1, 0, 8), (0, -1, 0)]).tolist() == [min(LAST, 6), -1]
    assert plan.input.owner(np.empty((0, 3), int)).shape == (0,)


@pytest.mark.parametrize(
    ("n", "keywords"),
    [
        (SHAPE, {"kind": "r2c", "order": "transposed"}),
        ((6, 7), {"kind": "r2c", "tuple": 2}),
        ((8, 5), {"kind": "r2c", "axis": (None, "skip")}),
        ((360,), {"order": "transposed"}),
    ],
)
def test_weights(make, xp, n, keywords):
    plan = make(n, norm="ortho", like=xp.like, **keywords)
    whole = noise(plan.input.global_shape, plan.input.dtype)
    spectrum = xp.numpy(plan.forward(plan.input.array(whole[plan.input.slices])))
    energy = WORLD.allreduce((xp.numpy(plan.output.weights) * abs(spectrum) ** 2).sum())
    assert energy == pytest.approx((abs(whole) ** 2).sum(), rel=1e-14)


def test_the_last_kept_mode_has_a_conjugate():
    box = wefft.Problem(12, kind="r2c", modes=8).box("output")
    assert box.weights.tolist() == [1, 2, 2, 2, 2]
