#include "native.h"

bool succeeded(tenred_status status) {
    if (status == TENRED_OK)
        return true;
    PyObject *errors = PyImport_ImportModule("tenred._errors");
    /* As bytes, since a compiler's log need not be UTF-8. */
    PyObject *error =
        errors ? PyObject_CallMethod(errors, "from_status", "iy", status, tenred_last_error())
               : nullptr;
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_XDECREF(errors);
    return false;
}

int to_address(PyObject *number, void *pointer) {
    void *address = PyLong_AsVoidPtr(number);
    memcpy(pointer, &address, sizeof address);
    return address || !PyErr_Occurred();
}

static PyObject *default_type(PyObject *Py_UNUSED(module), PyObject *args) {
    int alg, source, has_f64;
    if (!PyArg_ParseTuple(args, "iip", &alg, &source, &has_f64))
        return nullptr;
    return PyLong_FromLong(tenred_alg_default_type(alg, source, has_f64));
}

static const char *type_name(int type) {
    const tenred_type_info *info = tenred_type_get_info(type);
    return info ? info->name : nullptr;
}

static const char *alg_name(int alg) {
    const tenred_alg_info *info = tenred_alg_get_info(alg);
    return info ? info->name : nullptr;
}

static const char *alg_alias(int alg) {
    const tenred_alg_info *info = tenred_alg_get_info(alg);
    return info && info->alias ? info->alias : alg_name(alg);
}

static const char *profile_name(int profile) {
    return tenred_profile_name(profile);
}

static const char *backend_name(int backend) {
    return tenred_backend_name(backend);
}

/* Adds a dictionary from the names of an enum to its values. */
static bool add_enum(PyObject *module, const char *title, const char *(*name_of)(int)) {
    PyObject *values = PyDict_New();
    bool ok = values != nullptr;
    for (int i = 1; ok && name_of(i); i++) {
        PyObject *value = PyLong_FromLong(i);
        ok = value && PyDict_SetItemString(values, name_of(i), value) == 0;
        Py_XDECREF(value);
    }
    ok = ok && PyModule_AddObjectRef(module, title, values) == 0;
    Py_XDECREF(values);
    return ok;
}

static PyMethodDef functions[] = {
    {"default_type", default_type, METH_VARARGS, nullptr},
    {"list_devices", list_devices, METH_NOARGS, nullptr},
    {"open_engine", open_engine, METH_VARARGS, nullptr},
    {"describe_engine", describe_engine, METH_O, nullptr},
    {"open_stream", open_stream, METH_VARARGS, nullptr},
    {"reduce_host", reduce_host, METH_VARARGS, nullptr},
    {"reduce_device", reduce_device, METH_VARARGS, nullptr},
    {},
};

PyMODINIT_FUNC PyInit__native();

PyMODINIT_FUNC PyInit__native() {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "tenred._native",
                                     .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddStringConstant(module, "VERSION", tenred_version()) == 0 &&
        add_enum(module, "TYPES", type_name) && add_enum(module, "ALGORITHMS", alg_name) &&
        add_enum(module, "ALIASES", alg_alias) && add_enum(module, "PROFILES", profile_name) &&
        add_enum(module, "BACKENDS", backend_name))
        return module;
    Py_XDECREF(module);
    return nullptr;
}
