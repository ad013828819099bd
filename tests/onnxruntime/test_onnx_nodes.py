"""The node tests that ship with ONNX, wherever they hold a reduction."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from plugin import nodes_run, open_session

RUNS = 3
FOLDER = Path(onnx.__file__).parent / "backend/test/data/node"


def is_reduction(op):
    return op.startswith(("Reduce", "Global")) or op in ("ArgMin", "ArgMax")


MODELS = {path.parent.name: onnx.load(path) for path in sorted(FOLDER.glob("*/model.onnx"))}
CASES = [
    name for name, model in MODELS.items() if any(is_reduction(n.op_type) for n in model.graph.node)
]
SINGLE = [name for name in CASES if len(MODELS[name].graph.node) == 1]


def test_all_cases_are_found():
    assert (len(SINGLE), len(CASES) - len(SINGLE)) == (126, 146)


def load(name, kind, values):
    paths = (FOLDER / name / f"test_data_set_0/{kind}_{i}.pb" for i in range(len(values)))
    return [onnx.numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    graph = MODELS[name].graph
    session = open_session(MODELS[name], fallback=name not in SINGLE, claim="all")
    feed = dict(zip([i.name for i in graph.input], load(name, "input", graph.input), strict=True))
    expected = load(name, "output", graph.output)
    for _ in range(RUNS):
        for got, wanted in zip(session.run(None, feed), expected, strict=True):
            # The tolerances of ONNX's own runner.
            np.testing.assert_allclose(got, wanted, rtol=1e-3, atol=1e-7, strict=True)
    ours, others = nodes_run(session)
    assert len(ours) >= RUNS
    assert not any(map(is_reduction, others))
