"""The node tests that ship with ONNX, wherever they hold a reduction."""

import re

import numpy as np
import pytest
from onnx.backend.test.case.node import collect_testcases
from plugin import nodes_run, open_session

RUNS = 3
# Expanded functions that cannot pass in ONNX Runtime 1.32.
LEFT_OUT = (
    r"_expanded_ver29$",  # it refuses this opset
    r"^test_attention_.*_bf16_expanded$",  # it has no arithmetic in bf16
    # Its own nodes keep f32 between them and ours round to f16; the mixture is 2 ulps off.
    r"^test_attention_4d_(gqa_with_past_and_present_)?fp16_expanded$",
    # These take the logarithm of a sum of 1 + 9e-5, which is 1 in f16.
    r"^test_logsoftmax_small_log_probability_float16_.*_expanded",
)


def is_reduction(op):
    return op.startswith(("Reduce", "Global")) or op in ("ArgMin", "ArgMax")


with np.errstate(all="ignore"):
    CASES = {
        case.name: case
        for case in collect_testcases()
        if any(is_reduction(node.op_type) for node in case.model.graph.node)
        and not re.search("|".join(LEFT_OUT), case.name)
    }
SINGLE = [name for name, case in CASES.items() if len(case.model.graph.node) == 1]


def test_all_cases_are_found():
    assert (len(SINGLE), len(CASES) - len(SINGLE)) == (132, 258)


@pytest.mark.parametrize("name", sorted(CASES))
def test_case(name):
    model = CASES[name].model
    [(inputs, expected)] = CASES[name].data_sets
    # Attention reduces its mask, and ONNX Runtime would fold a constant one away.
    folds = not name.startswith("test_attention_")
    session = open_session(model, fallback=name not in SINGLE, folds=folds, claim="all")
    feed = {i.name: np.asarray(x) for i, x in zip(model.graph.input, inputs, strict=True)}
    for _ in range(RUNS):
        for got, wanted in zip(session.run(None, feed), expected, strict=True):
            # The tolerances of ONNX's own runner.
            np.testing.assert_allclose(got, wanted, rtol=1e-3, atol=1e-7, strict=True)
    ours, others = nodes_run(session)
    assert len(ours) >= RUNS
    assert not any(map(is_reduction, others))
