"""Every rank runs every test. tests/interfaces/python_test.sh starts them."""

import sys

import pytest
from mpi4py import MPI

import wefft
from libraries import LIBRARIES, MAIN, ON_CUDA


@pytest.hookimpl(trylast=True)
def pytest_configure(config):
    if MPI.COMM_WORLD.rank > 0:
        config.pluginmanager.unregister(name="terminalreporter")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """The other ranks would wait for ever in their next collective call."""
    report = yield
    if report.failed and MPI.COMM_WORLD.size > 1:
        with item.config.pluginmanager.get_plugin("capturemanager").global_and_fixture_disabled():
            rank = MPI.COMM_WORLD.rank
            print(f"\n{item.nodeid} on rank {rank}:\n{report.longreprtext}", file=sys.stderr)
            sys.stderr.flush()
            MPI.COMM_WORLD.Abort(1)
    return report


@pytest.fixture(scope="session")
def context():
    with wefft.Context(like="cupy" if ON_CUDA else None) as made:
        yield made


@pytest.fixture
def make(context):
    """Makes plans in the session's context, and closes them after the test."""
    plans = []

    def make(*arguments, **keywords):
        sort = wefft.Plan if len(arguments) == 1 else wefft.Operator
        plans.append(sort(*arguments, context=context, **keywords))
        return plans[-1]

    yield make
    for plan in plans:
        plan.close()


@pytest.fixture(params=LIBRARIES)
def library(request, context):
    """Each sort of array that this machine has."""
    return LIBRARIES[request.param](context)


@pytest.fixture(params=MAIN)
def xp(request, context):
    """NumPy, or with a GPU CuPy and PyTorch."""
    return LIBRARIES[request.param](context)
