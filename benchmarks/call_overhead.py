"""What a call from Python adds to the C API's: python benchmarks/call_overhead.py

Each figure is a whole call, the C API's part included, and so an upper bound. The device's time is
kept out: the NumPy arrays have no outputs to compute, and PyOpenCL's queue is held behind an event.
"""

import statistics
import timeit
from collections.abc import Callable

import numpy as np
import pyopencl as cl
import pyopencl.array

import tenred

CALLS = 10
ROUNDS = 1001


def microseconds(call: Callable[[], object], queue: cl.CommandQueue) -> float:
    call()
    times = []
    for _ in range(ROUNDS):
        gate = cl.UserEvent(queue.context)
        cl.enqueue_barrier(queue, wait_for=[gate])
        times.append(timeit.timeit(call, number=CALLS))
        gate.set_status(cl.command_execution_status.COMPLETE)
        queue.finish()
    return statistics.median(times) / CALLS * 1e6


def main() -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    host = np.zeros((0, 8, 8), np.float32)
    device = cl.array.to_device(queue, np.ones((4, 8, 8), np.float32))
    print("| Call | NumPy, µs | PyOpenCL, µs |\n| --- | ---: | ---: |")
    calls: dict[str, Callable[[object], Callable[[], object]]] = {
        "sum(x, 1)": lambda x: lambda: tenred.sum(x, 1),
        "var(x, (1, 2), ddof=1)": lambda x: lambda: tenred.var(x, (1, 2), ddof=1),
        'reduce(x, ["mean", "var"], 1)': lambda x: lambda: tenred.reduce(x, ["mean", "var"], 1),
    }
    for name, call_on in calls.items():
        first, second = (microseconds(call_on(x), queue) for x in (host, device))
        print(f"| `{name}` | {first:.1f} | {second:.1f} |")


if __name__ == "__main__":
    main()
