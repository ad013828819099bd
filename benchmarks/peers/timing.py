"""The method of `tenred bench`: the time of a call in a saturated queue, on data out of cache."""

import math
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

ROTATION = 512 << 20
ROUNDS = 5
MOST_CALLS = 100
SECONDS = 0.25


class CannotRunError(Exception):
    """The peer has no such reduction."""


@dataclass
class Job:
    """One case on one peer."""

    call: Callable[[Any], Any]
    sources: Sequence[Any]
    # Waits for the queue, given the last call's result.
    wait: Callable[[Any], object] = lambda _: None
    fetch: Callable[[Any], Any] = np.asarray
    reductions_per_call: int = 1


def copies_for(size: int) -> int:
    """How many copies of a source pass the caches, or serve all calls of all rounds."""
    return min(math.ceil(ROTATION / size), ROUNDS * MOST_CALLS)


def measure(job: Job, seconds: float = SECONDS) -> tuple[float, Any]:
    """The median seconds of a reduction, and the last result."""
    made = 0
    result = None

    def time_round(calls: int) -> float:
        nonlocal made, result
        sources = [job.sources[(made + i) % len(job.sources)] for i in range(calls)]
        made += calls
        call = job.call
        start = time.perf_counter()
        for source in sources:
            result = call(source)
        job.wait(result)
        return (time.perf_counter() - start) / calls

    time_round(1)  # compiles
    guess = time_round(1)
    if guess > seconds:
        times = [guess]
    else:
        calls = max(1, min(int(seconds / ROUNDS / guess), MOST_CALLS))
        time_round(calls // 4 + 1)
        times = [time_round(calls) for _ in range(ROUNDS)]
    return statistics.median(times) / job.reductions_per_call, job.fetch(result)


def geometric_mean(values: Iterable[float]) -> float:
    return statistics.geometric_mean(list(values) or [math.nan])


def measure_in_turn(jobs: Sequence[Job], turns: int, seconds: float) -> list[tuple[float, Any]]:
    """As `measure`, but the jobs take turns, so that a change in the machine's load hits all."""
    taken = []
    for _ in range(turns):
        for job in jobs:
            time.sleep(0.05)  # for the threads of the one before to stop spinning
            taken.append(measure(job, seconds))
    return [
        (statistics.median(t for t, _ in taken[i :: len(jobs)]), taken[i][1])
        for i in range(len(jobs))
    ]
