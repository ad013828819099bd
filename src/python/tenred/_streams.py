"""The engine and the stream on which a call runs."""

from __future__ import annotations

import ctypes
import functools
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _native
from ._errors import UnsupportedError
from .onnxruntime import get_library_path

_KINDS = {"auto": 0, "gpu": 1, "cpu": 2}
# A cached stream keeps its queue and context alive, so their addresses stay theirs.
_QUEUES_KEPT = 16


class Device(NamedTuple):
    """An OpenCL device. `id` selects it in `configure`."""

    id: str
    name: str
    platform: str
    profile: str
    backend: str
    has_f64: bool
    shares_host_memory: bool
    max_buffer_size: int


class Stream(NamedTuple):
    engine: _native._Engine
    handle: _native._Stream
    has_f64: bool


class _Settings(NamedTuple):
    kind: int = 0
    number: int = 0
    profile: int = 0
    backend: int = 0
    cache_dir: bytes = b""


_settings = _Settings()
_opened_in: int | None = None


def look_up(values: Mapping[str, int], name: str, what: str) -> int:
    if name not in values:
        raise ValueError(f"{name!r} is no {what}; there are {', '.join(values)}")
    return values[name]


def _plugin_agrees() -> bool:
    """The ONNX Runtime plugin opens the same driver, so each must know of the other's first use."""
    try:
        own = ctypes.CDLL(get_library_path()).tenred_onnxruntime_own_the_driver
    except FileNotFoundError:
        return True
    own.restype = ctypes.c_bool
    return bool(own())


def _own_the_driver() -> None:
    """A driver's threads do not survive a fork, so the child would wait for ever."""
    global _opened_in
    if _opened_in not in (None, os.getpid()) or not _plugin_agrees():
        raise UnsupportedError(
            "OpenCL cannot be used in a process that was forked after its first use; "
            "start workers with multiprocessing's 'spawn' or 'forkserver' method"
        )
    _opened_in = os.getpid()


def _open_engine(settings: _Settings, context: int = 0, device: int = 0) -> _native._Engine:
    _own_the_driver()
    return _native.open_engine(context, device, *settings)


def _open_stream(engine: _native._Engine, queue: int = 0) -> Stream:
    has_f64 = Device(*_native.describe_engine(engine)).has_f64
    return Stream(engine, _native.open_stream(engine, queue), has_f64)


@functools.cache
def for_host() -> Stream:
    return _open_stream(_open_engine(_settings))


@functools.lru_cache(_QUEUES_KEPT)
def _engine_of(context: int, device: int) -> _native._Engine:
    return _open_engine(_settings, context, device)


@functools.lru_cache(_QUEUES_KEPT)
def for_queue(queue: int) -> Stream:
    import pyopencl

    _own_the_driver()
    held = pyopencl.CommandQueue.from_int_ptr(queue)
    return _open_stream(_engine_of(held.context.int_ptr, held.device.int_ptr), queue)


# Whatever holds OpenCL objects between calls.
caches: list[Any] = [for_host, for_queue, _engine_of]


def _clear_caches() -> None:
    for cache in caches:
        cache.cache_clear()


# So that a child's every call comes to _own_the_driver.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_clear_caches)


def configure(
    *,
    device: str = "auto",
    profile: str | None = None,
    backend: str | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
) -> None:
    """Sets up all later calls, and releases the programs and queues of earlier ones.

    `device` reduces NumPy arrays: "gpu" or "cpu", with ":N" for the N-th. `cache_dir` keeps
    compiled programs between runs. What is not named goes back to its default.
    """
    global _settings
    match = re.fullmatch(r"(auto|gpu|cpu)(?::([0-9]{1,9}))?", device)
    if not match:
        raise ValueError(f"device is {device!r}; it must be auto, gpu[:N] or cpu[:N]")
    _settings = _Settings(
        _KINDS[match[1]],
        int(match[2] or 0),
        look_up(_native.PROFILES, profile, "profile") if profile else 0,
        look_up(_native.BACKENDS, backend, "back end") if backend else 0,
        os.fsencode(os.path.abspath(cache_dir)) if cache_dir else b"",
    )
    _clear_caches()


def devices() -> list[Device]:
    """Every OpenCL device, which may be none."""
    _own_the_driver()
    return [Device(*fields) for fields in _native.list_devices()]


def device() -> Device:
    """The device that reduces NumPy arrays."""
    return Device(*_native.describe_engine(for_host().engine))
