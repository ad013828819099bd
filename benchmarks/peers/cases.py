"""A line of a batch file, as a library of plain arrays sees it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

FOLDER = Path(__file__).resolve().parent.parent
DTYPES: dict[str, Any] = {
    "f32": np.float32,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "s8": np.int8,
    "u8": np.uint8,
    "s32": np.int32,
    "s64": np.int64,
    "bool": np.bool_,
}


@dataclass(frozen=True)
class Case:
    name: str
    alg: str
    src: str
    dst: str
    shape: tuple[int, ...]
    axes: tuple[int, ...]

    @property
    def kept(self) -> tuple[int, ...]:
        """The result's shape, with the reduced axes as 1s."""
        return tuple(1 if i in self.axes else n for i, n in enumerate(self.shape))

    def random_source(self) -> NDArray[Any]:
        """Repeats a block of prime length, since drawing every element would outlast the timing."""
        block: Any = np.random.default_rng(0).standard_normal(1_000_003)
        if self.src in ("s8", "u8", "bool"):
            block = block > 0 if self.src == "bool" else (block * 40).astype(np.int64)
        return np.resize(block.astype(DTYPES[self.src]), self.shape)


def parse(line: str) -> Case:
    """Reads the plain cases of benchmarks/, and those whose channels are in whole blocks."""
    flags = dict(re.findall(r"--([\w-]+)=(\S+)", line))
    match = re.search(r'([\dx]+):([\dx]+)_n"(.+)"', line)
    block = re.fullmatch(r"aB[c-l]*(\d+)b", flags.get("stag", ""))
    if not match or ("stag" in flags and not block) or {"strides", "attr-post-ops"} & set(flags):
        raise ValueError(f"the peers cannot run this, or it has no name: {line}")
    shape, kept = ([int(n) for n in side.split("x")] for side in match.group(1, 2))
    axes = [i for i, n in enumerate(shape) if n != kept[i]]
    if block:
        shape[1] //= int(block[1])
        shape.append(int(block[1]))
        axes += [len(kept)] * (1 in axes)
    src, dst = flags.get("sdt", "f32"), flags.get("ddt", "f32")
    return Case(match[3], flags.get("alg", "sum"), src, dst, tuple(shape), tuple(axes))


def read(batch: str, pattern: str = "") -> list[Case]:
    lines = (FOLDER / batch).read_text().splitlines()
    cases = [parse(line) for line in lines if line.strip() and not line.startswith("#")]
    return [case for case in cases if re.search(pattern, case.name)]


def agrees(case: Case, x: NDArray[Any], got: Any, expected: Any) -> bool:
    """Loosely: it is to catch a peer that does other work, and not to judge its rounding."""
    got, expected = np.reshape(got, case.kept), np.reshape(expected, case.kept)
    if case.alg.startswith("arg"):  # any of several equal elements will do
        got, expected = (
            np.take_along_axis(x, index.astype(np.int64), case.axes[0]) for index in (got, expected)
        )
    got, expected = got.astype(np.float32), expected.astype(np.float32)
    typical = float(np.abs(expected).mean())
    return bool(np.allclose(got, expected, rtol=0.02, atol=0.02 * typical))
