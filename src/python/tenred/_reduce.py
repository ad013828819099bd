"""`reduce`, and the maker of the functions that have one result."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any, Protocol, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _native, _numpy
from ._request import Axis, Options, Result
from ._streams import look_up

_ALGORITHMS = _native.ALGORITHMS | _native.ALIASES

_Reducer = Callable[[Any, Sequence[Result], Axis, bool, Options], list[Any]]
_reducers: dict[type, _Reducer] = {np.ndarray: _numpy.reduce}


def _reducer_for(x: object) -> _Reducer:
    module = sys.modules.get("pyopencl.array")
    if module is None or not isinstance(x, module.Array):
        return _numpy.reduce
    from . import _pyopencl

    _reducers[module.Array] = _pyopencl.reduce
    return _pyopencl.reduce


def _for_each(count: int, given: Any, name: str) -> Sequence[Any]:
    if not isinstance(given, list | tuple):
        return [given] * count
    if len(given) != count:
        raise ValueError(f"{name} lists {len(given)}, for {count} results")
    return given


def reduce(
    x: Any,
    algs: str | Sequence[str],
    axis: Axis = None,
    *,
    dtype: DTypeLike | Sequence[DTypeLike | None] | None = None,
    out: Any = None,
    keepdims: bool = False,
    **options: Unpack[Options],
) -> Any:
    """Reduces `x` with up to four algorithms, from one read, and returns a tuple of the results.

    `dtype` and `out` may be lists, with an entry or None for each result. A name in place of the
    list of algorithms gives that result alone.
    """
    names = [algs] if isinstance(algs, str) else algs
    count = len(names)
    if count > 1 and out is not None and not isinstance(out, list | tuple):
        raise TypeError(f"for {count} results, out must be a list of as many")
    codes = [look_up(_ALGORITHMS, name, "algorithm") for name in names]
    dtypes, outs = _for_each(count, dtype, "dtype"), _for_each(count, out, "out")
    run = _reducers.get(type(x)) or _reducer_for(x)
    values = run(x, list(zip(codes, dtypes, outs, strict=True)), axis, keepdims, options)
    return values[0] if isinstance(algs, str) else tuple(values)


class Reduction(Protocol):
    """A function such as `sum`: `x` is a NumPy or PyOpenCL array, and so is the result."""

    def __call__(
        self,
        x: Any,
        axis: Axis = None,
        *,
        dtype: DTypeLike | None = None,
        out: Any = None,
        keepdims: bool = False,
        **options: Unpack[Options],
    ) -> Any: ...


def reduction(name: str, alg: str, what: str, **fixed: Unpack[Options]) -> Reduction:
    code = _ALGORITHMS[alg]

    def function(
        x: Any,
        axis: Axis = None,
        *,
        dtype: DTypeLike | None = None,
        out: Any = None,
        keepdims: bool = False,
        **options: Unpack[Options],
    ) -> Any:
        run = _reducers.get(type(x)) or _reducer_for(x)
        return run(x, ((code, dtype, out),), axis, keepdims, fixed | options)[0]

    function.__name__ = function.__qualname__ = name
    function.__module__ = "tenred"
    function.__doc__ = f"{what}, over `axis` or over all of a NumPy or PyOpenCL array."
    return function
