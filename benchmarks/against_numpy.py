"""The Python package against NumPy, on the large cases.

python benchmarks/against_numpy.py [REGEX]
"""

import functools
import sys

import numpy as np
from peers import arrays, cases, report
from peers.timing import Job, measure

import tenred


def main(pattern: str = "") -> None:
    tenred.configure(device="cpu")
    table = report.Contest(f"NumPy {np.__version__}", f"tenred on {tenred.device().name}")
    for case in cases.read("large", pattern):
        x = case.random_source()
        sources, dtype = arrays.host_copies(x), cases.DTYPES[case.dst]
        ours = functools.partial(tenred.reduce, algs=case.alg, axis=case.axes, dtype=dtype)
        before, expected = measure(Job(arrays.spelled(np, case), sources))
        after, got = measure(Job(ours, sources))
        table.add(case.name, before, after, cases.agrees(case, x, got, expected))
    table.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
