"""NumPy's types and the library's."""

import functools
from typing import Any

import numpy as np

from . import _native

# The last three are those of ml_dtypes, which is needed only by whoever holds such an array.
_NUMPY_NAMES = {
    "bool": "bool",
    **{f"s{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "bf16": "bfloat16",
    "f8_e4m3": "float8_e4m3fn",
    "f8_e5m2": "float8_e5m2",
}
_NAME_OF = {_native.TYPES[ours]: name for ours, name in _NUMPY_NAMES.items()}
_TYPE_OF = {name: code for code, name in _NAME_OF.items()}


@functools.cache
def type_of(dtype: np.dtype[Any]) -> int:
    if dtype.name not in _TYPE_OF or not dtype.isnative:
        raise TypeError(f"tenred has no type {dtype}; it has {', '.join(_TYPE_OF)}")
    return _TYPE_OF[dtype.name]


@functools.cache
def default_dtype(alg: int, source: int, has_f64: bool) -> np.dtype[Any]:
    return np.dtype(_NAME_OF[_native.default_type(alg, source, has_f64)])
