"""JAX's arrays, and any others that cannot prove that they may be written."""

import numpy as np
import pytest

import wefft
from checks import LAST, WORLD, all_raise, assert_close, from_rank, noise, wide
from libraries import ON_CUDA, CudaDLPack, HostDLPack, Wrapper, cupy, jax

SHAPE = (4, 6)
WHOLE = noise(SHAPE, complex)
SPECTRUM = np.fft.fftn(wide(WHOLE))
JAX_DEVICES = (
    sorted({jax.local_devices(backend=b)[0] for b in ("cpu", None)}, key=str) if jax else []
)
SCALE = """void scale(const wefft_access *at, const wefft_complex *in, wefft_complex *out)
{
    *out = at->values[0] * *in;
    ((WEFFT_GLOBAL double *)at->buffers[0])[0] = 2;
}"""


def unversioned(base, inner):
    class Unversioned(base):
        def __dlpack__(self, stream=None):
            return super().__dlpack__(stream=stream)

    return lambda values: Unversioned(inner(np.array(values)))


def read(array):
    inner = array.inner if isinstance(array, Wrapper) else array
    return cupy.asnumpy(inner) if ON_CUDA and isinstance(inner, cupy.ndarray) else np.asarray(inner)


MAKERS = {"unversioned-host": unversioned(HostDLPack, np.array)}
if ON_CUDA:
    MAKERS["unversioned-cuda"] = unversioned(CudaDLPack, cupy.asarray)
for device in JAX_DEVICES:
    MAKERS[f"jax-{device.platform}"] = lambda values, on=device: jax.device_put(values.copy(), on)
each_maker = pytest.mark.parametrize("put", MAKERS.values(), ids=MAKERS)
each_device = pytest.mark.parametrize("device", JAX_DEVICES, ids=str)


@each_maker
@pytest.mark.parametrize("keywords", [{}, {"in_place": True}, {"destroy_input": True}], ids=str)
def test_the_input_is_never_written(make, put, keywords):
    plan = make(SHAPE, **keywords)
    u = put(WHOLE[plan.input.slices])
    result = plan.forward(u)
    assert_close(read(result), SPECTRUM, plan.output)
    again = plan.backward(result)
    assert_close(read(again), 24 * WHOLE, plan.input, transforms=2)
    assert_close(read(result), SPECTRUM, plan.output)
    assert np.array_equal(read(u), WHOLE[plan.input.slices])


@each_maker
@pytest.mark.parametrize("in_place", [False, True])
def test_it_cannot_be_out(make, put, in_place):
    plan = make(SHAPE, in_place=in_place)
    u = put(WHOLE[plan.input.slices])
    with all_raise(ValueError, from_rank(0) + "out is read-only"):
        plan.forward(u, u if in_place else put(WHOLE[plan.input.slices]))


@each_maker
def test_a_buffer_is_never_written(make, put):
    scale = make(SHAPE, SCALE, "scale", side="output", norm="backward")
    buffer = put(np.ones(16))
    result = scale(put(WHOLE[scale.input.slices]), values=[3], buffers=[buffer])
    assert_close(read(result), 3 * WHOLE, scale.output, transforms=2)
    assert (read(buffer) == 1).all()


@each_device
def test_an_array_that_is_still_being_computed(make, device):
    n = 256 if device.platform == "cpu" else 2048
    slow = jax.jit(lambda x: jax.lax.fori_loop(0, 100, lambda _, y: jax.numpy.sin(y @ x) + 1, x))
    plan = make((WORLD.size * n, n), dtype="f", kind="r2r", r2r="dht")
    for seed in range(3):
        x = slow(jax.device_put(noise((n, n), "f", seed), device).block_until_ready())
        early = np.asarray(plan.forward(x))
        assert np.array_equal(early, np.asarray(plan.forward(x.block_until_ready())))


@each_device
def test_padded_rows(make, device):
    """JAX has no such arrays. Of 3 rows, a rank of several may hold none, or one with no gap."""
    plan = make((3, 8), kind="r2c", in_place=True, norm="backward")
    u = noise((3, 8), float)
    modes = jax.device_put(np.fft.rfftn(u)[plan.output.slices], device)
    if device.platform == "cpu" or WORLD.size >= 3:
        assert_close(np.asarray(plan.backward(modes)), u, plan.input, transforms=2)
        return
    with all_raise(NotImplementedError, from_rank(0) + "the arrays' library cannot make one"):
        plan.backward(modes)
    with all_raise(NotImplementedError, from_rank(0) + "the arrays' library cannot make one"):
        make((3, 8), kind="r2c", in_place=True, like=modes)


def test_a_result_that_one_rank_cannot_make(make):
    class Picky(HostDLPack):
        @classmethod
        def from_dlpack(cls, array):
            if WORLD.rank == LAST:
                raise BufferError("not today")
            return cls(array)

    plan = make(SHAPE)
    with all_raise(NotImplementedError, from_rank(LAST) + "the arrays' library cannot .*not today"):
        plan.forward(Picky(WHOLE[plan.input.slices]))
    with all_raise(NotImplementedError, from_rank(LAST) + "the arrays' library cannot"):
        wefft.Plan(SHAPE, like=Picky(WHOLE))


@pytest.mark.skipif(jax is None, reason="needs JAX")
def test_what_jax_traces_is_refused(make):
    scale = make(SHAPE, SCALE, "scale", side="output")
    u, buffers = WHOLE[scale.input.slices], [np.ones(1)]
    with all_raise(ValueError, r"values\[0\] is being traced by JAX"):
        jax.grad(lambda x: x + scale(u, values=[x], buffers=buffers).real.sum())(1.0)
    with all_raise(ValueError, "the array is being traced by JAX"):
        jax.jit(lambda x: scale(x, buffers=buffers))(u)
