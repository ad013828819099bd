#include "driver/check/station.h"

#include "driver/check/parallel.h"
#include "driver/failure.h"

#include <stdlib.h>

bool cl_succeeded(cl_int status, const char *action) {
    return status == CL_SUCCESS || fail("could not %s: OpenCL error %d", action, status);
}

bool station_open(station *s, const engine_settings *settings, bool out_of_order) {
    tenred_stream_params stream = {.out_of_order = out_of_order};
    cl_device_fp_config floats;
    if (!engine_open(settings, &s->engine) ||
        !succeeded(tenred_stream_create(&s->stream, s->engine, &stream)) ||
        !cl_succeeded(clGetDeviceInfo(tenred_engine_get_cl_device(s->engine),
                                      CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats, nullptr),
                      "query the device"))
        return false;
    s->device = tenred_engine_get_device(s->engine);
    s->flushes_subnormals = !(floats & CL_FP_DENORM);
    return true;
}

void station_close(station *s) {
    for (int i = 0; i < MAX_TENSORS; i++) {
        free(s->images[i].bytes);
        tenred_memory_destroy(s->memories[i]);
    }
    free(s->readback.bytes);
    tenred_stream_destroy(s->stream);
    tenred_engine_destroy(s->engine);
    *s = (station){};
}

bool host_reserve(host_buffer *buffer, size_t size) {
    if (buffer->bytes && buffer->capacity >= size)
        return true;
    free(buffer->bytes);
    *buffer = (host_buffer){malloc(size + 1), size};
    return buffer->bytes || fail("the host has no room for %zu bytes", size);
}

bool station_reserve(station *s, tenred_memory **memory, size_t size, bool exact) {
    if (*memory &&
        (exact ? tenred_memory_size(*memory) == size : tenred_memory_size(*memory) >= size))
        return true;
    tenred_memory_destroy(*memory);
    *memory = nullptr;
    return succeeded(tenred_memory_create(memory, s->engine, size));
}

bool station_repeat(station *s, tenred_memory *memory, size_t period, size_t size) {
    cl_command_queue queue = tenred_stream_get_cl_queue(s->stream);
    cl_mem buffer = tenred_memory_get_cl_buffer(memory);
    for (size_t done = period; done > 0 && done < size; done *= 2)
        if (!cl_succeeded(clEnqueueCopyBuffer(queue, buffer, buffer, 0, done,
                                              min_of(done, size - done), 0, nullptr, nullptr),
                          "copy a buffer") ||
            !cl_succeeded(clFinish(queue), "copy a buffer"))
            return false;
    return true;
}
