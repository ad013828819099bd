"""What ONNX's node tests leave out: types, sizes, opsets, threads, claims and failures."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from onnx import TensorProto, helper
from plugin import make_model, nodes_run, open_session, single_node

EXPECTED = {
    "ReduceSum": lambda x: x.sum(1),
    "ReduceProd": lambda x: x.prod(1),
    "ReduceMean": lambda x: x.mean(1),
    "ReduceMin": lambda x: x.min(1),
    "ReduceMax": lambda x: x.max(1),
    "ReduceL1": lambda x: np.abs(x).sum(1),
    "ReduceL2": lambda x: np.sqrt(np.square(x).sum(1)),
    "ReduceSumSquare": lambda x: np.square(x).sum(1),
    "ReduceLogSum": lambda x: np.log(x.sum(1)),
    "ReduceLogSumExp": lambda x: np.logaddexp.reduce(x, 1),
}
SMALL = np.array([[3, 4, 12], [-1, 9, -2], [7, 7, 6]])
LARGE = (1 << 20, 3)


def run(op, x, axes=None, **more):
    model = single_node(op, x.dtype, x.shape, axes, **more)
    return open_session(model, fallback=False, claim="all").run(None, {"x": x})[0]


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, "f4")


@pytest.mark.parametrize("dtype", ["f2", "i4"])
@pytest.mark.parametrize("op", EXPECTED)
def test_halves_and_integers(op, dtype):
    expected = EXPECTED[op](SMALL.astype("f8")).astype(dtype)
    got = run(op, SMALL.astype(dtype), [1], keepdims=0)
    assert_allclose(got, expected, rtol=1e-3 if dtype == "f2" else 0, strict=True)


@pytest.mark.parametrize("dtype", ["f8", "i1", "u1", "i8", "u4", "u8"])
def test_further_types(dtype):
    x = SMALL.astype(dtype)
    assert_array_equal(run("ReduceMax", x, [1], keepdims=0), x.max(1), strict=True)
    assert_array_equal(run("ArgMin", x, axis=1, keepdims=0), x.argmin(1), strict=True)


@pytest.mark.parametrize(
    ("op", "dtype", "values", "expected"),
    [
        ("ReduceSum", "i8", [2**53, 1, 0], 2**53 + 1),
        ("ReduceMean", "i4", [-3, -3, -2], -2),
        ("ReduceL2", "i4", [3 * 40_000_001, 4 * 40_000_001, 0], 5 * 40_000_001),
        ("ReduceMean", "f2", [60000, 60000, 60000], 60000),
        ("ReduceLogSumExp", "f4", [1000, 1000, -np.inf], 1000 + np.log(2)),
    ],
)
def test_edges_of_the_range(op, dtype, values, expected):
    got = run(op, np.array([values] * 3, dtype), [1], keepdims=0)
    assert_array_equal(got, np.full(3, expected, dtype), strict=True)


@pytest.mark.parametrize("opset", [7, 11, 12, 13, 17, 18, 20, 23])
@pytest.mark.parametrize("op", ["ReduceSum", "ReduceMax"])
def test_opsets(op, opset):
    x = SMALL.astype("f4")
    assert_array_equal(run(op, x, [1], opset=opset, keepdims=0), EXPECTED[op](x))


def test_axes():
    x = SMALL.astype("f4")
    assert_array_equal(run("ReduceSum", x, [1, -1, 1]), x.sum(1, keepdims=True))
    assert_array_equal(run("ReduceSumSquare", x, [], noop_with_empty_axes=1), x * x)
    assert_array_equal(run("ReduceL1", np.array(-2, "f4")), np.array(2, "f4"), strict=True)


@pytest.mark.parametrize("attributes", [{}, {"p": 3}])
def test_global_lp_pool(attributes):
    x, p = normal(2, 3, 5, 7), attributes.get("p", 2)
    expected = (np.abs(x) ** p).sum((2, 3), keepdims=True) ** (1 / p)
    assert_allclose(run("GlobalLpPool", x, **attributes), expected, rtol=1e-5, strict=True)


def test_shapes_and_axes_that_change_from_run_to_run():
    node = helper.make_node("ReduceMean", ["x", "axes"], ["y"], keepdims=0)
    axes = helper.make_tensor_value_info("axes", TensorProto.INT64, [None])
    session = open_session(make_model([node], "f4", None, inputs=[axes]), False, claim="all")
    for shape, axis in [((5, 7), 1), ((0, 7), 1), ((4099, 4111), 0), ((2, 3, 1 << 22), -1)]:
        x = normal(*shape)
        (got,) = session.run(None, {"x": x, "axes": np.array([axis])})
        assert_allclose(got, x.mean(axis, "f8"), atol=1e-6)
    for x, axis, message in [
        (normal(2, 3, 4), 3, "axis 3.*rank 3"),
        (np.ones((1,) * 13, "f4"), 0, "rank 13"),
    ]:
        with pytest.raises(Exception, match=f"tenred: .*{message}"):
            session.run(None, {"x": x, "axes": np.array([axis])})


def test_concurrent_runs():
    session = open_session(single_node("ReduceSum", "i4", [None]), False, claim="all")

    def total(n):
        return session.run(None, {"x": np.full(300_000 + n % 7, n, "i4")})[0].item()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(total, range(400))) == [n * (300_000 + n % 7) for n in range(400)]


def claimed_by_default(model, x):
    """Also checks that the results are those of ONNX Runtime alone."""
    session, alone = open_session(model), onnxruntime.InferenceSession(model.SerializeToString())
    got, expected = session.run(None, {"x": x})[0], alone.run(None, {"x": x})[0]
    tolerance = 1e-3 if got.dtype.kind == "f" else 0
    assert_allclose(got, expected, tolerance, tolerance, strict=True)
    return nodes_run(session)


@pytest.mark.parametrize(
    ("declared", "shape", "claimed"),
    [
        (LARGE, LARGE, True),
        (("batch", *LARGE), (2, *LARGE), True),
        (("batch", 3), LARGE, False),
        ((5, 3), (5, 3), False),
    ],
)
def test_claims_what_is_known_to_be_large(declared, shape, claimed):
    ours, _ = claimed_by_default(single_node("ReduceMax", "f4", declared, [-2]), normal(*shape))
    assert ours == ["ReduceMax"] * claimed


@pytest.mark.parametrize(
    ("op", "dtype", "shape", "axes", "claimed"),
    [
        ("ReduceMean", "f4", (2048, 2048), [1], False),
        ("ReduceMean", "f4", (2048, 2048), [0], False),
        ("ReduceMean", "f2", (2048, 2048), [1], True),
        ("ReduceL2", "f4", (2048, 2048), [1], True),
        ("ReduceL2", "f4", (2048, 2048, 1), [0], True),
        ("ReduceL2", "f4", (2048, 2048), None, False),
        ("ReduceL2", "f4", (1 << 18, 16), [1], False),
        ("ReduceLogSumExp", "f4", (2048, 2048), [1], True),
    ],
)
@pytest.mark.parametrize("opset", [13, 18])
def test_claims_where_onnx_runtime_is_slow(op, dtype, shape, axes, claimed, opset):
    model = single_node(op, dtype, shape, axes, opset)
    assert claimed_by_default(model, normal(*shape).astype(dtype))[0] == [op] * claimed


@pytest.mark.parametrize("dtype", ["i4", "i8"])
@pytest.mark.parametrize("op", [*EXPECTED, "ArgMax"])
def test_integers_that_overflow_keep_their_results(op, dtype):
    x = np.full(LARGE, np.iinfo(dtype).max // 2 + 2, dtype)
    model = single_node(op, dtype, LARGE, None if op == "ArgMax" else [0])
    picks = op in ("ReduceMin", "ReduceMax", "ArgMax")
    assert claimed_by_default(model, x)[0] == [op] * picks


def test_integers_wrap_where_all_is_claimed():
    assert run("ReduceSum", np.array([2**31 - 1, 1, 0], "i4")) == -(2**31)


def test_claims_what_only_it_can_run():
    session = open_session(single_node("ReduceMax", "u4", [3, 3], [1]), fallback=False)
    assert session.run(None, {"x": np.eye(3, dtype="u4")})[0].tolist() == [[1]] * 3


def test_layer_normalisation_stays_fused():
    node = helper.make_node
    nodes = [
        node("ReduceMean", ["x"], ["mean"], axes=[-1]),
        node("Sub", ["x", "mean"], ["centred"]),
        node("Pow", ["centred", "two"], ["square"]),
        node("ReduceMean", ["square"], ["variance"], axes=[-1]),
        node("Add", ["variance", "epsilon"], ["padded"]),
        node("Sqrt", ["padded"], ["deviation"]),
        node("Div", ["centred", "deviation"], ["unit"]),
        node("Mul", ["unit", "ones"], ["scaled"]),
        node("Add", ["scaled", "ones"], ["y"]),
    ]
    x = normal(1 << 19, 8).astype("f2")  # a type whose mean would otherwise be claimed
    constants = {"two": 2, "epsilon": 1e-3, "ones": np.ones(8)}
    halves = {name: np.asarray(value, "f2") for name, value in constants.items()}
    session = open_session(make_model(nodes, "f2", x.shape, opset=13, **halves))
    session.run(None, {"x": x})
    ours, others = nodes_run(session)
    assert not ours
    assert any(op.endswith("LayerNormalization") for op in others)


def test_a_run_of_halves_is_not_split():
    nodes = [
        helper.make_node("Softplus", ["x"], ["h"]),
        helper.make_node("ReduceMax", ["h"], ["y"]),
    ]
    x = normal(2048, 2048).astype("f2")
    assert claimed_by_default(make_model(nodes, "f2", x.shape), x)[0] == []


@pytest.mark.parametrize(
    ("source", "op", "decision"),
    [
        ("x", "GlobalLpPool", "claims GlobalLpPool 'last'"),
        ("h", "GlobalLpPool", "leaves GlobalLpPool 'last': it may belong to a fusion"),
        ("h", "ReduceL2", "leaves ReduceL2 'last': ONNX Runtime's own kernel may be as fast"),
    ],
)
def test_a_pool_after_another_node_is_left_for_its_fusion(source, op, decision, capfd):
    """By the log, since the rule on speed leaves such a pool too."""
    nodes = [helper.make_node("Neg", ["x"], ["h"])] * (source == "h")
    nodes.append(helper.make_node(op, [source], ["y"], "last"))
    open_session(make_model(nodes, "f4", (1, 512, 64, 64)), log_level=1)
    assert decision in capfd.readouterr().err


@pytest.mark.parametrize(
    ("before", "claimed"),
    [
        (helper.make_node("Cast", ["x"], ["h"], to=TensorProto.FLOAT), True),
        (helper.make_node("DequantizeLinear", ["x", "scale"], ["h"]), False),
    ],
    ids=["Cast", "DequantizeLinear"],
)
def test_a_quantised_run_is_not_split(before, claimed):
    x = normal(*LARGE).astype("i1")
    nodes = [before, helper.make_node("ReduceMax", ["h"], ["y"], axes=[0])]
    model = make_model(nodes, "i1", LARGE, opset=13, scale=np.float32(0.5))
    assert claimed_by_default(model, x)[0] == ["ReduceMax"] * claimed


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"claim": "some"}, "claim is 'some'"),
        ({"device": "gpu:"}, "device is 'gpu:'"),
        ({"device": "cpu:99"}, "99"),
        ({"devise": "cpu"}, "no option 'devise'"),
    ],
)
def test_wrong_options(choices, message):
    with pytest.raises(Exception, match=f"tenred: .*{message}"):
        open_session(single_node("ReduceSum", "f4", [3]), **choices)


def test_a_named_device():
    session = open_session(single_node("ReduceSum", "i4", [3]), False, claim="all", device="cpu:0")
    assert session.run(None, {"x": np.ones(3, "i4")})[0] == 3


def run_in_a_new_process(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", f"from plugin import *\n{code}"],
        cwd=Path(__file__).parent,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


def run_sum_in_a_new_process(choices, **environment):
    code = f"""
session = open_session(single_node("ReduceSum", "i4", [3]), claim="all", **{choices})
print(session.run(None, {{"x": np.ones(3, "i4")}})[0], nodes_run(session))
"""
    return run_in_a_new_process(code, **environment)


def preloading(source, folder):
    """The environment in which the functions of `source` take the place of OpenCL's."""
    library = folder / "preloaded.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-o", library, "-"], input=source, text=True, check=True
    )
    return {"LD_PRELOAD": f"{library} {os.getenv('LD_PRELOAD', '')}"}


@pytest.mark.parametrize("choices", [{}, {"device": "gpu"}])
def test_models_run_without_a_device(choices, tmp_path):
    done = run_sum_in_a_new_process(choices, OCL_ICD_VENDORS=str(tmp_path))
    assert (done.returncode, done.stdout) == (0, "[3] ([], ['ReduceSum'])\n"), done.stderr


def test_a_failure_of_opencl_becomes_a_status(tmp_path):
    source = "int clEnqueueNDRangeKernel(void) { return -5; /* CL_OUT_OF_RESOURCES */ }"
    done = run_sum_in_a_new_process({}, **preloading(source, tmp_path))
    assert done.returncode == 1
    assert "tenred: " in done.stderr
    assert "clEnqueueNDRangeKernel" in done.stderr


BEHIND_A_BUS = """
#include <CL/cl.h>
#include <dlfcn.h>
cl_int clGetDeviceInfo(cl_device_id id, cl_device_info what, size_t size, void *to, size_t *full) {
    __typeof__(clGetDeviceInfo) *real = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), __func__);
    cl_int code = real(id, what, size, to, full);
    if (what == CL_DEVICE_HOST_UNIFIED_MEMORY)
        *(cl_bool *)to = CL_FALSE;
    return code;
}
"""


def test_no_input_crosses_a_bus_by_default(tmp_path):
    code = f"""
for claim in "auto", "all":
    session = open_session(single_node("ReduceMax", "f4", {LARGE}, [0]), claim=claim)
    print(session.run(None, {{"x": np.ones({LARGE}, "f4")}})[0], nodes_run(session)[0])
"""
    done = run_in_a_new_process(code, **preloading(BEHIND_A_BUS, tmp_path))
    assert done.stdout == "[[1. 1. 1.]] []\n[[1. 1. 1.]] ['ReduceMax']\n", done.stderr


FORKING = f"""
import os, signal, pytest
x = np.ones({LARGE}, "f4")

def new_session(**choices):
    return open_session(single_node("ReduceMax", "f4", x.shape, [0]), threads=1, **choices)

def is_claimed(session):
    assert session.run(None, {{"x": x}})[0].tolist() == [[1, 1, 1]]
    return bool(nodes_run(session)[0])

def in_a_child(check):
    if os.fork() == 0:
        signal.alarm(60)
        check()
        os._exit(0)
    assert os.wait()[1] == 0

def gets_no_device():
    assert not is_claimed(new_session())
    assert not is_claimed(new_session(claim="all", device="cpu"))
    with pytest.raises(tenred.UnsupportedError, match="forked"):
        tenred.sum([1])
"""
FORKS = {
    "with a session": """
def is_refused_and_released():
    with pytest.raises(Exception, match="tenred: .*forked.*create the session again"):
        sessions[0].run(None, {"x": x})
    sessions.clear()
    gets_no_device()

sessions = [new_session()]
in_a_child(is_refused_and_released)
sessions[0].run(None, {"x": x})
in_a_child(is_refused_and_released)
assert sessions[0].run(None, {"x": x})[0].tolist() == [[1, 1, 1]]
""",
    "after unregistering": """
new_session()
onnxruntime.unregister_execution_provider_library("tenred")
onnxruntime.register_execution_provider_library("tenred", tenred.onnxruntime.get_library_path())
in_a_child(gets_no_device)
""",
    "after the package's first call": """
tenred.device()
in_a_child(gets_no_device)
""",
    "before any use": """
def gets_the_device():
    assert is_claimed(new_session())

open_session(single_node("ReduceSum", "f4", [3]), threads=1)
in_a_child(gets_the_device)
""",
}


@pytest.mark.parametrize("when", FORKS)
def test_a_fork(when):
    done = run_in_a_new_process(FORKING + FORKS[when])
    assert done.returncode == 0, done.stderr
