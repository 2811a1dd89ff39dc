"""Closing, dropping, communicators and threads."""

import copy
import gc
import multiprocessing
import os
import pickle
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
        gc.collect()
        wefft.Plan(SHAPE, **REAL).close()
        return len(os.listdir("/proc/self/fd")), len(_handles.own_roots())

    cycle()
    assert cycle() == cycle() == cycle()
    owners = [root.owner() for root in _handles.own_roots() if not root.is_private]
    assert [owner for owner in owners if isinstance(owner, wefft.Context)] == [context]


@pytest.mark.skipif(MPI.Query_thread() < MPI.THREAD_SERIALIZED, reason="needs threads in MPI")
@pytest.mark.parametrize("own_context", [False, True])
def test_plans_that_other_threads_have_dropped_are_freed(context, own_context):
    handles = []

    def drop_one():
        handles.append(wefft.Plan(SHAPE, context=context if own_context else None)._handle)

    for _ in range(3):
        thread = threading.Thread(target=drop_one)
        thread.start()
        thread.join()
    assert [handle.closed for handle in handles] == [True, True, False]
    wefft.Plan(SHAPE).close()
    assert handles[-1].closed


def test_copies_of_a_plan(context):
    plan = copy.copy(wefft.Plan(SHAPE, context=context, like=np, **REAL))
    wefft.Plan(SHAPE, context=context).close()
    with plan:
        assert_close(plan.forward(WHOLE[plan.input.slices]), SPECTRUM, plan.output)
        for duplicate in (copy.deepcopy, pickle.dumps):
            with pytest.raises(TypeError, match=r"wefft\.Plan .* cannot be pickled or deep-copied"):
                duplicate(plan)
        whole = copy.deepcopy(plan.input).gather(WHOLE[plan.input.slices])
        assert WORLD.rank > 0 or np.array_equal(whole, WHOLE)
        assert pickle.loads(pickle.dumps(plan.input)).slices == plan.input.slices


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda problem: pickle.loads(pickle.dumps(problem))]
)
def test_copies_of_a_problem(context, duplicate):
    def problem(n):
        mine = np.s_[: n * (WORLD.rank == 0), :]
        return wefft.Problem((n, n), "// " + "-" * n, "f", inputs=2, side="output", input_box=mine)

    copies = {n: duplicate(problem(n)) for n in (16, 32, 64)}
    for n, made in copies.items():
        assert made.describe() == problem(n).describe()
        assert context.memory(made) == context.memory(problem(n))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_gets_an_error(make):
    plan = make(SHAPE, like=np, **REAL)

    def child():
        for call in (lambda: plan.forward(plan.input.zeros()), lambda: wefft.Plan(4)):
            with pytest.raises(RuntimeError, match=r"forked .*spawn"):
                call()
        plan.close()

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(60)
    status = process.exitcode
    process.kill()
    assert status == 0
    assert_close(plan.forward(WHOLE[plan.input.slices]), SPECTRUM, plan.output)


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
    is_first = part.rank == 0
    part.Free()
    others = [WORLD.Dup() for _ in range(3)]  # one of which takes its handle

    def assert_gathers():
        whole = plan.input.gather(WHOLE[plan.input.slices])
        assert np.array_equal(whole, WHOLE) if is_first else whole is None

    with plan:
        assert_gathers()
        u_hat = plan.forward(WHOLE[plan.input.slices])
        assert np.allclose(u_hat, SPECTRUM[plan.output.slices], 0, 1e-13)
        with pytest.raises(ValueError, match="shape"):
            plan.forward(WHOLE[0])
    assert_gathers()
    for other in others:
        other.Free()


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
