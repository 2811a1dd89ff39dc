"""Keywords, planning on paper, and wisdom."""

import re
from pathlib import Path

import numpy as np
import pytest

import wefft
from checks import LAST, WORLD, all_raise, from_rank, noise
from wefft import _keywords, _structs

# Arguments, and fields that are not the caller's.
ELSEWHERE = {"n", "ndim", "source", "function", "bytes", "offset", "unused", "spare"}


@pytest.mark.parametrize(
    ("structs", "keywords", "extra"),
    [
        (["wefft_problem"], _keywords.ProblemKeywords, {"dtype", "norm"}),
        (
            ["wefft_problem", "wefft_pointwise"],
            _keywords.OperatorKeywords,
            {"dtype", "norm", "vjp"},
        ),
        (["wefft_machine"], _keywords.MachineKeywords, set()),
        (["wefft_box"], _keywords.OwnBox, set()),
    ],
)
def test_every_field_has_a_keyword(structs, keywords, extra):
    fields = {name for struct in structs for name in _structs.FIELDS[struct]}
    assert set(keywords.__annotations__) == fields - ELSEWHERE | extra


@pytest.mark.parametrize("struct", _structs.FIELDS)
def test_no_field_was_missed_in_the_header(struct):
    """Between the fields that were read, there is only what alignment asks for."""
    end = 0
    for field in _structs.FIELDS[struct].values():
        assert field.offset == end + -end % field.dtype.alignment
        end = field.offset + field.dtype.itemsize * max(1, field.length)
    assert _structs.SIZES[struct] == end + -end % 8


def test_ordinary_variants_of_values():
    plain = wefft.Problem((8, 6), kind="r2c", precision="single", modes=(4, 4), in_place=True)
    for n, keywords in (
        ([8, 6], {"dtype": "float32", "modes": 4, "in_place": 1}),
        (np.array([8, 6]), {"dtype": np.complex64, "modes": np.int16(4), "in_place": np.True_}),
        (range(8, 5, -2), {"dtype": np.dtype("f4"), "modes": np.array([4, 4]), "in_place": True}),
    ):
        assert wefft.Problem(n, kind="R2C", grid=None, **keywords).describe() == plain.describe()


@pytest.mark.parametrize(
    ("variant", "plain"),
    [
        ({"modes": 5, "axis": ("skip", None, None)}, {"modes": (8, 5, 5)}),
        ({"points": 5, "axis": (None, "skip", None)}, {"points": (5, 8, 5)}),
        ({"workspace_limit": 1e9}, {"workspace_limit": 10**9}),
        ({"grid": (-1,)}, {"grid": (16, 1)}),
        ({"grid": (2, -1)}, {"grid": (2, 8)}),
        ({"grid": (-1, 2, 1)}, {"grid": (8, 2)}),
        ({"grid": (-1, -1)}, {"grid": None}),
    ],
    ids=str,
)
def test_ordinary_variants_of_keywords(variant, plain):
    described = [
        wefft.Problem((8, 8, 8), **k).describe(ranks=16) for k in (variant, variant | plain)
    ]
    assert described[0] == described[1]


@pytest.mark.parametrize("keywords", [{"batch": 2}, {"batch": (2, 3), "tuple": 2}], ids=str)
def test_the_slices_of_a_batch_serve_as_a_box(make, keywords):
    columns = make((6, 8), order="transposed", **keywords).output
    assert make((6, 8), input_box=columns.slices, **keywords).input.slices == columns.slices
    with all_raise(TypeError, "it must be 2 slices"):
        make((6, 8), input_box=(slice(1), *columns.slices), **keywords)


@pytest.mark.parametrize("dtype", [bool, "i1", "u2", "f2", "i4", "i8", "f4", "f8", "c16"])
@pytest.mark.parametrize("members", [None, 3])
def test_a_reshape_moves_values_of_any_type(make, xp, dtype, members):
    """The recipe for mpi4py-fft's `redistribute`, and a transpose."""
    shape, kind = (7, 5), "r2r" if np.dtype(dtype).char in "fd" else "c2c"
    columns = wefft.Problem(shape, order="transposed").box("output", WORLD.size, WORLD.rank)
    for keywords in (
        {"kind": kind, "axis": "skip", "output_box": columns.slices},
        {"kind": "transpose"},
    ):
        plan = make(shape, dtype=dtype, tuple=members, batch=2, like=xp.like, **keywords)
        whole = (50 * abs(noise(plan.input.global_shape, complex)) // 20).astype(dtype)
        result = plan.forward(plan.input.array(whole[plan.input.slices]))
        assert xp.numpy(result).dtype == dtype
        assert np.array_equal(xp.numpy(result), whole[plan.output.slices])
        assert np.array_equal(xp.numpy(plan.backward(result)), whole[plan.input.slices])


def test_the_memory_of_a_problem_that_does_not_fit(context):
    problem = wefft.Problem((3 << 12, 1 << 14, 1 << 12))
    assert context.memory(problem).input_bytes == (3 << 42) // WORLD.size


@pytest.mark.parametrize(
    ("keywords", "sort", "cause"),
    [
        ({"n": (8, 6.0)}, TypeError, r"n\[1\] is 6.0, which is not an integer"),
        ({"n": (8, 1 << 63)}, ValueError, r"n\[1\] is \d+, which is out of range"),
        ({"n": (2,) * 9}, ValueError, "n has 9 entries, but there is room for 8"),
        ({"n": ()}, ValueError, "ndim is 0"),
        ({"n": (8, -1), "norm": "ortho"}, ValueError, r"n\[1\] is -1"),
        ({"kind": "c2r"}, ValueError, "kind is 'c2r'; it must be one of 'c2c', 'r2c'"),
        ({"mode": 4}, TypeError, "a plan takes no keyword 'mode'; did you mean 'modes'"),
        ({"inputs": 2}, TypeError, "a plan takes no keyword 'inputs'"),
        ({"modes": [4]}, ValueError, "modes has 1 entries, but there are 2 axes"),
        ({"modes": 7}, ValueError, r"modes\[1\] is 7"),
        ({"modes": 0}, ValueError, r"modes is \[0, 0\]; it cannot be 0"),
        ({"points": (None, 0)}, ValueError, r"points is \[None, 0\]; it cannot be 0"),
        ({"workspace_limit": 0.5}, TypeError, "workspace_limit is 0.5"),
        ({"batch": 0}, ValueError, "batch is 0; it cannot be 0"),
        ({"batch": (2, None)}, ValueError, "batch is None; it cannot be None"),
        ({"forward_scale": 0.0}, ValueError, "forward_scale is 0.0; it cannot be 0"),
        ({"in_place": "no"}, TypeError, "in_place is 'no', which is neither True nor False"),
        ({"dtype": int}, TypeError, "dtype is int64; it must be float32"),
        ({"dtype": "real"}, TypeError, "dtype is 'real', which NumPy does not know"),
        ({"dtype": "f4", "precision": "double"}, ValueError, "dtype is float32, but precision"),
        ({"norm": "none"}, ValueError, "norm is 'none'; it must be one of 'backward'"),
        ({"r2r": "dct2"}, ValueError, r"r2r\[0\] is set, but kind is not"),
        ({"order": "cyclic"}, NotImplementedError, "cyclic order is for 1D"),
        ({"input_box": (0, 4)}, TypeError, r"input_box is \(0, 4\); it must be 2 slices"),
        ({"input_box": {"start": [0], "count": [8, 6]}}, ValueError, "input_box has 2 counts"),
        ({"callback_source": "\0"}, ValueError, "callback_source holds a null character"),
        ({"like": "jax"}, ValueError, "like is 'jax'"),
    ],
)
def test_a_bad_keyword_on_one_rank(make, keywords, sort, cause):
    keywords = dict(keywords) if WORLD.rank == LAST else {}
    with all_raise(sort, from_rank(LAST) + cause):
        make(keywords.pop("n", (8, 6)), **keywords)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"twiddle": True}, "twiddle is set, but kind is not 'transpose'"),
        ({"kind": "r2r", "axis": "fourier"}, "axis[0] is 'fourier', but the output of 'r2r'"),
    ],
)
def test_errors_of_the_library_use_the_words_of_python(keywords, message):
    with pytest.raises((ValueError, NotImplementedError), match=re.escape(message)):
        wefft.Problem((4, 6), **keywords).describe()


@pytest.mark.skipif(WORLD.size == 1, reason="needs several ranks")
def test_problems_that_differ(make):
    with all_raise(ValueError, "precision"):
        make((8, 6), dtype="f4" if WORLD.rank == LAST else "f8")


def test_bad_arguments_of_a_box(make):
    box = make((8, 6), like=np).input
    with pytest.raises(ValueError, match=r"values has the shape \(5,\), but the box has"):
        box.array(np.zeros(5))
    with pytest.raises(TypeError, match="complex128, which does not fit float64"):
        box.array(1j, float)
    with pytest.raises(TypeError, match="dtype is object, which is no plain value"):
        box.empty(object)
    with all_raise(ValueError, from_rank(LAST) + r"the array has the shape \(1,\)"):
        box.gather(np.zeros(1) if WORLD.rank == LAST else box.zeros())
    with all_raise(ValueError, "root is -1"):
        box.gather(box.zeros(), root=-1)
    if WORLD.size > 1:
        with all_raise(ValueError, "root differs"):
            box.gather(box.zeros(), root=WORLD.rank)


def test_paper_agrees_with_a_plan(make, context):
    keywords = {"kind": "r2c", "order": "transposed", "modes": (7, 9, 9), "batch": 2}
    problem, plan = wefft.Problem((10, 12, 14), **keywords), make((10, 12, 14), **keywords)
    for side in ("input", "output"):
        paper, real = problem.box(side, WORLD.size, WORLD.rank), getattr(plan, side)
        assert (paper.slices, paper.strides, paper.nbytes) == (
            real.slices,
            real.strides,
            real.nbytes,
        )
    memory = context.memory(problem)
    assert memory[:3] == (plan.input.nbytes, plan.output.nbytes, plan.workspace_bytes)
    assert 0 < memory.table_bytes < 1 << 20
    assert plan.grid == (WORLD.size, 1)
    assert plan.steps() != plan.steps("backward")


def test_paper_for_a_large_job():
    problem = wefft.Problem((4096,) * 3, order="transposed", grid=(64, 32))
    assert problem.box("input", ranks=2048, rank=33).slices == np.s_[64:128:1, 128:256:1, 0:4096:1]
    machine = {"ranks": 2048, "ranks_per_node": 4, "route": "shared"}
    assert "4096x4096x4096" in problem.describe(**machine)
    assert problem.describe(**machine) != problem.describe(**machine, network_rate=1e9)
    assert problem.describe(**machine) != problem.describe(**machine, local_bytes=16384)
    assert "6" in wefft.Problem((64, 64), "", "f", inputs=6).describe(ranks=4)
    with pytest.raises(ValueError, match="rank is 2048"):
        problem.box("input", 2048, 2048)


def test_wisdom(make, context, tmp_path):
    first, second = tmp_path / "first", str(tmp_path / "second")
    make(64, measure=True)
    context.export_wisdom(first)
    context.forget_wisdom()
    context.export_wisdom(second)
    assert WORLD.rank > 0 or "c2c 64" not in (tmp_path / "second").read_text()
    context.import_wisdom(first)
    context.export_wisdom(second)
    assert WORLD.rank > 0 or "c2c 64" in (tmp_path / "second").read_text()
    context.forget_wisdom()
    with all_raise(ValueError, "missing"):
        context.import_wisdom(tmp_path / "missing")
    with all_raise(TypeError, "not NoneType"):
        context.export_wisdom(None)


def test_the_shapes_in_the_manual():
    page = (Path(__file__).parents[2] / "doc" / "python.md").read_text(encoding="utf8")
    rows = re.findall(r"^\| (?:none|`(.*)`) \| (\(.*\)) \| (\(.*\)) \|$", page, re.MULTILINE)
    assert len(rows) >= 9
    for keywords, *shapes in rows:
        problem = eval(f"wefft.Problem((12, 10, 8), {keywords})")
        assert [str(problem.box(side, ranks=3).shape) for side in ("input", "output")] == shapes
