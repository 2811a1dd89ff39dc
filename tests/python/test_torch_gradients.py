"""Gradients through plans, halos and operators in PyTorch."""

import numpy as np
import pytest
from mpi4py import MPI

from checks import LAST, WORLD, all_raise, from_rank, noise
from gradients import OPERATORS, draw_fourier, draw_problem, transform
from libraries import LIBRARIES, ON_STAND_IN, torch
from wefft import _call

pytestmark = [
    pytest.mark.skipif(torch is None or ON_STAND_IN, reason="needs PyTorch and a real device"),
    pytest.mark.filterwarnings("ignore:.*torch.jit.script"),
]
DEVICE = "cuda" if "torch-cuda" in LIBRARIES else "cpu"
COUNT = 4 if DEVICE == "cuda" else 24
REAL = {"kind": "r2c", "order": "transposed", "norm": "ortho"}


def tensor(values):
    return torch.tensor(values, device=DEVICE)


def share(box, whole):
    return box.array(whole[box.slices], like=torch.device(DEVICE))


def dot(a, b):
    return WORLD.allreduce(float((a.detach().conj() * b.detach()).real.sum()))


def assert_near(got, wanted):
    assert np.allclose(
        got.detach().resolve_conj().cpu(), wanted.detach().cpu(), rtol=1e-11, atol=1e-11
    )


def everywhere(call, source, result):
    """The call as a function of whole arrays, which all ranks have. So all check the same."""

    class Sum(torch.autograd.Function):
        """Adds over the ranks, in the value or else in the gradient."""

        @staticmethod
        def forward(x, adds):
            return tensor(WORLD.allreduce(x.cpu().resolve_conj().numpy())) if adds else x.clone()

        @staticmethod
        def setup_context(ctx, inputs, output):
            ctx.adds = inputs[1]

        @staticmethod
        def backward(ctx, gradient):
            return Sum.apply(gradient, not ctx.adds), None

        @staticmethod
        def jvp(ctx, tangent, _):
            return Sum.apply(tangent, ctx.adds)

    def whole(x):
        local = source.zeros(like=x)
        local[source.interior] = Sum.apply(x, False)[source.slices]
        y = call(local)
        spread = y.new_zeros(result.global_shape)
        spread[result.slices] = y[result.interior]
        return Sum.apply(spread, True)

    return whole


def leaf(box, seed=1):
    return tensor(noise(box.global_shape, box.dtype, seed)).requires_grad_()


@pytest.mark.parametrize("seed", range(COUNT))
def test_the_adjoint_identity(make, seed):
    n, keywords = draw_problem(seed, in_place=seed % 4 == 3)
    plan = make(n, **keywords)
    for call, source, result in (
        (plan.forward, plan.input, plan.output),
        (plan.backward, plan.output, plan.input),
    ):
        x = tensor(noise(source.shape, source.dtype, WORLD.rank)).requires_grad_()
        y = tensor(noise(result.shape, result.dtype, WORLD.rank + 9))
        image = call(x.clone())
        (gradient,) = torch.autograd.grad(image, x, y)
        size = np.sqrt(dot(image, image) * dot(y, y))
        assert dot(image, y) == pytest.approx(dot(x, gradient), rel=0, abs=1e-14 * size)


@pytest.mark.parametrize("seed", range(COUNT))
def test_gradients_match_torch_fft(make, seed):
    n, keywords = draw_fourier(seed)
    plan = make(n, **keywords)
    for forward, source, result in (
        (True, plan.input, plan.output),
        (False, plan.output, plan.input),
    ):
        ours = everywhere(plan.forward if forward else plan.backward, source, result)
        x, weight = leaf(source), leaf(result, 2).detach()
        losses = [
            ((weight * y).real ** 3).sum()
            for y in (ours(x), transform(torch, x, n, keywords, forward))
        ]
        assert_near(*(torch.autograd.grad(loss, x)[0] for loss in losses))


def test_gradcheck(make):
    plan = make((3, 2, 4), halo=(1, 0, 1), wall=(True, False, False), modes=(3, 2, 3), **REAL)
    box = plan.input
    for call, source, result in (
        (plan.forward, box, plan.output),
        (plan.backward, plan.output, box),
        (lambda u: box.add_halo(box.fill_halo(u).roll(1, 0) ** 2), box, box),
    ):
        whole, x = everywhere(call, source, result), leaf(source)
        torch.manual_seed(1)
        assert torch.autograd.gradcheck(whole, x, check_forward_ad=True, fast_mode=DEVICE == "cuda")
        assert torch.autograd.gradgradcheck(whole, x, check_fwd_over_rev=True, fast_mode=True)


@pytest.mark.parametrize("name", OPERATORS)
def test_operators(make, name):
    n, source, keywords = OPERATORS[name]
    op = make(n, source, "f", vjp="f_vjp", **keywords)
    tables = [share(box, noise(box.global_shape, box.dtype)) for box in op.tables]
    whole = everywhere(lambda u: op(u, values=[3], tables=tables), op.input, op.output)
    torch.manual_seed(1)
    assert torch.autograd.gradcheck(whole, leaf(op.input), check_forward_ad=True, fast_mode=True)
    x = leaf(op.input)
    (gradient,) = torch.autograd.grad(whole(x).real.sum(), x, create_graph=True)
    with pytest.raises(NotImplementedError, match="no second derivative"):
        gradient.real.sum().backward()


def test_opcheck(make):
    plan = make((6, 6, 4), **REAL)
    n, source, keywords = OPERATORS["filter"]
    op = make(n, source, "f", vjp="f_vjp", **keywords)
    tables = [share(box, noise(box.global_shape, box.dtype)) for box in op.tables]
    u, v = (
        share(box, noise(box.global_shape, float)).requires_grad_()
        for box in (plan.input, op.input)
    )
    plan.forward(u)
    torch.library.opcheck(torch.ops.wefft.run, (u, None, [], [], plan._key, "forward"))
    torch.library.opcheck(torch.ops.wefft.run, (v, None, tables, [3.0], op._key, "forward"))


def test_compile(make):
    """On 4 ranks, the last is empty."""
    plan = make((6, 6, 4), halo=1, grid=(-1, 1), **REAL)
    n, source, keywords = OPERATORS["filter"]
    op = make(n, source, "f", vjp="f_vjp", **keywords)
    tables = [share(box, noise(box.global_shape, box.dtype)) for box in op.tables]

    def loss(u, v):
        smooth = plan.input.array(plan.input.fill_halo(u.sin())[2:, 1:-1, 1:-1])
        back = plan.backward(plan.forward(smooth) ** 2)
        return (back**2).sum() + (op(v, values=[3], tables=tables) ** 2).sum()

    arrays = [
        share(box, noise(box.global_shape, float)).requires_grad_()
        for box in (plan.input, op.input)
    ]
    compiled = torch.compile(loss, fullgraph=True)
    results = [(value := f(*arrays), *torch.autograd.grad(value, arrays)) for f in (compiled, loss)]
    for got, wanted in zip(*results, strict=True):
        assert_near(got, wanted)
    with torch.no_grad():
        assert_near(compiled(*arrays), results[1][0])


def test_inductor_keeps_the_order_of_independent_calls(make, monkeypatch):
    plans, order = [make((4, 4 + i), kind="r2c") for i in range(3)], []
    run = _call.Call.run
    monkeypatch.setattr(_call.Call, "run", lambda call, plan: order.append(plan) or run(call, plan))

    def loss(*arrays):
        spectra = [plan.forward(u) for plan, u in zip(plans, arrays, strict=True)]
        return sum((plans[i].backward(spectra[i]) ** 2).sum() for i in (1, 2, 0))

    arrays = [plan.input.array(1, like=torch.device(DEVICE)).requires_grad_() for plan in plans]
    for function in (loss, torch.compile(loss, fullgraph=True)):
        function(*arrays).backward()
    assert len(order) == 24
    assert order[:12] == order[12:]


def test_compiled_calls_keep_their_effects(make):
    source = """void f(const wefft_access *at, const wefft_real *in, wefft_real *out)
                { wefft_report_sum(at, 0, *in); }"""
    op = make((6, 6), source, "f", kind="r2c", sums=1)
    run = torch.compile(lambda u: (op(u), None)[1], fullgraph=True, backend="aot_eager")
    for value in (1, 2):
        run(op.input.array(value, like=torch.device(DEVICE)))
        assert op.results().sums[0] == pytest.approx(36 * value)

    load = "wefft_complex load(const wefft_access *at) { return wefft_load(at); }"
    box = make((6, 6), halo=1, callback_source=load, forward_load="load", input_value_bytes=8).input
    u = tensor(np.full(box.shape, 1.5))
    assert (torch.compile(box.fill_halo, backend="aot_eager")(u) == 1.5).all()


def test_reals_for_a_complex_plan(make):
    plan = make((6, 6), in_place=True, norm="ortho")
    u = tensor(noise(plan.input.shape, float, WORLD.rank)).requires_grad_()
    spectrum = plan.forward(u)
    (spectrum.abs() ** 2).sum().backward()
    assert_near(u.grad, 2 * u)
    assert plan.output.gather(spectrum) is None or WORLD.rank == 0
    with all_raise(ValueError, "out is not a tensor with the shape and the dtype"):
        plan.forward(spectrum, out=torch.zeros_like(u))


def test_an_operator_on_boxes_of_the_callers(make):
    n, source, keywords = OPERATORS["filter"]
    own = np.s_[:, :, WORLD.rank * 8 // WORLD.size : (WORLD.rank + 1) * 8 // WORLD.size]
    op = make(n, source, "f", vjp="f_vjp", input_box=own, **keywords)
    tables = [share(box, noise(box.global_shape, box.dtype)) for box in op.tables]
    whole = everywhere(lambda u: op(u, values=np.ones(1), tables=tables), op.input, op.output)
    torch.manual_seed(1)
    assert torch.autograd.gradcheck(whole, leaf(op.input), check_forward_ad=True, fast_mode=True)
    with all_raise(ValueError, r"tables\[0\] is a ndarray"):
        op(op.input.zeros(like=tables[0]).requires_grad_(), tables=[np.ones(op.tables[0].shape)])


def test_torch_func(make):
    plan = make((6, 6, 4), **REAL)
    stack = tensor(noise((3, *plan.input.shape), float, WORLD.rank))
    energy = torch.func.grad(lambda u: (plan.backward(plan.forward(u)) ** 2).sum())
    assert_near(torch.vmap(energy)(stack), 2 * stack)
    assert_near(torch.func.jvp(plan.forward, (stack[0],), (stack[1],))[1], plan.forward(stack[1]))


def test_out_and_other_strides(make):
    plan = make((6, 6, 4), **REAL)
    u = tensor(noise(plan.input.shape[::-1], float)).permute(2, 1, 0).requires_grad_()
    out = plan.output.empty(like=u)
    assert plan.forward(u, out) is out
    out.real.sum().backward()  # whose gradient has strides of 0
    whole = torch.zeros((6, 6, 4), dtype=torch.float64, requires_grad=True)
    torch.fft.rfftn(whole, norm="ortho").real.sum().backward()
    assert_near(u.grad, whole.grad[plan.input.slices])


def test_what_has_no_gradient(make):
    n, source, keywords = OPERATORS["product"]
    op = make(n, source, "f", **keywords)
    u = op.input.zeros(like=torch.device(DEVICE)).requires_grad_(WORLD.rank == LAST)
    with all_raise(ValueError, from_rank(LAST) + r'.*const wefft_real \*out_bar.*vjp="NAME"'):
        op(u)
    with all_raise(ValueError, "the source has no such function"):
        make(n, source, "f", vjp="misspelt", **keywords)
    load = "wefft_complex load(const wefft_access *at) { return wefft_load(at); }"
    plan = make((6, 6), callback_source=load, forward_load="load")
    with all_raise(ValueError, "a plan with callbacks has no adjoint"):
        plan.forward(plan.input.zeros(like=u).requires_grad_())
    plan = make((2 * WORLD.size, 6))
    with all_raise(ValueError, from_rank(LAST) + "the array has the shape"):
        plan.forward(plan.input.zeros(like=u)[WORLD.rank == LAST :].requires_grad_())


def captured(plan):
    u = share(plan.input, noise(plan.input.global_shape, float)).requires_grad_()

    def gradient():
        return torch.autograd.grad((plan.backward(plan.forward(u)) ** 2).sum(), u)[0]

    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        gradient()  # which makes the adjoint plan
    with torch.cuda.graph(graph, stream=stream):
        return graph, u, gradient()


if DEVICE == "cuda":

    def test_a_graph_holds_a_gradient(make):
        graph, u, gradient = captured(make((12, 6, 4), **REAL))
        for _ in range(3):
            u.data += 1
            graph.replay()
            assert WORLD.allreduce(torch.allclose(gradient, 2 * u, rtol=0, atol=1e-13), MPI.LAND)
