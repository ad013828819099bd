"""Reducing a NumPy array."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _streams
from ._request import Axis, Options, Result, axes_and_shape, check_out, result_dtype
from ._types import type_of


def _readable(x: Any) -> NDArray[Any]:
    if type(x) is not np.ndarray and isinstance(x, np.ma.MaskedArray):
        raise TypeError("tenred would ignore the mask of a masked array; pass x.filled(...)")
    array = np.asarray(x)
    if array.dtype.isnative and array.flags.aligned:
        return array
    return array.astype(array.dtype.newbyteorder("="))


def _can_receive(out: NDArray[Any], x: NDArray[Any]) -> bool:
    """A device with memory of its own writes back a whole range, gaps included."""
    flags = out.flags
    return flags.forc and flags.aligned and out.dtype.isnative and not np.may_share_memory(out, x)


def reduce(
    x: Any, results: Sequence[Result], axis: Axis, keepdims: bool, options: Options
) -> list[Any]:
    x = _readable(x)
    source = type_of(x.dtype)
    axes, shape = axes_and_shape(x.shape, axis, keepdims)
    engine, stream, has_f64 = _streams.for_host()
    outputs = []
    for alg, dtype, out in results:
        if out is None:
            dst = np.empty(shape, result_dtype(alg, dtype, source, has_f64))
        else:
            check_out(out, np.ndarray, shape, dtype)
            dst = out if _can_receive(out, x) else np.empty(shape, out.dtype.newbyteorder("="))
        outputs.append((alg, (type_of(dst.dtype), dst)))
    _native.reduce_host(engine, stream, (source, x), axes, outputs, options)

    values = []
    for (_, _, out), (_, (_, dst)) in zip(results, outputs, strict=True):
        if out is None:
            out = dst if shape else dst[()]
        elif out is not dst:
            out[...] = dst
        values.append(out)
    return values
