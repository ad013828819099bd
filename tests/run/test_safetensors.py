"""Tensors in and out of .safetensors files."""

import struct
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import safetensors
from files import assert_same, safetensors_with_header
from safetensors.numpy import load_file, save, save_file

NARROW = {
    "bf16": ("BF16", ml_dtypes.bfloat16),
    "f8_e4m3": ("F8_E4M3", ml_dtypes.float8_e4m3fn),
    "f8_e5m2": ("F8_E5M2", ml_dtypes.float8_e5m2),
}


def test_every_type_by_name(run, grid):
    tensors = {f"layer.{code}": grid.astype(code) for code in "efdbhiqBHIQ?"}
    save_file(tensors, "model.safetensors", metadata={"format": "np"})
    for name, x in tensors.items():
        run("--axes=1", f"--tensor={name}", "model.safetensors", "y.safetensors")
        assert_same(load_file("y.safetensors")["sum"], x.sum(1))


@pytest.mark.parametrize("name", NARROW)
def test_narrow_floats_in_and_out(run, grid, name):
    code, dtype = NARROW[name]
    save_file({"only": grid.astype(dtype)}, "x.safetensors")
    run("--axes=1", "x.safetensors", "y.npy")
    assert_same(np.load("y.npy"), grid.sum(1))

    run("--axes=1", f"--ddt={name}", "x.safetensors", "y.safetensors")
    expected = {"dtype": code, "shape": [3, 7], "data": grid.sum(1).astype(dtype).tobytes()}
    assert safetensors.deserialize(Path("y.safetensors").read_bytes()) == [("sum", expected)]

    assert "name a .safetensors file" in run.refusal(f"--ddt={name}", "x.safetensors", "z.npy")


@pytest.mark.parametrize("name", ["a", "b", 'größe "1"\\', "c"])
def test_from_a_pipe_and_by_any_name(run, grid, name):
    tensors = {"a": np.ones((3, 5, 7001), "f4"), "b": grid, 'größe "1"\\': -grid, "c": grid + 1}
    run("--axes=1", f"--tensor={name}", "-", "y.npy", pipe=save(tensors))
    assert_same(np.load("y.npy"), tensors[name].sum(1))


def entry(**changes):
    return {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]} | changes


def test_header_without_padding(run):
    content = safetensors_with_header({"a": entry()}, struct.pack("<2f", 1.5, 2))
    assert len(content) % 4 != 0
    Path("x.safetensors").write_bytes(content)
    assert run("x.safetensors") == b"3.5\n"


@pytest.mark.parametrize("shape", [(), (0,)])
def test_scalar_and_empty(run, shape):
    x = np.full(shape, 2.5, np.float32)
    save_file({"x": x}, "x.safetensors")
    run("--axes=", "x.safetensors", "y.safetensors")
    assert_same(load_file("y.safetensors")["sum"], x)


def test_choosing_lists_the_names(run):
    content = save({f"layer{i}.weight": np.ones(1) for i in range(30)} | {"\x1b[2J": np.ones(1)})
    message = run.refusal_of(content)
    assert "31 tensors; choose one with --tensor=NAME" in message
    assert "and 11 more" in message
    assert "\x1b" not in message
    assert run.refusal_of(content, "--tensor=layer29").endswith("contain it:\n  layer29.weight\n")
    assert "no tensor is named 'bias'" in run.refusal_of(content, "--tensor=bias")


@pytest.mark.parametrize(
    ("name", "listed"),
    [
        ("größe.重み.🙂".encode(), "größe.重み.🙂"),
        (b"\x7f\xc2\x9b\xe2\x80\xae", r"\x7f\xc2\x9b\xe2\x80\xae"),  # controls
        (b"\xc1\x81\xe0\x81\x81", r"\xc1\x81\xe0\x81\x81"),  # overlong
        (b"\xed\xa0\x80\xf4\x90\x80\x80", r"\xed\xa0\x80\xf4\x90\x80\x80"),  # no characters
        (b"\xb5\xc3a\xe9\x87", r"\xb5\xc3a\xe9\x87"),  # broken sequences
        (("重" * 100).encode(), "重" * 64 + "..."),
    ],
)
def test_listed_names_keep_their_text_and_lose_their_controls(run, name, listed):
    content = safetensors_with_header(b'{"%s":{"data_offsets":[0,0]}}' % name)
    assert run.refusal_of(content, "--tensor=other").endswith(f"holds:\n  {listed}\n")


def test_a_lack_of_memory_is_not_called_damage(run):
    if run.sanitized:
        pytest.skip("needs a cap on memory")
    content = safetensors_with_header({"a": entry(unknown=[0] * 2_000_000)}, bytes(8))
    assert "no memory to parse a header" in run.refusal_of(content)


def holding(**changes):
    return safetensors_with_header({"a": entry(**changes)}, bytes(8))


BAD_FILES = {
    "its type is C64": save({"a": np.ones(1, np.complex64)}),
    "its type is F8_E4M3FNUZ": save({"a": np.ones(1, ml_dtypes.float8_e4m3fnuz)}),
    "limit of 12 dimensions": save({"a": np.ones((1,) * 13)}),
    "holds no tensor": save({}),
    "cut short": save({"a": np.ones(1), "b": np.ones(1)})[:-1],
    "claims 4000000087": holding(shape=[10**9], data_offsets=[0, 4 * 10**9]),
    "needs 12 bytes, and its data_offsets give 8": holding(shape=[3]),
    "not a whole number": holding(shape=[1.5]),
    "0 to 2^53 - 1": holding(shape=[0, 2**53], data_offsets=[0, 0]),
    "nests deeper than 1000": safetensors_with_header(b'{"a":%s}' % (b"[" * 1000 + b"]" * 1000)),
    "overflows": holding(shape=[2**40, 2**40]),
    "no valid data_offsets": holding(data_offsets=[8, 0]),
    "no dtype": holding(dtype=None),
    "2 tensors are named 'a'": safetensors_with_header(
        b'{"a":{"data_offsets":[0,0]},"a":{"data_offsets":[0,0]}}'
    ),
    "JSON breaks off": safetensors_with_header(b'{"a":' + b"[" * 100_000),
    "limits are 2 and 16777216": struct.pack("<Q", 2**40) + b"{}",
    "its header claims 16777224": struct.pack("<Q", 2**24) + b"{}",
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_bad_files_are_named(run, cause):
    assert cause in run.refusal_of(BAD_FILES[cause], "--tensor=a")


def test_length_must_match_even_beyond_the_chosen_tensor(run):
    content = save({"a": np.ones(2), "b": np.ones(2)})
    assert "cut short" in run.refusal("--tensor=a", "-", pipe=content[:-1])
    Path("x.safetensors").write_bytes(content + b"\n")
    assert "goes on past" in run.refusal("--tensor=a", "x.safetensors")


def test_header_of_a_hundred_thousand_tensors(run):
    save_file({f"model.layers.{i}.w": np.full(1, i, "f4") for i in range(100_000)}, "x.safetensors")
    assert run("--tensor=model.layers.99998.w", "x.safetensors") == b"99998\n"
