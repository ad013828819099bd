"""Sessions with the plugin, small models, and the record of who ran each node."""

import json
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

import tenred

NAME = tenred.onnxruntime.get_ep_name()
onnxruntime.register_execution_provider_library("tenred", tenred.onnxruntime.get_library_path())
FOLDER = tempfile.TemporaryDirectory()


def open_session(model, fallback=True, threads=0, log_level=4, folds=True, **choices):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_profiling = True
    options.profile_file_prefix = f"{FOLDER.name}/profile"
    options.log_severity_level = log_level
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "0" if fallback else "1")
    if not folds:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    devices = [device for device in onnxruntime.get_ep_devices() if device.ep_name == NAME]
    options.add_provider_for_devices(devices, {"cache_dir": f"{FOLDER.name}/programs", **choices})
    return onnxruntime.InferenceSession(model.SerializeToString(), options, enable_fallback=False)


def nodes_run(session):
    """The operator of each node that has run, once for each run: the plugin's, and the others."""
    events = json.loads(Path(session.end_profiling()).read_text())
    nodes = [event["args"] for event in events if event["name"].endswith("_kernel_time")]
    return (
        [node["op_name"] for node in nodes if node["provider"] == NAME],
        [node["op_name"] for node in nodes if node["provider"] != NAME],
    )


def make_model(nodes, dtype, shape, opset=18, inputs=(), **constants):
    """A graph from the input "x" to the output "y"."""
    x = helper.make_tensor_value_info("x", helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
    initializers = [numpy_helper.from_array(np.array(v), name) for name, v in constants.items()]
    y = helper.make_empty_tensor_value_info("y")
    graph = helper.make_graph(nodes, "test", [x, *inputs], [y], initializers)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


def single_node(op, dtype, shape, axes=None, opset=18, **attributes):
    if axes is not None and opset >= (13 if op == "ReduceSum" else 18):
        node = helper.make_node(op, ["x", "axes"], ["y"], **attributes)
        return make_model([node], dtype, shape, opset, axes=np.array(axes, "i8"))
    node = helper.make_node(op, ["x"], ["y"], axes=axes, **attributes)
    return make_model([node], dtype, shape, opset)
