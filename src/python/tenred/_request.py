"""What a call asks for, whatever kind of array it is given."""

import operator
from collections.abc import Sequence
from typing import Any, Literal, SupportsIndex, TypedDict

import numpy as np
from numpy.typing import DTypeLike

from ._types import default_dtype

Axis = SupportsIndex | Sequence[SupportsIndex] | None
# An algorithm, its `dtype` and its `out`.
Result = tuple[int, DTypeLike | None, Any]


class Options(TypedDict, total=False):
    """The keyword options of every reduction."""

    p: float
    eps: float
    ddof: float
    correction: float
    nan: Literal["propagate", "skip"]
    ties: Literal["first", "last"]
    overflow: Literal["saturate", "wrap"]
    rounding: Literal["nearest", "truncate"]
    acc_mode: Literal["strict", "f16", "f64"]
    batch_invariant: bool
    reducer: str
    state_size: int
    scalars: Sequence[float]


def axes_and_shape(
    shape: tuple[int, ...], axis: Axis, keepdims: bool
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The reduced axes and the results' shape. A wrong axis is left for the library to refuse."""
    rank = len(shape)
    if axis is None:
        axes = tuple(range(rank))
    elif isinstance(axis, int) or not isinstance(axis, Sequence):
        only = operator.index(axis)
        axes = () if rank == 0 and only in (0, -1) else (only,)  # as NumPy's ufuncs allow
    else:
        axes = tuple(map(operator.index, axis))
    kept = []
    for dim, extent in enumerate(shape):
        if dim not in axes and dim - rank not in axes:
            kept.append(extent)
        elif keepdims:
            kept.append(1)
    return axes, tuple(kept)


def result_dtype(alg: int, dtype: DTypeLike | None, source: int, has_f64: bool) -> np.dtype[Any]:
    return default_dtype(alg, source, has_f64) if dtype is None else np.dtype(dtype)


def check_out(out: Any, kind: type[Any], shape: tuple[int, ...], dtype: DTypeLike | None) -> None:
    if not isinstance(out, kind):
        raise TypeError(f"out is a {type(out).__name__}; like x, it must be a {kind.__name__}")
    if out.shape != shape:
        raise ValueError(f"out has the shape {out.shape}, and the result {shape}")
    if dtype is not None and out.dtype != dtype:
        raise TypeError(f"out holds {out.dtype}, and dtype is {np.dtype(dtype)}; they must agree")
