/* An engine, a stream, and the buffers that are kept from one case to the next. */
#ifndef TENRED_DRIVER_CHECK_STATION_H
#define TENRED_DRIVER_CHECK_STATION_H

#include "driver/engine_flags.h"

#include <tenred/opencl.h>

constexpr int MAX_OPERANDS = TENRED_MAX_OUTPUTS * 2 * TENRED_MAX_POST_OPS;
/* The source, the destinations, the operands and the scratchpad. */
constexpr int MAX_TENSORS = 1 + TENRED_MAX_OUTPUTS + MAX_OPERANDS + 1;

typedef struct host_buffer {
    unsigned char *bytes;
    size_t capacity;
} host_buffer;

typedef struct station {
    tenred_engine *engine;
    tenred_stream *stream;
    const tenred_device_info *device;
    bool flushes_subnormals;
    host_buffer images[MAX_TENSORS];
    host_buffer readback;
    tenred_memory *memories[MAX_TENSORS];
} station;

/* Close it even if this fails. */
bool station_open(station *s, const engine_settings *settings, bool out_of_order);
void station_close(station *s);

/* Neither keeps the contents. Device memory that is larger than `size` is kept unless `exact`. */
bool host_reserve(host_buffer *buffer, size_t size);
bool station_reserve(station *s, tenred_memory **memory, size_t size, bool exact);
/* Repeats the first `period` bytes of `memory` up to `size`, on the device. */
bool station_repeat(station *s, tenred_memory *memory, size_t period, size_t size);

/* As succeeded(), for an OpenCL call. */
bool cl_succeeded(cl_int status, const char *action);

#endif
