"""NumPy arrays, against NumPy. Few shapes are used, since each kind costs a program."""

import subprocess
import sys
import sysconfig
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tenred

PLAIN = ["sum", "prod", "mean", "var", "std", "min", "max", "argmin", "argmax"]
LIKE_NUMPY = [*PLAIN, "all", "any", "count_nonzero", *(f"nan{name}" for name in PLAIN)]
FURTHER = {
    "absmax": lambda x: np.abs(x).max(-1),
    "l1": lambda x: np.abs(x).sum(-1),
    "l2": lambda x: np.linalg.norm(x, axis=-1),
    "sumsquare": lambda x: np.square(x).sum(-1),
    "logsumexp": lambda x: np.logaddexp.reduce(x, axis=-1),
}


def normal(*shape, dtype=np.float32):
    return np.random.default_rng(shape).normal(size=shape).astype(dtype)


def assert_same(got, expected):
    assert (type(got), got.dtype, got.shape) == (type(expected), expected.dtype, expected.shape)
    assert_allclose(got, expected, rtol=2e-3 if got.dtype == np.float16 else 1e-4, atol=1e-5)


def run_python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("name", LIKE_NUMPY)
def test_function_agrees_with_numpy(name):
    x = normal(5, 7)
    x[0, 3], x[1, 2], x[2] = np.nan, 0, 0
    assert_same(getattr(tenred, name)(x, 1), getattr(np, name)(x, 1))


@pytest.mark.parametrize("name", FURTHER)
def test_further_function(name):
    assert_same(getattr(tenred, name)(normal(5, 7), -1), FURTHER[name](normal(5, 7)))


@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [None, 0, -1, np.int64(1), (0, 2), (2, -3), ()], ids=str)
def test_axes(axis, keepdims):
    x = normal(3, 5, 7)
    assert_same(tenred.sum(x, axis, keepdims=keepdims), np.sum(x, axis, keepdims=keepdims))


def unaligned(x):
    return np.frombuffer(b"." + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


def field(x):
    records = np.zeros(x.shape, [("value", x.dtype), ("tag", "u1")])
    records["value"] = x
    return records["value"]


VIEWS = {
    "transposed": np.transpose,
    "reversed": lambda x: x[::-1, ::-2],
    "offset": lambda x: x[1:, 3:],
    "broadcast": lambda x: np.broadcast_to(x[:1], x.shape),
    "big-endian": lambda x: x.astype(">f4"),
    "unaligned": unaligned,
    "field": field,
}


@pytest.mark.parametrize("view", VIEWS)
def test_views(view):
    x = VIEWS[view](normal(6, 70))
    assert_same(tenred.argmax(x), np.argmax(x))


@pytest.mark.parametrize("x", [np.float32(3), np.zeros((0, 3), "f4"), [[1, 2], [3, 4]]], ids=repr)
def test_scalars_empty_arrays_and_lists(x):
    assert_same(tenred.sum(x), np.sum(x))


def test_no_outputs():
    assert tenred.max(np.zeros((0, 3), "f4"), 1).shape == (0,)


@pytest.mark.parametrize("dtype", ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f8"])
def test_default_types_are_numpys(dtype):
    x = np.array([[1, 0, 3], [4, 5, 7]]).astype(dtype)
    names = ["sum", "mean", "max", "argmax"]
    for name, got in zip(names, tenred.reduce(x, names, 1), strict=True):
        assert_same(got, getattr(np, name)(x, 1))


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_ml_dtypes(name):
    x = normal(5, 7, dtype=getattr(ml_dtypes, name))
    total, most = tenred.reduce(x, ["sum", "max"], 1, dtype=[None, x.dtype])
    assert_same(total, x.astype("f4").sum(1))
    assert most.dtype == x.dtype
    assert_array_equal(most.astype("f4"), x.astype("f4").max(1))


def test_the_installed_command_gives_the_same(tmp_path):
    x = np.arange(6, dtype="u1").reshape(2, 3)
    names = ["sum", "mean", "max", "argmax"]
    np.save(tmp_path / "x.npy", x)
    command = [Path(sysconfig.get_path("scripts"), "tenred"), "run", "--cache-dir=none"]
    files = [f"{name}.npy" for name in ["x", *names]]
    subprocess.run(
        [*command, f"--alg={'+'.join(names)}", "--axes=1", *files], cwd=tmp_path, check=True
    )
    for name, got in zip(names, tenred.reduce(x, names, 1), strict=True):
        assert_same(got, np.load(tmp_path / f"{name}.npy"))


def test_out():
    x = normal(5, 7)
    out = np.empty(5, "f8")
    assert tenred.sum(x, 1, out=out) is out
    assert_same(out, x.sum(1, "f8"))
    scalar = np.empty((), "f4")
    assert tenred.sum(x, out=scalar) is scalar
    assert_allclose(scalar, x.sum(), rtol=1e-5)


def test_out_with_gaps_in_the_other_byte_order():
    x, whole = normal(5, 7), np.full(10, -1, ">f4")
    tenred.sum(x, 1, out=whole[::-2])
    assert_allclose(whole[::-2], x.sum(1), rtol=1e-5)
    assert (whole[::2] == -1).all()


def test_out_inside_the_source():
    x = normal(5, 7)
    expected = x.sum(1)
    assert_same(tenred.sum(x, 1, out=x.reshape(-1)[2:7]), expected)


@pytest.mark.parametrize("axis", [0, -1])
def test_a_scalar_takes_one_axis(axis):
    x = np.array(3, "f4")
    assert_same(tenred.sum(x, axis), np.sum(x, axis))
    assert_same(tenred.argmax(x, axis, keepdims=True), np.argmax(x, axis, keepdims=True))
    for wrong in (axis,), 1:
        with pytest.raises(tenred.InvalidError, match="axis"):
            tenred.sum(x, wrong)


def test_options():
    x = normal(5, 7)
    assert_same(tenred.var(x, 1, ddof=1), x.var(1, ddof=1))
    assert_same(tenred.var(x, 1, correction=2), x.var(1, ddof=2))
    assert np.isnan(tenred.var(x, 1, ddof=7)).all()
    expected = (np.sum(np.abs(x) ** 3, 1) + 2) ** (1 / 3)
    assert_same(tenred.reduce(x, "norm_lp_sum", 1, p=3, eps=2), expected)
    assert tenred.argmax(np.ones(7, "f4"), ties="last") == 6
    small = np.array([100, 100, 99], "i1")
    assert tenred.reduce(small, ["sum", "mean"], dtype="i1") == (127, 100)
    like_c = {"overflow": "wrap", "rounding": "truncate"}
    assert tenred.reduce(small, ["sum", "mean"], dtype="i1", **like_c) == (43, 99)
    assert tenred.sum(np.array([2**25, 1, 1, -(2**25)], "f4"), acc_mode="f64") == 2


COUNT_ABOVE = """
typedef int state;
state identity(void) { return 0; }
state lift(value x, long index, scalars args) { return x > args.at[1]; }
state combine(state a, state b, scalars args) { return a + b; }
void finish(state s, long count, scalars args, result *out) { out[0] = from_integer(s); }
"""


def test_own_reducer():
    x = normal(5, 7)
    got = tenred.reduce(x, "custom", 1, dtype="i8", reducer=COUNT_ABOVE, scalars=[9, 0.5])
    assert_same(got, (x > 0.5).sum(1))
    with pytest.raises(tenred.BuildError, match="no_such_name"):
        tenred.reduce(x, "custom", reducer=COUNT_ABOVE.replace("a + b", "no_such_name"))


X = np.ones((2, 3), "f4")
READ_ONLY = np.frombuffer(bytes(8), "f4")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tenred.sum(X, 2), tenred.InvalidError, "2"),
        (lambda: tenred.sum(X, 2**32), tenred.InvalidError, "axis|axes"),
        (lambda: tenred.sum(X, (1, -1)), tenred.InvalidError, "axis|axes"),
        (lambda: tenred.sum(X, 1.0), TypeError, "float"),
        (lambda: tenred.sum(np.ones((1,) * 13)), ValueError, "13 dimensions"),
        (lambda: tenred.sum(X.astype("c8")), TypeError, "complex64"),
        (lambda: tenred.sum(X, dtype=object), TypeError, "object"),
        (lambda: tenred.sum(np.ma.masked_array(X)), TypeError, "mask"),
        (lambda: tenred.sum(X, 1, out=np.empty(3)), ValueError, r"\(3,\).*\(2,\)"),
        (lambda: tenred.sum(X, 1, out=READ_ONLY), ValueError, "read-only"),
        (lambda: tenred.sum(X, 1, out=[0, 0]), TypeError, "list"),
        (lambda: tenred.sum(X, 1, out=np.empty(2), dtype="i4"), TypeError, "agree"),
        (lambda: tenred.sum(X, where=X > 0), TypeError, "where"),
        (lambda: tenred.sum(X, nan="omit"), ValueError, "'omit'.*'skip'"),
        (lambda: tenred.var(X, ddof=1, correction=1), ValueError, "give one"),
        (lambda: tenred.argmax(X, dtype="f4"), tenred.InvalidError, "f32"),
        (lambda: tenred.argmax(X[:0]), tenred.InvalidError, "argmax"),
        (lambda: tenred.reduce(X, "xor"), tenred.InvalidError, "xor"),
        (lambda: tenred.reduce(X, "median"), ValueError, "'median'.*logsumexp"),
        (lambda: tenred.reduce(X, "norm_lp_sum", p=0), ValueError, "p is 0"),
        (lambda: tenred.reduce(X, []), tenred.InvalidError, "output"),
        (lambda: tenred.reduce(X, ["sum"] * 5), ValueError, "5 results"),
        (lambda: tenred.reduce(X, ["min", "max"], dtype=["f4"]), ValueError, "dtype lists 1"),
        (lambda: tenred.reduce(X, ["min", "max"], 1, out=X[0]), TypeError, "list"),
        (lambda: tenred.reduce(X, "custom", scalars=range(9)), ValueError, "9 scalars"),
        (lambda: tenred.configure(device="tpu"), ValueError, "'tpu'"),
        (lambda: tenred.configure(profile="fast"), ValueError, "'fast'.*nvidia"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_references_are_given_back():
    x, out = normal(5, 7), np.empty(5, "f4")
    before = sys.getrefcount(x), sys.getrefcount(out)
    tenred.sum(x, 1, out=out)
    with pytest.raises(ValueError, match="omit"):
        tenred.sum(x, 1, out=out, nan="omit")
    assert (sys.getrefcount(x), sys.getrefcount(out)) == before


def test_threads():
    def total(n):
        return tenred.sum(np.full(100_003, n, "i4"))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(total, range(400))) == [100_003 * n for n in range(400)]


def test_other_threads_run_during_a_call():
    """With switching turned off, the other thread runs only if the call gives up the lock."""
    x = np.broadcast_to(np.ones(1 << 20, "i4"), (1024, 1 << 20))
    out, seen, turns = np.zeros((), "i8"), [], 0
    worker = threading.Thread(target=lambda: (tenred.sum(x, out=out), seen.append("done")))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        while not seen:
            turns += 1
            time.sleep(1e-5)
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert turns > 10  # more than the brief releases before the wait could give
    assert out == 1 << 30


def test_a_view_is_not_copied():
    """A copy would raise the peak by 512 MiB."""
    growth = run_python("""
import resource, numpy as np, tenred
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
tenred.configure(device="cpu")
x = np.ones(1 << 27, "f4")[1:]
tenred.sum(x[:1 << 24])
before = peak()
assert tenred.sum(x, dtype="f4") == np.float32(x.size)
print(peak() - before)
""")
    assert int(growth) < 200 << 10


def test_configure(tmp_path):
    try:
        tenred.configure(device="cpu:0", profile="generic", cache_dir=tmp_path)
        assert tenred.device().profile == "generic"
        assert tenred.device().name in [device.name for device in tenred.devices()]
        assert tenred.sum(X) == 6
        assert any(tmp_path.iterdir())
        tenred.configure(device="cpu:99")
        with pytest.raises(tenred.NoDeviceError, match="99"):
            tenred.sum(X)
    finally:
        tenred.configure()


def test_without_a_device(monkeypatch, tmp_path):
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path))
    run_python("""
import pytest, tenred
assert tenred.devices() == []
with pytest.raises(tenred.NoDeviceError, match="OpenCL"):
    tenred.sum([1])
""")


def test_a_forked_child_is_refused_and_does_not_hang():
    run_python("""
import multiprocessing, pytest, tenred
tenred.sum([1])
with multiprocessing.get_context("fork").Pool(1) as pool:
    with pytest.raises(tenred.UnsupportedError, match="spawn"):
        pool.apply(tenred.sum, ([1],))
assert tenred.sum([2]) == 2
""")


def test_a_forked_child_is_refused_a_pyopencl_array():
    run_python("""
import os, signal, numpy, pyopencl, pyopencl.array, pytest, tenred
context = pyopencl.create_some_context(interactive=False)
x = pyopencl.array.to_device(pyopencl.CommandQueue(context), numpy.ones(3, "f4"))
tenred.sum(x).get()
if os.fork() == 0:
    signal.alarm(60)
    with pytest.raises(tenred.UnsupportedError, match="spawn"):
        tenred.sum(x)
    tenred.configure()
    os._exit(0)
assert os.wait()[1] == 0
assert tenred.sum(x).get() == 3
""")


def test_the_manuals_examples_run():
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    blocks = [piece.split("```")[0] for piece in manual.split("```python")[1:]]
    assert run_python("".join(blocks) + "assert np.allclose(var, x.var((0, 2, 3)), rtol=1e-4)")
