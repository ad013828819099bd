"""ONNX Runtime with and without the plugin, on the large cases that are one ONNX node.

python benchmarks/plugin_cases.py [auto|all] [REGEX]
"""

import sys

import onnxruntime
from peers import cases, onnx_runtime, report
from peers.timing import measure_in_turn


def main(claim: str = "auto", pattern: str = "") -> None:
    table = report.Contest(f"ONNX Runtime {onnxruntime.__version__}", f"With claim={claim}")
    for case in cases.read("large", pattern):
        if len(onnx_runtime.model_of(case).graph.node) > 1:
            continue
        x = case.random_source()
        jobs = [onnx_runtime.job(case, x, "cpu", choice) for choice in (None, claim)]
        jobs[1].sources = jobs[0].sources
        (before, expected), (after, got) = measure_in_turn(jobs, turns=3, seconds=0.2)
        table.add(case.name, before, after, cases.agrees(case, x, got, expected))
    table.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
