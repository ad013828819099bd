"""PyTorch, eager and compiled, and cuDNN on PyTorch's memory."""

import ctypes
import functools
from collections.abc import Callable
from ctypes import byref, c_float, c_int, c_size_t, c_void_p
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from .cases import Case
from .timing import MOST_CALLS, CannotRunError, Job, copies_for


def spelled(case: Case) -> Callable[[Any], Any]:
    dim, total = case.axes, torch.int32 if case.dst == "s32" else None
    return {
        "sum": lambda x: torch.sum(x, dim, dtype=total),
        "mean": lambda x: torch.mean(x, dim),
        "var": lambda x: torch.var(x, dim, correction=0),
        "min": lambda x: torch.amin(x, dim),
        "max": lambda x: torch.amax(x, dim),
        "argmax": lambda x: torch.argmax(x, dim[0]),
        "any": lambda x: torch.any(x, dim),
        "l2": lambda x: torch.linalg.vector_norm(x, 2, dim),
        "absmax": lambda x: torch.linalg.vector_norm(x, float("inf"), dim),
        "logsumexp": lambda x: torch.logsumexp(x, dim),
    }[case.alg]


def fetch(result: Any) -> Any:
    return (result.float() if result.dtype == torch.bfloat16 else result).cpu().numpy()


def eager(case: Case, x: NDArray[Any], device: str) -> Job:
    is_bf16 = case.src == "bf16"
    first = torch.from_numpy(np.array(x.view(np.int16) if is_bf16 else x))
    first = (first.view(torch.bfloat16) if is_bf16 else first).to(device.replace("gpu", "cuda"))
    job = Job(spelled(case), [first.clone() for _ in range(copies_for(x.nbytes))], fetch=fetch)
    if device == "gpu":
        job.wait = lambda _: torch.cuda.synchronize()
    return job


def inductor(case: Case, x: NDArray[Any], device: str) -> Job:
    """On a GPU, replayed from a CUDA graph, which leaves out the cost of Python and of launches."""
    job = eager(case, x, device)
    torch.compiler.reset()
    job.call = torch.compile(job.call, dynamic=False, fullgraph=True)
    if device != "gpu":
        return job
    job.wait(job.call(job.sources[0]))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for i in range(MOST_CALLS):
            result = job.call(job.sources[i % len(job.sources)])

    def replay(held: Job) -> Any:
        graph.replay()
        return result

    return Job(replay, [job], job.wait, fetch, MOST_CALLS)


CUDNN_TYPES = {"f32": 0, "f16": 2}
CUDNN_OPS = {"sum": 0, "min": 2, "max": 3, "absmax": 4, "mean": 5, "l2": 7}
CUDNN_PROPAGATE_NAN = 1


@functools.cache
def cudnn_library() -> ctypes.CDLL:
    """The one that PyTorch has loaded."""
    version = torch.backends.cudnn.version()
    return ctypes.CDLL(f"libcudnn.so.{version // 10000}")


def call_cudnn(name: str, *args: Any) -> None:
    if status := getattr(cudnn_library(), f"cudnn{name}")(*args):
        raise RuntimeError(f"cudnn{name} gave the status {status}")


def create(kind: str) -> c_void_p:
    handle = c_void_p()
    call_cudnn(f"Create{kind}", byref(handle))
    return handle


def describe(tensor: Any, data_type: int) -> c_void_p:
    tensor = tensor[(None,) * max(0, 4 - tensor.dim())]  # it wants four dimensions or more
    strides = [tensor.shape[i + 1 :].numel() for i in range(tensor.dim())]
    descriptor, ints = create("TensorDescriptor"), c_int * tensor.dim()
    call_cudnn(
        "SetTensorNdDescriptor",
        *(descriptor, data_type, tensor.dim(), ints(*tensor.shape), ints(*strides)),
    )
    return descriptor


def cudnn(case: Case, x: NDArray[Any], device: str) -> Job:
    if case.src not in CUDNN_TYPES or case.alg not in CUDNN_OPS:
        raise CannotRunError
    job = eager(case, x, device)
    y = job.sources[0].new_empty(case.kept)
    src, dst = (describe(tensor, CUDNN_TYPES[case.src]) for tensor in (job.sources[0], y))
    handle, how, size = create(""), create("ReduceTensorDescriptor"), c_size_t()
    op = CUDNN_OPS[case.alg]
    call_cudnn("SetReduceTensorDescriptor", how, op, CUDNN_TYPES["f32"], CUDNN_PROPAGATE_NAN, 0, 0)
    call_cudnn("GetReductionWorkspaceSize", handle, how, src, dst, byref(size))
    space = y.new_empty(size.value, dtype=torch.uint8)
    before = handle, how, None, c_size_t(), c_void_p(space.data_ptr()), size, byref(c_float(1)), src
    after = byref(c_float(0)), dst, c_void_p(y.data_ptr())

    def call(x: Any, held: Any = space) -> Any:
        call_cudnn("ReduceTensor", *before, c_void_p(x.data_ptr()), *after)
        return y

    job.call = call
    return job
