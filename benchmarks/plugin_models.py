"""Whole models with and without the plugin: python benchmarks/plugin_models.py [auto|all] [REGEX]

MiniLM is the published model. The others are made here, with a large reduction among other nodes,
where the two pools of threads must share the cores.
"""

import functools
import re
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import ModelProto, numpy_helper, parser
from peers import onnx_runtime, report
from peers.timing import Job, measure_in_turn

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "examples"))
import sentence_embeddings

# Two sessions of one model can differ by a tenth, for where their tensors lie in memory.
SESSIONS = 5

Workload = tuple[ModelProto, dict[str, Any]]


def normal(*shape: int) -> Any:
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def minilm(batch: int) -> Workload:
    feed = sentence_embeddings.tokenize(sentence_embeddings.SENTENCES[:1] * batch)
    return sentence_embeddings.load_model(), feed


def made_up(shape: tuple[int, ...], result: str, body: str, **weights: tuple[int, ...]) -> Workload:
    header = '<ir_version: 10, opset_import: ["": 17]>'
    model = parser.parse_model(f"{header} g (float{list(shape)} x) => ({result} y) {{ {body} }}")
    for name, extents in weights.items():
        model.graph.initializer.append(numpy_helper.from_array(normal(*extents), name))
    return model, {"x": normal(*shape)}


MODELS: dict[str, Callable[[], Workload]] = {
    "MiniLM, 1 sentence": lambda: minilm(1),
    "MiniLM, 8 sentences": lambda: minilm(8),
    "language head, logsumexp": lambda: made_up(
        (256, 128),
        "float[?,?]",
        "s = MatMul(x, w) y = ReduceLogSumExp<axes=[1]>(s)",
        w=(128, 32000),
    ),
    "language head, argmax": lambda: made_up(
        (256, 128), "int64[?,?]", "s = MatMul(x, w) y = ArgMax<axis=1>(s)", w=(128, 32000)
    ),
    "segmentation head": lambda: made_up(
        (1, 16, 512, 512),
        "int64[?,?,?,?]",
        "s = Conv(x, w) y = ArgMax<axis=1>(s)",
        w=(21, 16, 1, 1),
    ),
    "late interaction": lambda: made_up(
        (512, 180, 32), "float[?,?,?]", "s = MatMul(x, q) y = ReduceMax<axes=[1]>(s)", q=(32, 32)
    ),
    "normalised search": lambda: made_up(
        (8192, 384),
        "float[?,?]",
        "n = ReduceL2<axes=[1]>(x) u = Div(x, n) y = MatMul(u, q)",
        q=(384, 16),
    ),
    "token pooling": lambda: made_up(
        (64, 256, 384), "float[?,?,?]", "h = Relu(x) y = ReduceMean<axes=[1]>(h)"
    ),
}


def main(claim: str = "auto", pattern: str = "") -> None:
    table = report.Contest(f"ONNX Runtime {onnxruntime.__version__}", f"With claim={claim}")
    for name in filter(re.compile(pattern).search, MODELS):
        model, feed = MODELS[name]()
        sessions = [onnx_runtime.open_session(model, choice) for choice in (None, claim) * SESSIONS]
        jobs = [Job(functools.partial(session.run, None), [feed]) for session in sessions]
        times, results = zip(*measure_in_turn(jobs, turns=5, seconds=0.15), strict=True)
        before, after = statistics.median(times[::2]), statistics.median(times[1::2])
        expected, got = results[:2]
        table.add(name, before, after, np.allclose(got, expected, rtol=1e-4, atol=1e-4))
    table.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
