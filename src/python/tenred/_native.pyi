from collections.abc import Mapping
from typing import Any, NewType

from numpy.typing import NDArray

_Engine = NewType("_Engine", object)
_Stream = NewType("_Stream", object)
_Device = tuple[str, str, str, str, str, bool, bool, int]
# Type and array.
_HostTensor = tuple[int, NDArray[Any]]
# Type, cl_mem or pointer, a pointer's size or 0, offset, shape and strides; sizes in bytes.
_DeviceTensor = tuple[int, int, int, int, tuple[int, ...], tuple[int, ...]]

VERSION: str
TYPES: dict[str, int]
ALGORITHMS: dict[str, int]
ALIASES: dict[str, int]
PROFILES: dict[str, int]
BACKENDS: dict[str, int]

def default_type(alg: int, source: int, has_f64: bool, /) -> int: ...
def list_devices() -> list[_Device]: ...
def open_engine(
    context: int, device: int, kind: int, index: int, profile: int, backend: int, cache: bytes, /
) -> _Engine: ...
def describe_engine(engine: _Engine, /) -> _Device: ...
def open_stream(engine: _Engine, queue: int, /) -> _Stream: ...
def reduce_host(
    engine: _Engine,
    stream: _Stream,
    src: _HostTensor,
    axes: tuple[int, ...],
    outputs: list[tuple[int, _HostTensor]],
    options: Mapping[str, object],
    /,
) -> None: ...
def reduce_device(
    request: tuple[
        _Engine,
        _Stream,
        _DeviceTensor,
        tuple[int, ...],
        list[tuple[int, _DeviceTensor]],
        Mapping[str, object],
    ],
    wait_for: list[int],
    /,
) -> int: ...
