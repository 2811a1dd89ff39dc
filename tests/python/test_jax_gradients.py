"""Plans, halos and operators on JAX's global arrays."""

import functools
import re

import numpy as np
import pytest

from checks import WORLD, all_raise, noise
from gradients import GRID, OPERATORS, draw_fourier, draw_problem, transform
from libraries import ON_CUDA, ON_STAND_IN, jax

if jax is None or ON_STAND_IN:
    pytest.skip("needs JAX and a real device", allow_module_level=True)

import jax.numpy as jnp
from jax.sharding import AxisType, Mesh
from jax.test_util import check_grads

import wefft.jax

COUNT = 4 if ON_CUDA else 20
REAL = {"kind": "r2c", "order": "transposed", "norm": "ortho"}


def mesh_of(grid=None, explicit=False):
    """The devices are in the reverse of the ranks' order."""
    devices = np.array(jax.devices()[::-1]).reshape(grid or -1)
    sort = AxisType.Explicit if explicit else AxisType.Auto
    return Mesh(devices, ("x", "y")[: devices.ndim], axis_types=(sort,) * devices.ndim)


@pytest.fixture
def make():
    plans = []

    def make(*arguments, grid=None, explicit=False, in_place=False, **keywords):
        sort = wefft.jax.Plan if len(arguments) == 1 else wefft.jax.Operator
        plans.append(sort(*arguments, mesh=mesh_of(grid, explicit), **keywords))
        return plans[-1]

    yield make
    for plan in plans:
        plan.close()


def whole_of(box, array):
    return WORLD.bcast(box.gather(array))


def random(box, seed=1):
    return box.array(noise(box.global_shape, box.dtype, seed))


def everywhere(box, seed):
    """With values in the padding and the ghost cells too."""
    values = noise(box.shape, box.dtype, seed)
    return jax.make_array_from_callback(box.shape, box.sharding, lambda index: values[index])


def assert_near(got, wanted):
    assert np.allclose(got, wanted, rtol=1e-11, atol=1e-11)


def assert_adjoint(call, source, result):
    """Padding that was read, or that was not cleared, would spoil the identity."""

    @jax.jit
    def products(x, y):
        image, pull = jax.vjp(call, x)
        size = jnp.sqrt((abs(image) ** 2).sum() * (abs(y) ** 2).sum())
        return (image * y).real.sum(), (x * pull(y)[0]).real.sum(), size

    left, right, size = map(float, products(everywhere(source, 1), everywhere(result, 2)))
    assert abs(left - right) <= 1e-14 * size


@pytest.mark.parametrize("seed", range(COUNT))
def test_results_and_the_adjoint_identity(make, seed):
    n, keywords = draw_problem(seed)
    plan = make(n, explicit=seed % 2, **keywords)
    with wefft.Plan(n, **keywords) as plain:
        whole = noise(plan.input.global_shape, plan.input.dtype)
        wanted = plain.output.gather(plain.forward(plain.input.scatter(whole)))
    assert_near(whole_of(plan.output, plan.forward(plan.input.array(whole))), WORLD.bcast(wanted))
    assert_adjoint(plan.forward, plan.input, plan.output)
    assert_adjoint(plan.backward, plan.output, plan.input)
    assert_adjoint(plan.input.fill_halo, plan.input, plan.input)


@pytest.mark.parametrize("seed", range(COUNT))
def test_gradients_match_jnp_fft(make, seed):
    n, keywords = draw_fourier(seed)
    plan = make(n, explicit=seed % 2, **keywords)
    for forward, source, result in (
        (True, plan.input, plan.output),
        (False, plan.output, plan.input),
    ):
        ours = plan.forward if forward else plan.backward
        theirs = functools.partial(transform, jnp, n=n, keywords=keywords, forward=forward)
        x, weight = (noise(box.global_shape, box.dtype) for box in (source, result))

        def gradient(call, x, weight):
            return jax.jit(jax.grad(lambda x, w: ((w * call(x)).real ** 3).sum()))(x, weight)

        got = gradient(ours, source.array(x), result.array(weight))
        assert_near(whole_of(source, got), gradient(theirs, x, weight))


def of_numbers(call, source, result, *constants):
    """check_grads needs arrays that each rank has whole."""
    everyone = jax.NamedSharding(source.sharding.mesh, jax.P())

    @jax.jit
    def compiled(x, *constants):
        y = call(jax.lax.with_sharding_constraint(x, everyone), *constants)
        return jax.lax.with_sharding_constraint(jnp.sin(y), everyone)

    return lambda x: compiled(x, *constants), (noise(source.shape, source.dtype) / 4,)


def test_check_grads(make):
    plan = make((5, 4, 6), halo=1, wall=(True, False, False), modes=(4, 4, 5), grid=GRID, **REAL)

    def step(u):
        return plan.input.add_halo(plan.backward(plan.forward(plan.input.fill_halo(u) ** 2) ** 2))

    check_grads(*of_numbers(step, plan.input, plan.input), order=2, eps=1e-6)


@pytest.mark.parametrize("name", OPERATORS)
def test_operators(make, name):
    n, source, keywords = OPERATORS[name]
    op = make(n, source, "f", vjp="f_vjp", **keywords)
    tables = [random(box) for box in op.tables]
    with wefft.Operator(n, source, "f", **keywords) as plain:
        given = [box.array(noise(box.global_shape, box.dtype)[box.slices]) for box in plain.tables]
        whole = noise(op.input.global_shape, op.input.dtype)
        wanted = plain.output.gather(plain(plain.input.scatter(whole), values=3, tables=given))
    got = op(op.input.array(whole), values=3, tables=tables)
    assert_near(whole_of(op.output, got), WORLD.bcast(wanted))

    def call(u, *tables):
        return op(op.input.fill_halo(u), values=3, tables=tables)

    check_grads(*of_numbers(call, op.input, op.output, *tables), order=1, eps=1e-6)
    with pytest.raises(NotImplementedError, match="no second derivative"):
        jax.jvp(jax.grad(lambda u: call(u, *tables).real.sum()), (got := random(op.input),), (got,))


@pytest.mark.parametrize("explicit", [False, True])
def test_vmap_scan_and_checkpoint(make, explicit):
    plan = make((7, 5, 6), grid=GRID, explicit=explicit, **REAL)
    k2 = sum(k**2 for k in plan.output.wavenumbers)
    whole_k2 = sum(k**2 for k in wefft.Problem((7, 5, 6), kind="r2c").box("output").wavenumbers)

    def loss(u, forward, backward, k2):
        step = jax.checkpoint(lambda u, _: (jnp.sin(backward(forward(u) / (1 + k2))), None))
        return (jax.lax.scan(step, u, length=3)[0] ** 2).sum()

    def gradients(stack, *rest):
        return jax.jit(jax.vmap(jax.grad(lambda u: loss(u, *rest)), in_axes=1))(stack)

    stack = noise((7, 2, 5, 6), float)
    ours = jnp.stack([plan.input.array(stack[:, i]) for i in range(2)], 1)
    got = gradients(ours, plan.forward, plan.backward, k2)
    fft = [functools.partial(f, s=(7, 5, 6), norm="ortho") for f in (jnp.fft.rfftn, jnp.fft.irfftn)]
    for i, wanted in enumerate(gradients(stack, *fft, whole_k2)):
        assert_near(whole_of(plan.input, got[i]), wanted)


def test_calls_beside_slices(make):
    """XLA would like to fuse each of these with its slices."""
    plan = make((6, 4), **REAL)
    stack = jnp.stack([random(plan.input, seed) for seed in range(3)])

    def trip(u):
        return plan.backward(plan.forward(u))

    def update(stack):
        return jax.lax.fori_loop(0, 3, lambda i, stack: stack.at[i].set(trip(stack[i])), stack)

    for call in (update, functools.partial(jax.lax.map, trip)):
        assert float(abs(jax.jit(call)(stack) - stack).max()) < 1e-14
    assert float(abs(jax.jit(lambda stack: trip(stack[1]))(stack) - stack[1]).max()) < 1e-14


def test_a_table_and_a_point_that_are_not_mapped(make):
    n, source, keywords = OPERATORS["filter"]
    op = make(n, source, "f", vjp="f_vjp", **keywords)
    u, gain, y = random(op.input), random(op.tables[0]), random(op.output)

    @jax.jit
    def pulled(u, gain, y):
        pull = jax.vjp(lambda u: op(u, tables=[gain]), u)[1]
        return jax.vmap(pull)(jnp.stack([y, 3 * y]))[0], pull(y)[0]

    both, one = pulled(u, gain, y)
    assert_near(whole_of(op.input, both[1]), 3 * whole_of(op.input, one))


def test_the_program_of_a_gradient(make):
    """It gathers nothing, and runs only the transforms that it needs."""
    plan = make((8, 8, 6), grid=GRID, **REAL)
    gradient = jax.jit(jax.grad(lambda u: plan.backward(plan.forward(u) ** 2).sum()))
    program = gradient.lower(plan.input.zeros()).compile().as_text()
    assert not re.search("all-gather|all-to-all|collective-permute", program)
    assert program.count('custom_call_target="xla_buffer_python') == 3


def test_independent_calls_keep_one_order(make):
    """XLA could start each as soon as its operand is ready, which is later on some ranks."""
    plans = [make((8 + i, 8, 6), **REAL) for i in range(4)]
    arrays = [random(plan.input) for plan in plans]

    def delayed(u, i):
        def spin(u):
            turns = 20000 * ((jax.lax.axis_index("x") + i) % 3)
            return jax.lax.fori_loop(0, turns // (100 if ON_CUDA else 1), lambda _, u: -u[::-1], u)

        return jax.shard_map(spin, mesh=plans[0].mesh, in_specs=jax.P("x"), out_specs=jax.P("x"))(u)

    @jax.jit
    def errors(arrays):
        pairs = enumerate(zip(plans, arrays, strict=True))
        return [abs(p.backward(p.forward(delayed(u, i))) - u).max() for i, (p, u) in pairs]

    assert np.max([errors(arrays) for _ in range(10)]) < 1e-14


@pytest.mark.parametrize(
    ("n", "keywords"),
    [
        ((7, 5, 6), {**REAL, "halo": 1}),
        ((360,), {"order": "transposed", "norm": "ortho"}),
        ((144,), {"order": "cyclic", "norm": "ortho"}),
    ],
)
def test_boxes(make, tmp_path, n, keywords):
    plan, path = make(n, **keywords), WORLD.bcast(tmp_path) / "a.npy"
    u = plan.input.fill_halo(random(plan.input))
    energies = []
    for box, array in ((plan.input, u), (plan.output, plan.forward(u))):
        energies.append(float((box.weights * abs(array) ** 2).sum()))
        for index, wanted in zip(box.indices, np.indices(box.global_shape), strict=True):
            assert (whole_of(box, box.zeros(int) + index) == wanted).all()
        box.save(path, array)
        assert (np.load(path) == whole_of(box, array)).all()
        assert (np.load(path) == whole_of(box, box.load(path))).all()
    assert energies[0] == pytest.approx(energies[1], rel=1e-14)


def test_a_stencil_with_a_wall(make):
    plan = make((11, 4), kind="r2c", halo=1, wall=(True, False), explicit=True)
    box, whole = plan.input, noise((11, 4), float)
    rows, spec = box.indices[0], box.sharding.spec

    @jax.shard_map(mesh=plan.mesh, in_specs=spec, out_specs=spec)
    def difference(u):
        return jnp.roll(u, -1, 0) - jnp.roll(u, 1, 0)

    u = jnp.where(rows == 11, 5, box.fill_halo(box.array(whole)))
    padded = np.pad(whole, [(1, 1), (0, 0)], constant_values=(0, 5))
    assert_near(whole_of(box, jax.jit(difference)(u)), padded[2:] - padded[:-2])


def test_bad_input(make):
    with all_raise(TypeError, "which is not a jax.sharding.Mesh"):
        wefft.jax.Plan((4, 4), mesh=jax.devices())
    if WORLD.size > 1:
        with all_raise(ValueError, f"the mesh has 1 devices, but there are {WORLD.size} ranks"):
            wefft.jax.Plan((4, 4), mesh=Mesh(jax.local_devices(), "x"))
    with all_raise(ValueError, "a mesh of two axes needs a problem of three"):
        make((4, 4), grid=(-1, 1))
    with all_raise(TypeError, "no keyword 'low_memory'"):
        make((4, 4), low_memory=True)
    with jax.enable_x64(False):
        assert make((4, 4)).input.dtype == np.complex64
        with all_raise(ValueError, "jax_enable_x64"):
            make((4, 4), dtype=float)
    plan = make((4, 4), kind="r2c")
    with all_raise(ValueError, r"the array has the shape \(3, 3\)"):
        plan.forward(np.zeros((3, 3)))
    with all_raise(TypeError, "has the dtype float32"):
        plan.forward(plan.input.zeros("f"))
    n, source, keywords = OPERATORS["filter"]
    op = make(n, source, "f", **keywords)
    u, gain = op.input.zeros(), op.tables[0].zeros()
    with all_raise(ValueError, r'const wefft_real \*.*vjp="NAME"'):
        jax.grad(lambda u: op(u, tables=[gain]).sum())(u)
    with all_raise(NotImplementedError, "a table has no derivative"):
        jax.grad(lambda gain: op(u, tables=[gain]).sum())(gain)
    with all_raise(ValueError, "values must be known"):
        jax.jit(lambda x, u, gain: op(u, values=[x], tables=[gain]))(1.0, u, gain)
