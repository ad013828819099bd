"""CLBlast and PyOpenCL, which reduce one vector a call."""

import ctypes
import functools
import os
from ctypes import byref, c_size_t, c_void_p
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array
import pyopencl.clmath
import pyopencl.tools
from numpy.typing import NDArray

from .cases import Case
from .timing import CannotRunError, Job, copies_for


@functools.cache
def open_queue(kind: str) -> tuple[cl.Context, cl.CommandQueue]:
    """On the first device of the kind, as in `tenred bench`."""
    wanted = cl.device_type.CPU if kind == "cpu" else ~cl.device_type.CPU & ~cl.device_type.DEFAULT
    found = [
        device for p in cl.get_platforms() for device in p.get_devices() if device.type & wanted
    ]
    context = cl.Context(found[:1])
    return context, cl.CommandQueue(context)


def vector_job(case: Case, x: NDArray[Any], device: str, functions: dict[str, Any]) -> Job:
    if (
        len(case.axes) < sum(n > 1 for n in x.shape)
        or case.src != "f32"
        or case.alg not in functions
    ):
        raise CannotRunError
    _, queue = open_queue(device)
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    sources = [cl.array.to_device(queue, x.ravel(), pool) for _ in range(copies_for(x.nbytes))]
    return Job(functions[case.alg], sources, lambda _: queue.finish(), lambda result: result.get())


def pyopencl_reduction(case: Case, x: NDArray[Any], device: str) -> Job:
    functions = {
        "sum": cl.array.sum,
        "min": cl.array.min,
        "max": cl.array.max,
        "l2": lambda x: cl.clmath.sqrt(cl.array.dot(x, x)),
    }
    return vector_job(case, x, device, functions)


def clblast(case: Case, x: NDArray[Any], device: str) -> Job:
    library = ctypes.CDLL(os.environ.get("CLBLAST_LIBRARY", "libclblast.so.1"))
    job = vector_job(case, x, device, {"sum": "Ssum", "l2": "Snrm2", "argmax": "iSmax"})
    function = getattr(library, f"CLBlast{job.call}")
    _, queue = open_queue(device)
    y: Any = cl.array.empty(queue, 1, np.uint32 if case.alg == "argmax" else np.float32)
    before = c_size_t(x.size), c_void_p(y.data.int_ptr), c_size_t(0)
    after = c_size_t(0), c_size_t(1), byref(c_void_p(queue.int_ptr)), None

    def call(x: Any) -> Any:
        if status := function(*before, c_void_p(x.data.int_ptr), *after):
            raise RuntimeError(f"CLBlast gave the status {status}")
        return y

    job.call = call
    return job
