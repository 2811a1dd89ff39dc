"""wefft must not spoil the gradients that it takes no part in."""

import numpy as np
import pytest

import wefft
from checks import LAST, WORLD, all_raise, assert_close, from_rank
from libraries import LIBRARIES, torch
from test_arrays import REAL, SHAPE, SPECTRUM, WHOLE, back

pytestmark = pytest.mark.skipif(torch is None, reason="needs PyTorch")
MARK = """void mark(const wefft_access *at, const wefft_real *in, wefft_real *out,
                   const wefft_real *table)
{
    *out = at->values[0] * *table * *in;
    ((WEFFT_GLOBAL double *)at->buffers[0])[at->offset] = 2;
}"""


@pytest.fixture(params=[name for name in LIBRARIES if name.startswith("torch")] or [None])
def library(request, context):
    return LIBRARIES[request.param](context)


def saved(tensor):
    """A loss whose gradient needs the tensor's present values."""
    weight = torch.ones((), dtype=torch.float64, device=tensor.device, requires_grad=True)
    return (weight * tensor).abs().sum()


def assert_spoiled(loss):
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_lazy_and_tracked_tensors(make, library):
    plan = make(SHAPE, **REAL)
    modes = plan.output.array(SPECTRUM.astype(complex)[plan.output.slices], like=library.like)
    assert_close(library.numpy(plan.backward(modes.conj())), back(SPECTRUM.conj()), plan.input)
    u = library.array(WHOLE[plan.input.slices])
    with all_raise(ValueError, "lazily conjugated"):
        plan.forward(u, out=modes.conj())
    with all_raise(ValueError, "requires a gradient"):
        plan.forward(u, out=modes.clone().requires_grad_())
    u.requires_grad_()
    with torch.no_grad():
        assert_close(library.numpy(plan.forward(u)), SPECTRUM, plan.output)
    with torch.inference_mode():
        out = plan.output.empty(like=library.like)
        assert_close(library.numpy(plan.forward(u, out)), SPECTRUM, plan.output)
    assert wefft.Problem(4, dtype=torch.float32).box("input").dtype == np.complex64


@pytest.mark.parametrize("keywords", [{}, {"destroy_input": True}], ids=str)
def test_autograd_hears_of_what_is_written(make, library, keywords):
    plan = make((6, 6, 6), like=library.like, **REAL, **keywords)
    u, out = plan.input.array(1.0), plan.output.array(1.0)
    of_input, of_out = saved(u), saved(out)
    plan.forward(u, out)
    assert_spoiled(of_out)
    assert_spoiled(of_input) if keywords else of_input.backward()


def test_in_place_views_share_their_version(make, library):
    plan = make((6, 6, 6), like=library.like, in_place=True, **REAL)
    u = plan.input.array(1.0)
    of_input = saved(u)
    u_hat = plan.forward(u)
    assert_spoiled(of_input)
    of_spectrum = saved(u_hat)
    plan.forward(u)
    assert_spoiled(of_spectrum)
    of_spectrum = saved(u_hat)
    u *= 2
    assert_spoiled(of_spectrum)


def test_a_result_can_be_updated_with_a_gradient(make, library):
    plan = make((6, 6, 6), like=library.like)
    result = plan.forward(plan.input.array(1.0))
    weight = torch.ones((), dtype=torch.float64, device=result.device, requires_grad=True)
    result *= weight
    result.real.sum().backward()
    assert WORLD.allreduce(float(weight.grad)) == pytest.approx(216)


def test_buffers_count_as_written_and_tables_do_not(make, library):
    mark = make((6, 6), MARK, "mark", kind="r2c", like=library.like, tables="real")
    table, buffer = mark.tables[0].array(1.0), mark.table.array(1.0)
    of_table, of_buffer = saved(table), saved(buffer)
    mark(mark.input.zeros(), tables=[table], buffers=[buffer])
    assert_spoiled(of_buffer)
    of_table.backward()


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_tangents_and_tracked_values_are_refused(make, library):
    from torch.autograd import forward_ad

    mark = make((6, 6), MARK, "mark", kind="r2c", like=library.like, tables="real")
    u, table = mark.input.zeros(), mark.tables[0].zeros()
    good = {"array": u, "tables": [table], "buffers": [mark.table.zeros()]}
    two = torch.full((2,), 2.0, requires_grad=True)
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(torch.ones(()), torch.ones(()))
        for bad, cause in (
            ({"array": forward_ad.make_dual(u, u)}, "the tensor needs a gradient"),
            ({"tables": [table.clone().requires_grad_()]}, "the tensor requires a gradient"),
            ({"values": [dual]}, r"values\[0\] has a forward-mode tangent"),
            ({"values": two}, r"values\[0\] requires a gradient"),
            ({"values": [1, two.sum()]}, r"values\[1\] requires a gradient"),
        ):
            with all_raise(ValueError, from_rank(LAST) + cause):
                mark(**{**good, **(bad if WORLD.rank == LAST else {})})
    with pytest.raises(ValueError, match="forward_scale requires a gradient"):
        wefft.Problem(4, forward_scale=two[0])


def test_an_expanded_out_is_refused(make, library):
    plan = make((6, 6), like=library.like)
    u = plan.input.zeros()
    with all_raise(ValueError, "the elements of out overlap"):
        plan.forward(u, u[:1].clone().expand(u.shape))
