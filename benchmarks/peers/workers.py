"""Each peer runs in a process of its own, so that its crash or hang costs only one case."""

import functools
import importlib
import importlib.metadata
import importlib.util
import multiprocessing
import time
import traceback
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .cases import DTYPES, Case, agrees
from .timing import CannotRunError, measure

distributions = functools.cache(importlib.metadata.packages_distributions)


class Peer(NamedTuple):
    title: str
    function: str
    package: str
    devices: tuple[str, ...] = ("cpu", "gpu")
    only_vectors: bool = False

    def is_installed(self) -> bool:
        return importlib.util.find_spec(self.package) is not None

    def version(self) -> str:
        names = distributions().get(self.package)
        return f"{self.package} {importlib.metadata.version(names[0]) if names else ''}"


PEERS = {
    "pytorch": Peer("PyTorch", "pytorch.eager", "torch"),
    "jax": Peer("JAX", "arrays.jax", "jax"),
    "cupy": Peer("CuPy", "arrays.cupy", "cupy", ("gpu",)),
    "cudnn": Peer("cuDNN", "pytorch.cudnn", "torch", ("gpu",)),
    "numpy": Peer("NumPy", "arrays.numpy", "numpy", ("cpu",)),
    "onnxruntime": Peer("ONNX Runtime", "onnx_runtime.job", "onnxruntime", ("cpu",)),
    "clblast": Peer("CLBlast", "opencl.clblast", "pyopencl", only_vectors=True),
    "pyopencl": Peer("PyOpenCL", "opencl.pyopencl_reduction", "pyopencl", only_vectors=True),
    "inductor": Peer("Inductor", "pytorch.inductor", "torch"),
}
# Either "seconds" and "agrees", or "error". Empty if the peer has no such reduction.
Outcome = dict[str, Any]
# A case, and the path before .src and .dst of the files that `tenred bench` saved for it.
Saved = tuple[Case, Path]


def time_case(peer: Peer, case: Case, stem: Path, device: str) -> Outcome:
    module, function = peer.function.split(".")
    prepare = getattr(importlib.import_module(f".{module}", __package__), function)
    x = np.asarray(np.memmap(f"{stem}.src", DTYPES[case.src], "r", shape=case.shape))
    seconds, result = measure(prepare(case, x, device))
    expected = np.fromfile(f"{stem}.dst", DTYPES[case.dst])
    return {"seconds": seconds, "agrees": agrees(case, x, result, expected)}


def serve(peer: Peer, cases: list[Saved], device: str, pipe: Connection) -> None:
    for case, stem in cases:
        try:
            pipe.send(time_case(peer, case, stem, device))
        except CannotRunError:
            pipe.send({})
        except Exception as error:
            traceback.print_exc(limit=-3)
            pipe.send({"error": f"{type(error).__name__}: {str(error)[:200]}"})
            return  # after some errors, a device refuses all further work of the process


def receive(pipe: Connection, seconds: float) -> Outcome:
    try:
        return dict(pipe.recv()) if pipe.poll(seconds) else {"error": "it took too long"}
    except EOFError:
        return {"error": "its process ended"}


def time_peer(
    peer: Peer, cases: list[Saved], device: str, patience: float, deadline: float
) -> Iterator[tuple[Case, Outcome]]:
    """Gives up on the peer after three failures in a row."""
    context = multiprocessing.get_context("spawn")
    done = failures = 0
    while done < len(cases) and failures < 3 and time.monotonic() < deadline:
        ours, theirs = context.Pipe(duplex=False)
        worker = context.Process(target=serve, args=(peer, cases[done:], device, theirs))
        worker.start()
        theirs.close()
        try:
            for case, _ in cases[done:]:
                outcome = receive(ours, min(patience, deadline - time.monotonic()))
                done += 1
                yield case, outcome
                failures = failures + 1 if "error" in outcome else 0 if outcome else failures
                if "error" in outcome:
                    break
        finally:
            worker.join(1)
            worker.kill()
            worker.join()
