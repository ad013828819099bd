/* Devices, and engines and streams as capsules. */
#include "native.h"

#include <unistd.h>

/* In a forked child, even releasing the parent's objects may hang, so they are left alone. */
static pid_t engines_process;

static PyObject *text(const char *bytes) {
    return PyUnicode_DecodeUTF8(bytes, (Py_ssize_t)strlen(bytes), "replace");
}

/* The fields of tenred.Device. */
static PyObject *describe(const tenred_device_info *device) {
    const char *kind = device->kind == TENRED_DEVICE_CPU ? "cpu" : "gpu";
    return Py_BuildValue(
        "NNNssNNK", PyUnicode_FromFormat("%s:%d", kind, device->index), text(device->name),
        text(device->platform), tenred_profile_name(device->profile),
        tenred_backend_name(device->backend), PyBool_FromLong(device->has_f64),
        PyBool_FromLong(device->shares_host_memory), (unsigned long long)device->max_buffer_size);
}

static bool fetch_devices(tenred_device_info *devices, int capacity, int *count) {
    PyThreadState *thread = PyEval_SaveThread();
    tenred_status status = tenred_list_devices(devices, capacity, count);
    PyEval_RestoreThread(thread);
    return succeeded(status);
}

PyObject *list_devices(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    int capacity, count;
    if (!fetch_devices(nullptr, 0, &capacity))
        return nullptr;
    tenred_device_info *devices = PyMem_Calloc((size_t)capacity, sizeof *devices);
    if (!devices)
        return PyErr_NoMemory();
    PyObject *list =
        fetch_devices(devices, capacity, &count) ? PyList_New(Py_MIN(count, capacity)) : nullptr;
    for (int i = 0; list && i < PyList_Size(list); i++) {
        PyObject *fields = describe(&devices[i]);
        if (!fields || PyList_SetItem(list, i, fields) != 0)
            Py_CLEAR(list);
    }
    PyMem_Free(devices);
    return list;
}

static void close_engine(PyObject *capsule) {
    if (getpid() == engines_process)
        tenred_engine_destroy(PyCapsule_GetPointer(capsule, ENGINE_CAPSULE));
}

PyObject *open_engine(PyObject *Py_UNUSED(module), PyObject *args) {
    tenred_engine_params params = {};
    cl_context context;
    cl_device_id device;
    int kind, profile, backend;
    const char *folder;
    if (!PyArg_ParseTuple(args, "O&O&iiiiy", to_address, &context, to_address, &device, &kind,
                          &params.index, &profile, &backend, &folder))
        return nullptr;
    params.kind = kind;
    params.profile = profile;
    params.backend = backend;
    params.cache_dir = *folder ? folder : nullptr;

    tenred_engine *engine;
    PyThreadState *thread = PyEval_SaveThread();
    tenred_status status = context ? tenred_engine_from_cl(&engine, context, device, &params)
                                   : tenred_engine_create(&engine, &params);
    PyEval_RestoreThread(thread);
    if (!succeeded(status))
        return nullptr;
    engines_process = getpid();
    PyObject *capsule = PyCapsule_New(engine, ENGINE_CAPSULE, close_engine);
    if (!capsule)
        tenred_engine_destroy(engine);
    return capsule;
}

PyObject *describe_engine(PyObject *Py_UNUSED(module), PyObject *engine) {
    const tenred_engine *held = PyCapsule_GetPointer(engine, ENGINE_CAPSULE);
    return held ? describe(tenred_engine_get_device(held)) : nullptr;
}

static void close_stream(PyObject *capsule) {
    if (getpid() == engines_process)
        tenred_stream_destroy(PyCapsule_GetPointer(capsule, STREAM_CAPSULE));
}

PyObject *open_stream(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *owner;
    cl_command_queue queue;
    if (!PyArg_ParseTuple(args, "OO&", &owner, to_address, &queue))
        return nullptr;
    tenred_engine *engine = PyCapsule_GetPointer(owner, ENGINE_CAPSULE);
    tenred_stream *stream;
    if (!engine || !succeeded(queue ? tenred_stream_from_cl(&stream, engine, queue)
                                    : tenred_stream_create(&stream, engine, nullptr)))
        return nullptr;
    PyObject *capsule = PyCapsule_New(stream, STREAM_CAPSULE, close_stream);
    if (!capsule)
        tenred_stream_destroy(stream);
    return capsule;
}
