"""Algorithms, options and default types, against NumPy."""

import json
from pathlib import Path

import numpy as np
import pytest
from files import assert_same

# Each takes the array and the axis.
ANY_TYPE = {
    "sum": np.sum,
    "prod": np.prod,
    "prodnz": lambda x, axis: np.where(x == 0, 1, x).prod(axis),
    "mean": np.mean,
    "min": np.min,
    "max": np.max,
    "absmax": lambda x, axis: abs(x).max(axis).astype(x.dtype.str.replace("i", "u")),
    "argmin": np.argmin,
    "argmax": np.argmax,
    "all": np.all,
    "any": np.any,
    "count_nonzero": np.count_nonzero,
    "l1": lambda x, axis: abs(x).sum(axis),
    "l2": lambda x, axis: np.linalg.norm(x, axis=axis),
    "sumsquare": lambda x, axis: (x * x).sum(axis),
    "logsumexp": lambda x, axis: np.logaddexp.reduce(x * 1.0, axis),
    "var": np.var,
    "std": np.std,
}
BITWISE = {"and": np.bitwise_and.reduce, "or": np.bitwise_or.reduce, "xor": np.bitwise_xor.reduce}


def in_fours(table, dtype):
    names = list(table)
    return [("+".join(names[i : i + 4]), dtype) for i in range(0, len(names), 4)]


def assert_close(got, expected):
    np.testing.assert_allclose(got, np.asarray(expected), rtol=1e-5, strict=True)


@pytest.mark.parametrize(
    ("algs", "dtype"), in_fours(ANY_TYPE, "f4") + in_fours(ANY_TYPE | BITWISE, "i2")
)
def test_algorithms_and_their_default_types(run, grid, algs, dtype):
    x = (grid - 3).astype(dtype)
    names = algs.split("+")
    np.save("x.npy", x)
    run(f"--alg={algs}", "--axes=-1", "x.npy", *(f"{name}.npy" for name in names))
    for name in names:
        assert_close(np.load(f"{name}.npy"), (ANY_TYPE | BITWISE)[name](x, -1))


def test_magnitude_of_the_lowest_integer(run):
    assert_same(run.reduce(np.array([5, -128], np.int8), "--alg=absmax"), np.uint8(128))


def test_pooling(run):
    x = np.random.default_rng(4).random((8, 67, 13, 11), np.float32)
    assert_close(run.reduce(x, "--alg=mean", "--axes=2,3"), x.mean((2, 3)))
    kept = run.reduce(x, "--alg=mean", "--axes=2,3", "--keepdims")
    assert_close(kept, x.mean((2, 3), keepdims=True))


def test_norms_with_their_own_parameters(run, grid):
    algs = "norm_lp_max+norm_lp_sum+norm_lp_power_p_max+norm_lp_power_p_sum"
    flags = [f"--alg={algs}", "--axes=2", "--p=1.5", "--eps=50+1+60+2"]
    s = (grid**1.5).sum(2)
    expected = [np.maximum(s, 50) ** (2 / 3), (s + 1) ** (2 / 3), np.maximum(s, 60), s + 2]
    assert_close(run.reduce(grid, *flags, results=4), expected)


def test_nan_ties_and_correction(run, grid):
    grid[1, 2, 3] = np.nan
    flags = ["--alg=var+argmax", "--axes=2", "--nan=skip", "--ties=last", "--correction=1"]
    var, index = run.reduce(grid, *flags, results=2)
    assert_close(var, np.nanvar(grid, 2, ddof=1))
    assert_same(index, 6 - np.nanargmax(grid[..., ::-1], 2))


@pytest.mark.parametrize(
    ("flags", "expected"),
    [([], [255, 154]), (["--overflow=wrap", "--rounding=truncate"], [51, 153])],
)
def test_overflow_and_rounding(run, flags, expected):
    x = np.array([200, 107], np.uint8)
    got = run.reduce(x, "--alg=sum+mean", "--ddt=u8", *flags, results=2)
    assert_same(got, np.array(expected, np.uint8))


def test_order_of_axes_defines_the_index(run):
    x = np.random.default_rng(5).permutation(35).reshape(5, 7).astype(np.float32)
    assert_same(run.reduce(x, "--alg=argmax", "--axes=1,0", "--ddt=s32"), np.int32(x.T.argmax()))


def test_copy_converts(run, grid):
    got = run.reduce(np.asfortranarray(grid), "--alg=copy", "--axes=", "--ddt=s8")
    assert_same(got, grid.astype(np.int8))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", ["7x5x3", "-1x5x3"])
def test_shape_is_numpys_reshape(run, grid, shape, order):
    got = run.reduce(np.asarray(grid, order=order), f"--shape={shape}", "--axes=1")
    assert_same(got, grid.reshape(7, 5, 3).sum(1))


def test_post_ops_and_their_operands(run, grid):
    bias, mask = np.arange(7, dtype=np.float32), grid[:, 0] > 3
    np.save("bias.npy", bias)
    np.save("fill.npy", np.float32(-1))
    np.save("mask.npy", np.asfortranarray(mask))
    operands = [f"--operand={name}.npy" for name in ("bias", "fill", "mask")]
    flags = ["--alg=sum+max", "--axes=1", "--attr-post-ops=linear:2:1+add:f32/select:f32"]
    total, largest = run.reduce(grid, *flags, *operands, results=2)
    assert_same(total, 2 * grid.sum(1) + 1 + bias)
    assert_same(largest, np.where(mask, grid.max(1), -1))


ABOVE = """\
typedef struct { float total; int count; } state;
state identity(void) { return (state){0, 0}; }
state lift(value x, long index, scalars args) {
    return (state){x > args.at[0] ? x : 0, x > args.at[0]};
}
state combine(state a, state b, scalars args) {
    return (state){a.total + b.total, a.count + b.count};
}
void finish(state s, long count, scalars args, result *out) {
    out[0] = from_real(s.total);
    out[1] = from_integer(s.count);
}
"""


def test_own_reducer(run, grid):
    Path("above.cl").write_text(ABOVE)
    flags = ["--reducer=above.cl", "--alg=custom+custom", "--ddt=f32+s32", "--state-size=8"]
    total, count = run.reduce(grid, *flags, "--scalars=4.5", "--axes=2", results=2)
    assert_same(total, grid.sum(2, where=grid > 4.5))
    assert_same(count, (grid > 4.5).sum(2, dtype=np.int32))


def test_own_reducer_beside_a_built_in_algorithm(run, grid):
    Path("above.cl").write_text(ABOVE)
    flags = ["--reducer=above.cl", "--scalars=4.5", "--axes=2"]
    most, total = run.reduce(grid, *flags, "--alg=max+custom", results=2)
    assert_same(most, grid.max(2))
    assert_same(total, grid.sum(2, where=grid > 4.5))
    assert "no output has the algorithm `custom`" in run.refusal(*flags, "--alg=max", "x.npy")


@pytest.mark.parametrize("source", [b"", b" \t\r\n", b"\xef\xbb\xbf\n"])
def test_own_reducer_that_is_blank(run, grid, source):
    Path("blank.cl").write_bytes(source)
    np.save("x.npy", grid)
    assert "source is empty" in run.refusal("--reducer=blank.cl", "--alg=custom", "x.npy")


def test_own_reducer_that_does_not_compile(run, grid):
    Path("above.cl").write_text(ABOVE.replace("a.total +", "misspelt +"))
    np.save("x.npy", grid)
    message = run.refusal("--reducer=above.cl", "--alg=custom+custom", "x.npy")
    assert any("misspelt" in line and ":7:" in line for line in message.splitlines())


def test_printed_values_read_back_exactly(run):
    x = np.random.default_rng(6).standard_normal((2, 3, 5)) * 10.0 ** np.arange(-16, 17, 8)
    for typed in (x, x.astype(np.float32)):
        np.save("x.npy", typed)
        printed = json.loads(run("--alg=copy", "--axes=", "x.npy"))
        assert_same(np.array(printed, typed.dtype), typed)


def test_printed_results_are_labelled(run):
    np.save("x.npy", np.array([[0.1, 100], [np.nan, 0], [-np.inf, -np.inf]], np.float32))
    assert run("--alg=min+argmax+all", "--axes=1", "x.npy").decode().splitlines() == [
        "min: [0.1, nan, -inf]",
        "argmax: [1, 0, 0]",
        "all: [true, false, true]",
    ]


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("", 2, "needs a file"),
        ("--axis=1 x.npy", 2, "--axis=1 is not a flag"),
        ("--axes 1 x.npy", 2, "--axes needs a value"),
        ("--alg=median x.npy", 2, "median"),
        ("--alg=mean+var x.npy y.npy", 2, "one output for each result"),
        ("--attr-post-ops=sum x.npy", 2, "reads the destination"),
        ("--attr-post-ops=add:f32 x.npy", 2, "--operand=FILE names 0"),
        ("--attr-post-ops=add:s8 --operand=x.npy x.npy", 1, "holds f32, and its post-op reads s8"),
        ("--axes=3 x.npy", 1, "axis 3"),
        ("--axes=0,-3 x.npy", 1, "axis"),
        ("--alg=xor x.npy", 1, "xor"),
        ("--shape=10x10 x.npy", 1, "multiply to 100, and the tensor has 105"),
        ("--shape=-1x2 x.npy", 1, "multiply to 2, and the tensor has 105"),
        ("--shape=-1x-1 x.npy", 1, "only one extent"),
    ],
)
def test_wrong_requests_name_their_cause(run, grid, words, status, cause):
    np.save("x.npy", grid)
    assert cause in run.refusal(*words.split(), status=status)


def test_help(run):
    text = run("--help").decode()
    assert all(word in text for word in ("usage:", "--keepdims", "--reducer", "logsumexp"))
