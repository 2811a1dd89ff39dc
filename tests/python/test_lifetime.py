"""Closing, dropping, communicators and threads."""

import os
import sys
import threading

import numpy as np
import pytest
from mpi4py import MPI

import wefft
from checks import LAST, WORLD, all_raise, assert_close
from test_arrays import REAL, SHAPE, SPECTRUM, WHOLE
from wefft import _handles


def test_closing(context):
    with wefft.Plan(SHAPE, context=context, like=np, **REAL) as plan:
        u_hat = plan.forward(WHOLE[plan.input.slices])
    assert plan.closed
    assert not context.closed
    plan.close()
    assert_close(u_hat, SPECTRUM, plan.output)
    with all_raise(ValueError, "the plan is closed"):
        plan.backward(u_hat)


def test_a_context_takes_its_plans_with_it():
    with wefft.Context() as context:
        plan = wefft.Plan(SHAPE, context=context, **REAL)
        assert context.device_name in repr(plan)
    assert plan.closed
    with all_raise(ValueError, "the context is closed"):
        wefft.Plan(SHAPE, context=context)


def test_plans_share_a_context_until_the_last_is_closed():
    first, second = wefft.Plan(SHAPE, **REAL), wefft.Plan(SHAPE, comm=WORLD, **REAL)
    assert first.context is second.context
    first.close()
    assert_close(second.forward(WHOLE[second.input.slices]), SPECTRUM, second.output)
    second.close()
    assert second.context.closed


def test_a_plan_is_freed_once_all_ranks_have_dropped_it(make, context):
    plan = wefft.Plan(SHAPE, context=context, **REAL)
    handle = plan._handle
    if WORLD.rank == LAST:
        del plan
    make(SHAPE, **REAL)
    assert handle.closed == (WORLD.size == 1)
    plan = None
    make(SHAPE, **REAL)
    assert handle.closed


def test_nothing_is_left_behind(context):
    def cycle():
        with all_raise(ValueError, "modes"):
            wefft.Plan(SHAPE, modes=99)
        wefft.Plan(SHAPE, **REAL)
        wefft.Plan(SHAPE, **REAL).close()
        return len(os.listdir("/proc/self/fd")), _handles.open_contexts()

    descriptors, contexts = cycle()
    assert contexts == [context._handle]
    assert cycle() == (descriptors, contexts)


def test_an_exception_on_one_rank_leaves_a_block_at_once(context):
    """Or else its traceback would never be seen, nor `python -m mpi4py` end the job."""
    plan = wefft.Plan(SHAPE, context=context, **REAL)
    if WORLD.rank == 0:
        with pytest.raises(KeyError), plan:
            raise KeyError
    assert WORLD.bcast(plan.closed)
    plan.close()


def test_a_part_of_the_job():
    part = WORLD.Split(WORLD.rank % 2)
    plan = wefft.Plan(SHAPE, comm=part, **REAL)
    whole = plan.input.gather(WHOLE[plan.input.slices])
    assert np.array_equal(whole, WHOLE) if part.rank == 0 else whole is None
    part.Free()
    with plan:
        u_hat = plan.forward(WHOLE[plan.input.slices])
        assert np.allclose(u_hat, SPECTRUM[plan.output.slices], 0, 1e-13)
        with pytest.raises(ValueError, match="shape"):
            plan.forward(WHOLE[0])


def test_bad_communicators(context):
    with pytest.raises(ValueError, match="comm is COMM_NULL"):
        wefft.Plan(SHAPE, comm=MPI.COMM_NULL)
    with pytest.raises(TypeError, match="not a communicator"):
        wefft.Context("world")
    with all_raise(TypeError, "a context has its own communicator"):
        wefft.Plan(SHAPE, comm=WORLD, context=context)


def test_other_threads_run_during_a_call(make):
    """With so long an interval, a thread can only take the GIL when that is released."""
    plan = make((64, 64, 64), like=np)
    u, out, turns, stop = plan.input.zeros(), plan.output.empty(), [0], threading.Event()

    def count():
        while not stop.wait(1e-4):
            turns[0] += 1

    interval, thread = sys.getswitchinterval(), threading.Thread(target=count)
    sys.setswitchinterval(1000)
    try:
        thread.start()
        before = turns[0]
        for _ in range(20):
            plan.forward(u, out)
        after = turns[0]
    finally:
        stop.set()
        sys.setswitchinterval(interval)
    thread.join()
    assert after > before
