"""Whole arrays in .npy files, and from one rank."""

import contextlib
import os
import resource
import signal

import numpy as np
import pytest
from mpi4py import MPI

from checks import LAST, WORLD, all_raise, from_rank, noise
from wefft import _npy

SHAPE = (7, 6, 8)
PROBLEMS = [
    (SHAPE, {"kind": "r2c", "order": "transposed", "halo": 1, "batch": 2}),
    ((1, 5), {"dtype": "F", "tuple": 3, "output_format": "planar"}),
    ((360,), {"order": "transposed", "batch": (2, 3)}),
    ((36 * 5,), {"order": "cyclic"}),
    ((5, 4), {"kind": "transpose", "dtype": "i2"}),
]


@pytest.fixture
def path(tmp_path):
    yield WORLD.bcast(tmp_path) / "état at 12:00.npy"
    WORLD.Barrier()


@contextlib.contextmanager
def on_rank_0():
    WORLD.Barrier()
    yield WORLD.rank == 0
    WORLD.Barrier()


def write(path, array):
    with on_rank_0() as first:
        if first:
            np.save(path, array)


def whole_of(box):
    values = 100 * noise(box.global_shape, complex)
    return (values if box.dtype.kind == "c" else values.real).astype(box.dtype)


@pytest.mark.parametrize(("n", "keywords"), PROBLEMS)
def test_save_load_and_scatter(make, xp, path, n, keywords, monkeypatch):
    monkeypatch.setattr(_npy, "CHUNK_BYTES", 1000)
    plan = make(n, like=xp.like, **keywords)
    for box in (plan.input, plan.output):
        whole = whole_of(box)
        array = box.scatter(whole if WORLD.rank == LAST else None, LAST)
        assert (xp.numpy(array)[box.interior] == whole[box.slices]).all()
        assert WORLD.bcast(box.gather(array)).tobytes() == whole.tobytes()
        box.save(path, array)
        assert np.load(path).dtype == whole.dtype
        assert np.array_equal(np.load(path), whole)
        assert os.listdir(path.parent) == [path.name]
        other_order = whole.astype(whole.dtype.newbyteorder())
        for stored in (whole, other_order, np.asfortranarray(other_order)):
            write(path, stored)
            assert np.array_equal(xp.numpy(box.load(path)), xp.numpy(array))


def test_each_sort_of_array(make, library, path):
    box = make(SHAPE, halo=1, like=library.like).input
    box.save(path, box.array(whole_of(box)[box.slices]))
    assert np.array_equal(library.numpy(box.load(path))[box.interior], np.load(path)[box.slices])


def test_an_operators_fields(make, path):
    source = "void f(const wefft_access *at, const wefft_real *in, wefft_real *out) {}"
    op = make(SHAPE, source, "f", kind="r2c", order="transposed", inputs=3, outputs=2, batch=2)
    for box in (op.input, op.output):
        box.save(path, box.scatter(whole_of(box)))
        assert np.array_equal(np.load(path), whole_of(box))


def test_a_link_and_the_mode_stay(make, path):
    box, link = make(SHAPE).input, path.with_name("latest")
    with on_rank_0() as first:
        if first:
            path.touch(0o600)
            link.symlink_to(path.name)
    box.save(link, box.array(2))
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600
    assert (np.load(path) == 2).all()


def test_files_that_cannot_be_loaded(make, path):
    box = make(SHAPE).input
    with all_raise(FileNotFoundError, "cannot read .*00.npy: No such file"):
        box.load(path)
    for stored in (np.zeros(SHAPE), np.zeros((7, 6, 9), complex)):
        write(path, stored)
        with all_raise(ValueError, r"holds .*, but the plan has complex128 \(7, 6, 8\)"):
            box.load(path)
    write(path, np.zeros(SHAPE, complex))
    for size, words in ((5000, "cut short"), (40, "not a .npy file"), (0, "not a .npy file")):
        with on_rank_0() as first:
            if first:
                os.truncate(path, size)
        with all_raise(ValueError, words):
            box.load(path)
    if WORLD.size > 1:
        with all_raise(ValueError, "path differs between the ranks"):
            box.load(f"{path}{WORLD.rank}")


@contextlib.contextmanager
def room_for(size):
    """As on a full disk, a file cannot grow beyond this."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_a_failed_save_leaves_the_old_file(make, path, monkeypatch):
    box = make((64, 64, 32)).input
    box.save(path, box.array(1))
    array = box.zeros(like="numpy")
    with room_for(1 << 20), all_raise(OSError, "cannot write .*00.npy: File too large"):
        box.save(path, array)
    with all_raise(TypeError, from_rank(LAST) + "the array has the dtype float64"):
        box.save(path, array.real if WORLD.rank == LAST else array)
    with all_raise(FileNotFoundError, "cannot write"):
        box.save(path.parent / "none" / "a.npy", array)
    with all_raise(IsADirectoryError, "cannot write"):
        box.save(path.parent, array)

    class Faulty(MPI.File):
        def Write_all(self, *arguments):
            super().Write_all(*arguments)
            if WORLD.rank == LAST:
                raise MPI.Exception(MPI.ERR_NO_SPACE)

    monkeypatch.setattr(MPI, "File", Faulty)
    with all_raise(OSError, from_rank(LAST) + "cannot write .*00.npy: .*space"):
        box.save(path, array)
    WORLD.Barrier()
    assert os.listdir(path.parent) == [path.name]
    assert (np.load(path) == 1).all()


def test_scatter_needs_the_whole_array(make):
    with all_raise(ValueError, r"the whole array has the shape \(3,\)"):
        make(SHAPE).input.scatter(np.zeros(3))
