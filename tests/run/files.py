"""Making and comparing files' contents."""

import io
import json
import struct

import numpy as np


def npy_bytes(array, version=None):
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, array, version)
    return buffer.getvalue()


def npy_with_header(text, elements=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text) + 1) + text.encode() + b"\n" + elements


def npy_claiming(shape, descr="<f4"):
    return npy_with_header(repr({"descr": descr, "fortran_order": False, "shape": shape}))


def safetensors_with_header(table, elements=b""):
    text = table if isinstance(table, bytes) else json.dumps(table).encode()
    return struct.pack("<Q", len(text)) + text + elements


def assert_same(got, expected):
    """In type and shape too."""
    np.testing.assert_array_equal(got, np.asarray(expected), strict=True)
