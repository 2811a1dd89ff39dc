"""What the tests share."""

import contextlib

import numpy as np
import pytest
from mpi4py import MPI

WORLD = MPI.COMM_WORLD
LAST = WORLD.size - 1

# The relative L2 errors that doc/guarantees.md allows for any one transform.
BOUNDS = {8: 2e-15, 4: 1e-6}


def noise(shape, dtype, seed=1):
    """The same on all ranks."""
    parts = np.random.default_rng(seed).uniform(-1, 1, (2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def wide(array):
    """In long double, for the references."""
    return array.astype(np.result_type(array, np.longdouble))


def assert_close(share, whole, box, transforms=1):
    """Collective. The ranks' arrays of NumPy are their boxes of `whole`."""
    assert whole.shape == box.global_shape
    assert share.shape == box.shape
    assert share.dtype == box.dtype
    error = WORLD.allreduce(float(np.sum(abs(share - whole[box.slices]) ** 2)))
    bound = transforms * BOUNDS[share.real.itemsize]
    assert np.sqrt(error) <= bound * np.sqrt(np.sum(abs(whole) ** 2))


def assert_transforms(xp, plan, there, back):
    """Collective. Both directions agree with these functions of whole arrays."""
    for run, source, result, reference in (
        (plan.forward, plan.input, plan.output, there),
        (plan.backward, plan.output, plan.input, back),
    ):
        whole = noise(source.global_shape, source.dtype)
        array = source.array(whole[source.slices], like=xp.like)
        assert_close(xp.numpy(run(array)), reference(wide(whole)), result)


@contextlib.contextmanager
def all_raise(sort, pattern):
    """Collective. All ranks get just that exception, with the same text."""
    with pytest.raises(sort, match=pattern) as caught:
        yield
    assert set(WORLD.allgather((caught.type, str(caught.value)))) == {(sort, str(caught.value))}


def from_rank(rank):
    """How the message of that rank's fault begins."""
    return f"^rank {rank}: " if WORLD.size > 1 else "^"
