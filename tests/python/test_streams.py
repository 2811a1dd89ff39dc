"""Device work is ordered with the caller's stream or queue, and the host does not wait for it."""

import os
import sys
from contextlib import nullcontext

import numpy as np
import pytest

import wefft
from checks import WORLD, all_raise, assert_close, from_rank
from libraries import (
    GPUS,
    LIBRARIES,
    ON_CUDA,
    ON_STAND_IN,
    CudaDLPack,
    CudaInterface,
    cl_array,
    cupy,
    torch,
)
from test_arrays import REAL, SHAPE, SPECTRUM, WHOLE
from wefft import _dlpack
from wefft._arrays.foreign import DeviceArray
from wefft._layout import Layout


def needs(name):
    return pytest.mark.skipif(name not in LIBRARIES, reason=f"needs {name}")


alone = pytest.mark.skipif(WORLD.size > 1, reason="an exchange waits for the device")
SPIN = 400_000_000  # cycles, or a good part of a second
DIRECT = GPUS == 1 and os.environ.get("WEFFT_ROUTE", "direct") == "direct"
ONLY_ENQUEUES = WORLD.size == 1 or DIRECT or os.environ.get("WEFFT_NCCL") == "1"


def hold_up_cupy():
    """The stand-in needs nothing: it runs a command only once something waits for that."""
    if not ON_STAND_IN:
        source = f"""extern "C" __global__ void spin()
            {{ for (long long start = clock64(); clock64() - start < {SPIN};) {{}} }}"""
        cupy.RawKernel(source, "spin")((1,), (1,), ())


@needs("cupy")
@pytest.mark.parametrize("wrap", [lambda array: array, CudaInterface], ids=["cupy", "interface"])
@pytest.mark.parametrize("ours_first", [False, True])
def test_cupys_current_stream(make, wrap, ours_first):
    """The stream that is waited for runs first on the stand-in, and must itself wait."""
    plan = make(SHAPE, **REAL)
    values = plan.input.array(WHOLE[plan.input.slices])
    for stream in (cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream(null=True)):
        u, u_hat, copy = plan.input.zeros(), plan.output.zeros(), plan.output.zeros()
        plan.forward(u, u_hat)  # so that nothing is loaded, which waits, in the part that counts
        u[...], u_hat[...] = plan.input.zeros(), copy
        cupy.cuda.get_current_stream().synchronize()
        with stream:
            hold_up_cupy()
            u[...] = values
            plan.forward(wrap(u), wrap(u_hat))
            copy[...] = u_hat
            if ONLY_ENQUEUES and (WORLD.size == 1 or not ON_STAND_IN):
                assert not (u.as_it_lies().any() if ON_STAND_IN else stream.done)
            if ours_first:
                plan.context.finish()
            assert_close(cupy.asnumpy(copy), SPECTRUM, plan.output)


class Unordered(CudaInterface):
    """It names no stream, though its work is on one that does not order with the legacy stream."""

    @property
    def __cuda_array_interface__(self):
        return {**super().__cuda_array_interface__, "stream": None}


class UnorderedWithDLPack(Unordered, CudaDLPack):
    """As JAX's arrays are."""


@needs("cupy")
@pytest.mark.parametrize("wrap", [Unordered, UnorderedWithDLPack])
def test_an_array_that_names_no_stream_is_waited_for(make, wrap):
    plan = make(SHAPE, **REAL)
    values, u = plan.input.array(WHOLE[plan.input.slices]), plan.input.zeros()
    u_hat = plan.forward(u)
    cupy.cuda.get_current_stream().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        hold_up_cupy()
        u[...] = values
        plan.forward(wrap(u), wrap(u_hat))
    assert_close(cupy.asnumpy(u_hat), SPECTRUM, plan.output)


@needs("torch-cuda")
def test_pytorchs_current_stream(make):
    plan = make(SHAPE, like=torch, **REAL)
    values = plan.input.array(WHOLE[plan.input.slices])
    for stream in (torch.cuda.Stream(), torch.cuda.default_stream()):
        u, u_hat, copy = plan.input.zeros(), plan.output.zeros(), plan.output.zeros()
        torch.cuda._sleep(1)
        copy.copy_(plan.forward(u, u_hat))
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            torch.cuda._sleep(SPIN)
            u.copy_(values)
            copy.copy_(plan.forward(u, u_hat))
            assert not (ONLY_ENQUEUES and stream.query())
            assert_close(copy.cpu().numpy(), SPECTRUM, plan.output)


def replay_between_calls(plan, u, u_hat, replay, to_numpy):
    values = plan.input.array(WHOLE[plan.input.slices])
    for factor in range(1, 20):
        u[...] = factor * values
        replay()
        again = plan.forward(values)
        assert_close(to_numpy(u_hat), factor * SPECTRUM, plan.output)
        assert_close(to_numpy(again), SPECTRUM, plan.output)


def refusal_if_it_waits():
    return nullcontext() if ONLY_ENQUEUES else all_raise(NotImplementedError, "way to rank")


@needs("torch-cuda")
def test_pytorchs_graph_captures_a_call(make):
    plan = make(SHAPE, like=torch, **REAL)
    u, graph = plan.input.zeros(), torch.cuda.CUDAGraph()
    with refusal_if_it_waits():
        with torch.cuda.graph(graph):
            u_hat = plan.forward(u)
        replay_between_calls(plan, u, u_hat, graph.replay, lambda array: array.cpu().numpy())


@needs("cupy")
@pytest.mark.skipif(ON_STAND_IN, reason="needs the real CuPy")
def test_cupys_graph_captures_a_call(make):
    plan = make(SHAPE, **REAL)
    with cupy.cuda.Stream(non_blocking=True) as stream, refusal_if_it_waits():
        u, u_hat = plan.input.zeros(), plan.output.zeros()
        stream.begin_capture()
        try:
            plan.forward(u, u_hat)
        finally:
            graph = stream.end_capture()
        replay_between_calls(plan, u, u_hat, graph.launch, cupy.asnumpy)


@pytest.mark.skipif(GPUS < 2, reason="needs two GPUs")
def test_another_gpu(make):
    plan = make(SHAPE, **REAL)
    with cupy.cuda.Device(1):
        there = plan.input.array(WHOLE[plan.input.slices], like=cupy)
    for wrap in (lambda array: array, CudaInterface):
        with all_raise(ValueError, from_rank(0) + "the array is on GPU 1 .* plan runs on GPU 0"):
            plan.forward(wrap(there if WORLD.rank == 0 else plan.input.zeros()))
    with wefft.Plan(SHAPE, like=there, **REAL) as plan:
        result = plan.forward(there)
        assert (result.data.device_id, cupy.cuda.Device().id) == (1, 0)
        with cupy.cuda.Device(1):
            assert_close(cupy.asnumpy(result), SPECTRUM, plan.output)


@pytest.mark.skipif(not ON_CUDA, reason="needs CUDA")
def test_a_library_without_from_dlpack_gets_a_device_array(make):
    class Bare:
        def __init__(self, array):
            self.__cuda_array_interface__ = CudaInterface(array).__cuda_array_interface__

    plan = make(SHAPE, norm="backward", **REAL)
    u = plan.input.array(WHOLE[plan.input.slices])
    u_hat = plan.forward(Bare(u))
    assert type(u_hat) is wefft.DeviceArray
    again = CudaInterface.from_dlpack(plan.backward(u_hat)).inner
    assert_close(cupy.asnumpy(again), WHOLE, plan.input, transforms=2)


@needs("pyopencl")
@alone
def test_other_queues_and_events(make, context):
    cl = cl_array.cl
    plan = make(SHAPE, like=context.queue, **REAL)
    writer, reader = (cl.CommandQueue(context.queue.context) for _ in range(2))
    values, u = plan.input.array(WHOLE), plan.input.zeros().with_queue(writer)
    u_hat = plan.output.zeros().with_queue(reader)
    gate = cl.UserEvent(writer.context)
    cl.enqueue_copy(writer, u.data, values.data, wait_for=[gate])
    plan.forward(u, u_hat)
    marker = cl.enqueue_marker(reader)
    reader.flush()
    early = [e.command_execution_status for e in (marker, u_hat.events[-1])]
    gate.set_status(cl.command_execution_status.COMPLETE)
    assert cl.command_execution_status.COMPLETE not in early
    assert_close(LIBRARIES["pyopencl"](context).numpy(u_hat), SPECTRUM, plan.output)


def test_dlpack_against_numpys():
    """No GPU is needed to hold both directions of the capsules against another implementation."""
    array = SPECTRUM.astype(np.complex64).transpose(1, 0, 2)[1:, ::2]
    expected = (array.ctypes.data, array.shape, tuple(s // 8 for s in array.strides), "c8")
    assert _dlpack.read(array.__dlpack__()) == (*expected, None)
    assert _dlpack.read(array.__dlpack__(max_version=(1, 0))) == (*expected, True)
    array.flags.writeable = False
    assert _dlpack.read(array.__dlpack__(max_version=(1, 0))) == (*expected, False)

    class OnHost(DeviceArray):
        def __dlpack_device__(self):
            return 1, 0

    ours = OnHost(array, 0, array.ctypes.data, Layout(array.shape, array.strides, array.dtype))
    before = sys.getrefcount(ours)
    theirs, unused = np.from_dlpack(ours), [ours.__dlpack__(max_version=v) for v in (None, (1, 0))]
    assert theirs.flags.writeable
    assert (theirs.ctypes.data, theirs.strides) == (array.ctypes.data, array.strides)
    assert np.array_equal(theirs, array)
    assert sys.getrefcount(ours) == before + 3
    del theirs, unused
    assert sys.getrefcount(ours) == before
