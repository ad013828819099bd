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
        ("ReduceSum", "i4", [2**31 - 1, 1, 0], -(2**31)),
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
    assert_allclose(session.run(None, {"x": x})[0], alone.run(None, {"x": x})[0], 1e-3, 1e-3)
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


def run_sum_in_a_new_process(choices, **environment):
    code = f"""
from plugin import *
session = open_session(single_node("ReduceSum", "i4", [3]), claim="all", **{choices})
print(session.run(None, {{"x": np.ones(3, "i4")}})[0], nodes_run(session))
"""
    return subprocess.run(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parent,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("choices", [{}, {"device": "gpu"}])
def test_models_run_without_a_device(choices, tmp_path):
    done = run_sum_in_a_new_process(choices, OCL_ICD_VENDORS=str(tmp_path))
    assert (done.returncode, done.stdout) == (0, "[3] ([], ['ReduceSum'])\n"), done.stderr


def test_a_failure_of_opencl_becomes_a_status(tmp_path):
    library = tmp_path / "failing.so"
    source = "int clEnqueueNDRangeKernel(void) { return -5; /* CL_OUT_OF_RESOURCES */ }"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-o", library, "-"], input=source, text=True, check=True
    )
    done = run_sum_in_a_new_process({}, LD_PRELOAD=f"{library} {os.getenv('LD_PRELOAD', '')}")
    assert done.returncode == 1
    assert "tenred: " in done.stderr
    assert "clEnqueueNDRangeKernel" in done.stderr
