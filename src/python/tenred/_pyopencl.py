"""Reducing a PyOpenCL array. Imported only once there is one."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyopencl
from pyopencl.array import Array, empty_like

from . import _native, _streams
from ._request import Axis, Options, Result, axes_and_shape, check_out, result_dtype
from ._types import type_of


@functools.lru_cache(64)
def _template(context: pyopencl.Context, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """An array without memory. Making one like it skips checks that cost more than all the rest."""
    no_memory: Any = object()
    return Array(context, shape, dtype, data=no_memory)


_streams.caches.append(_template)


def _tensor(array: Array) -> _native._DeviceTensor:
    data: Any = array.base_data
    if data is None:
        address = svm_size = 0
    elif hasattr(data, "svm_ptr"):
        address, svm_size = data.svm_ptr, data.size
    else:
        address, svm_size = data.int_ptr, 0
    return type_of(array.dtype), address, svm_size, array.offset, array.shape, array.strides


def reduce(
    x: Array, results: Sequence[Result], axis: Axis, keepdims: bool, options: Options
) -> list[Any]:
    queue = x.queue
    if queue is None:
        raise ValueError("the array has no queue; pass x.with_queue(queue)")
    src = _tensor(x)
    axes, shape = axes_and_shape(x.shape, axis, keepdims)
    engine, stream, has_f64 = _streams.for_queue(queue.int_ptr)
    wait_for = x.events[:]
    arrays, outputs = [], []
    for alg, dtype, out in results:
        if out is None:
            template = _template(x.context, shape, result_dtype(alg, dtype, src[0], has_f64))
            out = empty_like(template, queue, x.allocator)
        else:
            check_out(out, Array, shape, dtype)
            wait_for += out.events
        arrays.append(out)
        outputs.append((alg, _tensor(out)))
    request = engine, stream, src, axes, outputs, options
    address = _native.reduce_device(request, [event.int_ptr for event in wait_for])
    done = pyopencl.Event.from_int_ptr(address, False)
    for out in arrays:
        out.add_event(done)
    return arrays
