"""ONNX Runtime on the CPU, alone or with tenred's plugin."""

import functools
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper

from .arrays import host_copies
from .cases import DTYPES, Case
from .timing import Job

OPERATORS = {
    "sum": "ReduceSum",
    "mean": "ReduceMean",
    "min": "ReduceMin",
    "max": "ReduceMax",
    "absmax": "ReduceMax",
    "any": "ReduceMax",
    "l2": "ReduceL2",
    "logsumexp": "ReduceLogSumExp",
}


def element_type(name: str) -> int:
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(DTYPES[name])))


def model_of(case: Case) -> ModelProto:
    """One node where ONNX has the reduction and ONNX Runtime its type, else the fewest."""
    nodes: list[Any] = []

    def add(op: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(op, inputs, [f"value{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    value = "x"
    if case.src == "bf16" or case.dst == "s32":
        value = add("Cast", value, to=TensorProto.INT32 if case.dst == "s32" else TensorProto.FLOAT)
    if case.alg == "argmax":
        value = add("ArgMax", value, axis=case.axes[0])
    elif case.alg == "var":
        value = add("Sub", value, add("ReduceMean", value, "axes"))
        value = add("ReduceMean", add("Mul", value, value), "axes")
    else:
        value = add(
            OPERATORS[case.alg], add("Abs", value) if case.alg == "absmax" else value, "axes"
        )
    x = helper.make_tensor_value_info("x", element_type(case.src), case.shape)
    axes = [numpy_helper.from_array(np.array(case.axes), "axes")] * (case.alg != "argmax")
    graph = helper.make_graph(
        nodes, case.name, [x], [helper.make_empty_tensor_value_info(value)], axes
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=10)


@functools.cache
def plugin_devices() -> list[Any]:
    import tenred.onnxruntime as plugin

    onnxruntime.register_execution_provider_library("tenred", plugin.get_library_path())
    return [d for d in onnxruntime.get_ep_devices() if d.ep_name == plugin.get_ep_name()]


def open_session(model: ModelProto, claim: str | None = None) -> Any:
    """Without the plugin, unless `claim` is given."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    if claim:
        options.add_provider_for_devices(plugin_devices(), {"claim": claim})
    return onnxruntime.InferenceSession(model.SerializeToString(), options, enable_fallback=False)


def job(case: Case, x: NDArray[Any], device: str, claim: str | None = None) -> Job:
    session = open_session(model_of(case), claim)
    wrap = onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type
    arrays = host_copies(x.view(np.uint16) if case.src == "bf16" else x)
    sources = [({"x": wrap(array, element_type(case.src))}, array) for array in arrays]
    return Job(
        lambda source: session.run_with_ort_values(None, source[0])[0],
        sources,
        fetch=lambda value: value.numpy(),
    )
