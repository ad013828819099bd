/* tenred._native: the C API in Python's terms. tenred/_native.pyi has the signatures.
 * A function that gives NULL or false has set an exception. */
#ifndef TENRED_PYTHON_NATIVE_H
#define TENRED_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <string.h>
#include <tenred/opencl.h>

#define ENGINE_CAPSULE "tenred.engine"
#define STREAM_CAPSULE "tenred.stream"

/* Raises the library's message unless the status is TENRED_OK. */
bool succeeded(tenred_status status);

/* An "O&" converter from an integer to the handle or pointer at that address. */
int to_address(PyObject *number, void *pointer);

/* Reads the keyword options of a reduction, after its algorithms are in `desc`. */
bool read_options(PyObject *options, tenred_reduction_desc *desc, tenred_args *args);

PyObject *list_devices(PyObject *module, PyObject *unused);
PyObject *open_engine(PyObject *module, PyObject *args);
PyObject *describe_engine(PyObject *module, PyObject *engine);
PyObject *open_stream(PyObject *module, PyObject *args);
PyObject *reduce_host(PyObject *module, PyObject *args);
PyObject *reduce_device(PyObject *module, PyObject *args);

#endif
