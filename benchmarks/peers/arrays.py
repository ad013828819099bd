"""NumPy, and the libraries that spell a reduction as it does: CuPy and JAX."""

import functools
import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cases import DTYPES, Case
from .timing import CannotRunError, Job, copies_for


def spelled(xp: Any, case: Case) -> Callable[[Any], Any]:
    """What a user of the library would write, with f32 accumulators for 16-bit floats."""
    axis: Any = case.axes[0] if len(case.axes) == 1 else case.axes
    wide = np.float32 if case.src in ("f16", "bf16") else DTYPES[case.dst]

    def logsumexp(x: Any) -> Any:
        most = xp.max(x, axis, keepdims=True)
        return xp.log(xp.sum(xp.exp(x - most), axis, keepdims=True)) + most

    def l2(x: Any) -> Any:
        return xp.linalg.norm(x if x.dtype == wide else x.astype(wide), axis=axis)

    function: Any = getattr(xp, case.alg, None)
    if case.alg in ("sum", "mean", "var"):
        return functools.partial(function, axis=axis, dtype=wide)
    if function:
        return functools.partial(function, axis=axis)
    return {"l2": l2, "logsumexp": logsumexp, "absmax": lambda x: xp.max(xp.abs(x), axis)}[case.alg]


def host_copies(x: NDArray[Any]) -> list[NDArray[Any]]:
    return [np.array(x) for _ in range(copies_for(x.nbytes))]


def numpy(case: Case, x: NDArray[Any], device: str) -> Job:
    return Job(spelled(np, case), host_copies(x))


def cupy(case: Case, x: NDArray[Any], device: str) -> Job:
    import cupy

    if case.src == "bf16":
        raise CannotRunError
    cupy.get_default_memory_pool().free_all_blocks()
    first, synchronize = cupy.asarray(x), cupy.cuda.Device().synchronize
    sources = [first.copy() for _ in range(copies_for(x.nbytes))]
    return Job(spelled(cupy, case), sources, lambda _: synchronize(), cupy.asnumpy)


def jax(case: Case, x: NDArray[Any], device: str) -> Job:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    import jax

    function = spelled(jax.numpy, case)
    result_type = np.int32 if case.dst == "s64" else DTYPES[case.dst]  # JAX's default index
    place = jax.devices(device)[0]
    sources = [jax.device_put(np.array(x), place) for _ in range(copies_for(x.nbytes))]
    # Its CPU back end may overlap calls, so there the last result does not stand for the others.
    compiled = jax.jit(lambda x: function(x).astype(result_type))
    if device == "cpu":
        return Job(lambda x: compiled(x).block_until_ready(), sources)
    return Job(compiled, sources, lambda result: result.block_until_ready())
