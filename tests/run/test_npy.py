"""Every .npy that NumPy writes is read, or refused with its cause."""

import gzip
import io
import struct
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from files import assert_same, npy_bytes, npy_claiming, npy_with_header

TYPES = ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1"]


def sum_of(run, content, *flags, piped=False):
    Path("x.npy").write_bytes(content)
    written = run(*flags, "-" if piped else "x.npy", "-", pipe=content if piped else None)
    return np.load(io.BytesIO(written))


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", TYPES)
def test_types_in_either_byte_order(run, grid, code, order):
    x = (grid - 3 * (code[0] in "fi")).astype(order + code)
    assert_same(run.reduce(x, "--axes=1"), x.sum(1))


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_versions_orders_and_pipes(run, grid, version, order, piped):
    content = npy_bytes(np.asarray(grid, order=order), version)
    assert_same(sum_of(run, content, "--axes=1", piped=piped), grid.sum(1))


def test_pipe_of_many_chunks(run):
    x = np.random.default_rng(2).integers(0, 8, (1009, 331)).astype(">f4")
    assert_same(sum_of(run, npy_bytes(x), "--axes=1", piped=True), x.sum(1))


def test_standard_input_that_is_a_file(run, grid):
    np.save("x.npy", grid)
    with open("x.npy", "rb") as file:
        assert float(run("-", stdin=file)) == grid.sum()


def test_index_in_fortran_order_is_logical(run):
    x = np.asfortranarray(np.random.default_rng(3).permutation(35).reshape(5, 7), np.float32)
    assert_same(run.reduce(x, "--alg=argmax"), x.argmax())


@pytest.mark.parametrize(
    ("shape", "axes"),
    [((), ()), ((0,), (0,)), ((3, 0), (1,)), ((3, 0), (0,)), ((1,) * 11 + (5,), (11,))],
)
def test_edge_shapes(run, shape, axes):
    x = np.full(shape, 2.5, np.float32)
    assert_same(run.reduce(x, "--axes=" + ",".join(map(str, axes))), x.sum(axes))


@pytest.mark.parametrize(
    "text",
    [
        "{'descr': '<f4', 'fortran_order': False, 'shape': (3L, 5L, 7L), }",
        '{"shape":(3,5,7,),"descr":"=f4","fortran_order":False}',
        "{ 'fortran_order' : False ,\t'shape' : ( 3 , 5 , 7 ) , 'descr' : 'f4' }",
    ],
)
def test_headers_of_other_writers(run, grid, text):
    for padding in ("", " "):  # at least one leaves the elements misaligned
        content = npy_with_header(text + padding, grid.tobytes())
        assert_same(sum_of(run, content, "--axes=1"), grid.sum(1))


def test_first_of_several_arrays_as_numpy_does(run, grid):
    assert_same(sum_of(run, npy_bytes(grid) + npy_bytes(grid + 1), "--axes=1"), grid.sum(1))


@pytest.mark.parametrize(
    ("dtype", "view", "flags"),
    [
        (ml_dtypes.bfloat16, None, []),
        (ml_dtypes.bfloat16, "V2", ["--sdt=bf16"]),
        (ml_dtypes.bfloat16, "u2", ["--sdt=bf16"]),
        (ml_dtypes.float8_e5m2, None, []),
        (ml_dtypes.float8_e4m3fn, None, ["--sdt=f8_e4m3"]),
    ],
)
def test_types_that_numpy_lacks(run, grid, dtype, view, flags):
    x = grid.astype(dtype).view(view or dtype)
    assert_same(run.reduce(x, "--axes=1", *flags), grid.sum(1))


@pytest.mark.parametrize(
    ("dtype", "flags", "cause"),
    [
        ("c8", [], "complex numbers ('<c8')"),
        ("O", [], "Python objects"),
        ("i4,f4", [], "records"),
        ("U3", [], "strings"),
        ("M8[s]", [], "dates"),
        ("V3", [], "raw bytes"),
        (np.longdouble, [], "long doubles"),
        ("V2", [], "--sdt=bf16"),
        (ml_dtypes.float8_e4m3fn, [], "--sdt=f8_e4m3"),
        ("i4", ["--sdt=f32"], "does not convert"),
        ("u4", ["--sdt=f32"], "does not convert"),
        ("f2", ["--sdt=bf16"], "does not convert"),
        ("u1", ["--sdt=bf16"], "does not convert"),
        ("f4", ["--tensor=a"], "this is a .npy file"),
    ],
)
def test_other_types_are_named(run, dtype, flags, cause):
    assert cause in run.refusal_of(npy_bytes(np.zeros(3, dtype)), *flags)


def npz_bytes():
    buffer = io.BytesIO()
    np.savez(buffer, a=np.ones(3))
    return buffer.getvalue()


GOOD = npy_bytes(np.ones(3, np.float32))
BAD_FILES = {
    "is empty": b"",
    "neither a .npy nor": b"1,2,3\n4,5,6\n",
    "zip archive": npz_bytes(),
    "gzip": gzip.compress(GOOD),
    "Git LFS": b"version https://git-lfs.invalid/spec/v1\n",
    "version 4.0": GOOD[:6] + b"\4" + GOOD[7:],
    "limit of 12 dimensions": npy_bytes(np.zeros((1,) * 13)),
    "copied as text": GOOD.replace(b"\n", b"\r\n"),
    "cut short: it has 139 bytes, and its header claims 140": GOOD[:-1],
    "claims 4000000075": npy_claiming((10**9,)),
    "overflows": npy_claiming((2**32, 2**32)),
    "too large": npy_claiming((2**64,)),
    "an extent is missing": npy_claiming((-1,)),
    "limit is 1048576": b"\x93NUMPY\2\0" + struct.pack("<I", 2**32 - 1),
    "'shape' is unknown or repeated": npy_with_header("{'shape': (1,), 'shape': (2,)}"),
    r"'\x1b[2J'": npy_with_header("{'descr': '\x1b[2J'}"),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_bad_files_are_named(run, cause):
    assert cause in run.refusal_of(BAD_FILES[cause])


def test_every_truncation_is_refused(run):
    for size in range(6, len(GOOD)):
        assert "cut short" in run.refusal_of(GOOD[:size])


def test_pipe_that_claims_more_than_it_holds(run):
    message = run.refusal("-", "y.npy", pipe=npy_claiming((2**25,)) + bytes(1000))
    assert "standard input: the file is cut short" in message


def test_tensor_larger_than_any_buffer(run):
    header = npy_claiming((2**38,))
    with open("huge.npy", "wb") as file:
        file.write(header)
        file.truncate(len(header) + 2**40)  # sparse
    for message in (run.refusal("huge.npy", "y.npy"), run.refusal("-", "y.npy", pipe=header)):
        assert f"the tensor has {2**40} bytes, and the largest buffer" in message


def test_result_larger_than_any_buffer(run):
    np.save("x.npy", np.zeros((2**40, 0), np.float32))
    assert f"the result has {2**42} bytes" in run.refusal("--axes=1", "x.npy", "y.npy")


def test_missing_input_and_folder(run):
    assert "x.npy: No such file" in run.refusal("x.npy")
    assert ".: Is a directory" in run.refusal(".")
