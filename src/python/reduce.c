/* One call of tenred_reduce(), on arrays of the host or on tensors of the device. */
#include "native.h"

constexpr int MAX_TENSORS = 1 + TENRED_MAX_OUTPUTS;
constexpr int PAGE = 4096;

typedef struct call {
    tenred_engine *engine;
    tenred_stream *stream;
    tenred_reduction_desc desc;
    tenred_args args;
    int output_count;
    Py_buffer views[MAX_TENSORS]; /* keep the host's arrays in place while the lock is released */
    int view_count;
} call;

/* Describes one tensor, and gives it a memory. */
typedef bool (*tensor_reader)(call *c, PyObject *tensor, tenred_memory_desc *md, tenred_arg *arg);

static bool check_count(Py_ssize_t count, Py_ssize_t most, const char *what) {
    if (count > most)
        PyErr_Format(PyExc_ValueError, "there are %zd %s; tenred takes %zd at most", count, what,
                     most);
    return count >= 0 && count <= most;
}

static bool read_integers(PyObject *tuple, const char *what, Py_ssize_t *values, int *count) {
    if (!check_count(PyTuple_Size(tuple), TENRED_MAX_DIMS, what))
        return false;
    *count = (int)PyTuple_Size(tuple);
    for (int i = 0; i < *count; i++) {
        values[i] = PyNumber_AsSsize_t(PyTuple_GetItem(tuple, i), PyExc_OverflowError);
        if (values[i] == -1 && PyErr_Occurred())
            return false;
    }
    return true;
}

static bool describe(tenred_memory_desc *md, tenred_type type, int rank, const Py_ssize_t *shape,
                     const Py_ssize_t *byte_strides) {
    if (!check_count(rank, TENRED_MAX_DIMS, "dimensions"))
        return false;
    const tenred_type_info *info = tenred_type_get_info(type);
    int size = info ? info->size : 1;
    int64_t dims[TENRED_MAX_DIMS], strides[TENRED_MAX_DIMS];
    for (int i = 0; i < rank; i++) {
        if (shape[i] > 1 && byte_strides[i] % size != 0) {
            PyErr_Format(PyExc_ValueError, "a stride of %zd bytes splits elements of %d bytes",
                         byte_strides[i], size);
            return false;
        }
        dims[i] = shape[i];
        strides[i] = byte_strides[i] / size;
    }
    return succeeded(tenred_memory_desc_init_strided(md, type, rank, dims, strides));
}

static bool read_host_tensor(call *c, PyObject *tensor, tenred_memory_desc *md, tenred_arg *arg) {
    int type;
    PyObject *array;
    bool is_source = arg == &c->args.src;
    Py_buffer *view = &c->views[c->view_count];
    /* Without a format, which the types of ml_dtypes lack. */
    if (!PyArg_ParseTuple(tensor, "iO", &type, &array) ||
        PyObject_GetBuffer(array, view, is_source ? PyBUF_STRIDED_RO : PyBUF_STRIDED) != 0)
        return false;
    c->view_count++;
    if (!describe(md, type, view->ndim, view->shape, view->strides))
        return false;
    arg->offset = tenred_memory_desc_origin(md);
    size_t size = tenred_memory_desc_size(md);
    /* Some drivers share only bytes that begin a page, and copy all others. */
    if (is_source && size >= PAGE && tenred_engine_get_device(c->engine)->shares_host_memory) {
        size_t before = ((uintptr_t)view->buf - arg->offset) % PAGE;
        arg->offset += before;
        size += before;
    }
    char *start = (char *)view->buf - arg->offset;
    /* A driver may copy the bytes at once. */
    PyThreadState *thread = PyEval_SaveThread();
    tenred_status status = tenred_memory_wrap(&arg->memory, c->engine, start, size, is_source);
    PyEval_RestoreThread(thread);
    return succeeded(status);
}

static bool read_device_tensor(call *c, PyObject *tensor, tenred_memory_desc *md, tenred_arg *arg) {
    int type, rank, stride_count;
    void *address;
    Py_ssize_t svm_size, offset, shape[TENRED_MAX_DIMS], strides[TENRED_MAX_DIMS] = {};
    PyObject *shape_tuple, *stride_tuple;
    if (!PyArg_ParseTuple(tensor, "iO&nnOO", &type, to_address, &address, &svm_size, &offset,
                          &shape_tuple, &stride_tuple) ||
        !read_integers(shape_tuple, "dimensions", shape, &rank) ||
        !read_integers(stride_tuple, "strides", strides, &stride_count) ||
        !describe(md, type, rank, shape, strides))
        return false;
    if (!address)
        return true;
    arg->offset = (size_t)offset;
    return succeeded(
        svm_size ? tenred_memory_from_svm(&arg->memory, c->engine, address, (size_t)svm_size)
                 : tenred_memory_from_cl(&arg->memory, c->engine, address));
}

static bool read_axes(PyObject *tuple, tenred_reduction_desc *desc) {
    Py_ssize_t axes[TENRED_MAX_DIMS];
    if (!read_integers(tuple, "axes", axes, &desc->axis_count))
        return false;
    for (int i = 0; i < desc->axis_count; i++)
        desc->axes[i] = (int)Py_MAX(INT_MIN, Py_MIN(axes[i], INT_MAX));
    return true;
}

static bool read_call(call *c, PyObject *request, tensor_reader read_tensor) {
    PyObject *engine, *stream, *src, *axes, *outputs, *options;
    if (!PyArg_ParseTuple(request, "OOOOO!O!", &engine, &stream, &src, &axes, &PyList_Type,
                          &outputs, &PyDict_Type, &options) ||
        !(c->engine = PyCapsule_GetPointer(engine, ENGINE_CAPSULE)) ||
        !(c->stream = PyCapsule_GetPointer(stream, STREAM_CAPSULE)) ||
        !check_count(PyList_Size(outputs), TENRED_MAX_OUTPUTS, "results") ||
        !read_tensor(c, src, &c->desc.src, &c->args.src) || !read_axes(axes, &c->desc))
        return false;
    c->output_count = (int)PyList_Size(outputs);
    for (int k = 0; k < c->output_count; k++) {
        int alg;
        PyObject *dst;
        if (!PyArg_ParseTuple(PyList_GetItem(outputs, k), "iO", &alg, &dst) ||
            !read_tensor(c, dst, &c->desc.outputs[k].dst, &c->args.dst[k]))
            return false;
        c->desc.outputs[k].alg = alg;
    }
    return read_options(options, &c->desc, &c->args);
}

static void release(call *c) {
    tenred_memory_destroy(c->args.src.memory);
    for (int k = 0; k < TENRED_MAX_OUTPUTS; k++)
        tenred_memory_destroy(c->args.dst[k].memory);
    for (int i = 0; i < c->view_count; i++)
        PyBuffer_Release(&c->views[i]);
}

static bool run_and_wait(call *c) {
    PyThreadState *thread = PyEval_SaveThread();
    tenred_status status = tenred_reduce(c->stream, &c->desc, &c->args);
    for (int k = 0; status == TENRED_OK && k < c->output_count; k++)
        status = tenred_memory_sync(c->args.dst[k].memory, c->stream);
    if (status != TENRED_OK) /* earlier phases may still be reading the array */
        clFinish(tenred_stream_get_cl_queue(c->stream));
    PyEval_RestoreThread(thread);
    return succeeded(status);
}

PyObject *reduce_host(PyObject *Py_UNUSED(module), PyObject *args) {
    call c = {};
    bool ok = read_call(&c, args, read_host_tensor) && run_and_wait(&c);
    release(&c);
    return ok ? Py_NewRef(Py_None) : nullptr;
}

static bool enqueue(call *c, PyObject *wait_for, cl_event *done) {
    Py_ssize_t count = PyList_Size(wait_for);
    cl_event *events = PyMem_Calloc((size_t)count, sizeof(cl_event));
    bool ok = events || PyErr_NoMemory();
    for (Py_ssize_t i = 0; ok && i < count; i++)
        ok = to_address(PyList_GetItem(wait_for, i), &events[i]);
    if (ok) {
        PyThreadState *thread = PyEval_SaveThread();
        tenred_status status =
            tenred_reduce_cl(c->stream, &c->desc, &c->args, (cl_uint)count, events, done);
        PyEval_RestoreThread(thread);
        ok = succeeded(status);
    }
    PyMem_Free(events);
    return ok;
}

PyObject *reduce_device(PyObject *Py_UNUSED(module), PyObject *args) {
    call c = {};
    PyObject *request, *wait_for;
    cl_event done;
    bool ok = PyArg_ParseTuple(args, "O!O!", &PyTuple_Type, &request, &PyList_Type, &wait_for) &&
              read_call(&c, request, read_device_tensor) && enqueue(&c, wait_for, &done);
    release(&c);
    return ok ? PyLong_FromVoidPtr(done) : nullptr;
}
