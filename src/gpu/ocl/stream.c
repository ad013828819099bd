#include "gpu/ocl/stream.h"

#include <stdlib.h>
#include <time.h>

/* Buffers grow in steps, so that slowly growing shapes do not allocate each time. */
constexpr size_t GROWTH_STEP = (size_t)64 << 10;
constexpr int POLL_NANOSECONDS = 20000;

/* Takes over one reference to `queue`, on failure too. */
static tenred_status assemble(tenred_stream **result, tenred_engine *engine, cl_command_queue queue,
                              cl_command_queue_properties properties) {
    tenred_stream *stream = malloc(sizeof *stream);
    if (!stream) {
        clReleaseCommandQueue(queue);
        return OUT_OF_MEMORY("a stream");
    }
    *stream = (tenred_stream){.engine = engine_add_caller(engine),
                              .queue = queue,
                              .out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    *result = stream;
    return TENRED_OK;
}

tenred_status tenred_stream_create(tenred_stream **stream, tenred_engine *engine,
                                   const tenred_stream_params *params) {
    REQUIRE(stream);
    TRY(engine_check_runs(engine));
    if (params)
        TRY(check_reserved("tenred_stream_params", params->reserved, sizeof params->reserved));
    /* Running in order is one of the things that an out-of-order queue may do. */
    bool out_of_order = params && params->out_of_order && engine->device.has_out_of_order;
    cl_command_queue_properties properties =
        out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
    cl_int code;
    cl_command_queue queue =
        clCreateCommandQueue(engine->context, engine->device.id, properties, &code);
    TRY(driver_status("clCreateCommandQueue", code));
    return assemble(stream, engine, queue, properties);
}

tenred_status tenred_stream_from_cl(tenred_stream **stream, tenred_engine *engine,
                                    cl_command_queue queue) {
    REQUIRE(stream);
    REQUIRE(queue);
    TRY(engine_check_runs(engine));
    cl_context context;
    cl_device_id device;
    cl_command_queue_properties properties;
    TRY_CL(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
    TRY_CL(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
    TRY_CL(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties,
           nullptr);
    if (context != engine->context || device != engine->device.id)
        return FAIL(TENRED_INVALID, "the queue is of another %s than the engine",
                    context != engine->context ? "context" : "device");
    TRY_CL(clRetainCommandQueue, queue);
    return assemble(stream, engine, queue, properties);
}

/* OpenCL keeps a released buffer until the work that uses it is done. */
static void drop(stream_buffer *held) {
    if (held->buffer)
        clReleaseMemObject(held->buffer);
    *held = (stream_buffer){};
}

static void drop_scratch(tenred_stream *stream) {
    drop(&stream->scratch);
    drop(&stream->counters);
    stream_set_last_use(stream, nullptr);
}

void tenred_stream_destroy(tenred_stream *stream) {
    if (!stream)
        return;
    drop_scratch(stream);
    clReleaseCommandQueue(stream->queue);
    pthread_mutex_destroy(&stream->lock);
    tenred_engine_destroy(stream->engine);
    free(stream);
}

static tenred_status read_state(cl_event event, cl_int *state) {
    return CALL_CL(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof *state, state,
                   nullptr);
}

/* Intel's CPU runtime can deadlock when several threads block on one out-of-order queue. */
static bool must_poll(const tenred_stream *stream) {
    return stream->out_of_order && stream->engine->device.is_intel_cpu;
}

static tenred_status poll_event(tenred_stream *stream, cl_event event) {
    TRY_CL(clFlush, stream->queue);
    for (;;) {
        cl_int state;
        TRY(read_state(event, &state));
        if (state <= CL_COMPLETE)
            return driver_status("a command", state);
        nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, nullptr);
    }
}

tenred_status stream_await(tenred_stream *stream, cl_event event) {
    tenred_status status =
        must_poll(stream) ? poll_event(stream, event) : CALL_CL(clWaitForEvents, 1, &event);
    if (status != TENRED_OK)
        clFinish(stream->queue); /* the command may still be using the caller's bytes */
    clReleaseEvent(event);
    return status;
}

tenred_status tenred_stream_wait(tenred_stream *stream) {
    REQUIRE(stream);
    if (!must_poll(stream))
        return CALL_CL(clFinish, stream->queue);
    cl_event marker;
    TRY_CL(clEnqueueMarkerWithWaitList, stream->queue, 0, nullptr, &marker);
    return stream_await(stream, marker);
}

cl_command_queue tenred_stream_get_cl_queue(const tenred_stream *stream) {
    return stream ? stream->queue : nullptr;
}

static tenred_status grow(stream_buffer *held, cl_context context, size_t size, bool zeroed) {
    if (size <= held->size)
        return TENRED_OK;
    drop(held);
    size = (size + GROWTH_STEP - 1) / GROWTH_STEP * GROWTH_STEP;
    void *zeros = zeroed ? calloc(size, 1) : nullptr;
    if (zeroed && !zeros)
        return OUT_OF_MEMORY("a stream's counters");
    cl_int code;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | (zeroed ? CL_MEM_COPY_HOST_PTR : 0),
                                   size, zeros, &code);
    free(zeros);
    TRY(driver_status("clCreateBuffer", code));
    *held = (stream_buffer){buffer, size, new_serial()};
    return TENRED_OK;
}

/* Work that waits for a failed event fails too, and so would all later work on this stream. */
static tenred_status review_last_use(tenred_stream *stream) {
    cl_int state;
    TRY(read_state(stream->last_use, &state));
    if (state < 0)
        drop_scratch(stream);
    else if (state == CL_COMPLETE)
        stream_set_last_use(stream, nullptr);
    return TENRED_OK;
}

tenred_status stream_reserve(tenred_stream *stream, size_t scratch_size, size_t counter_count) {
    if (stream->last_use)
        TRY(review_last_use(stream));
    cl_context context = stream->engine->context;
    TRY(grow(&stream->scratch, context, scratch_size, false));
    return grow(&stream->counters, context, counter_count * sizeof(cl_uint), true);
}

void stream_set_last_use(tenred_stream *stream, cl_event event) {
    if (stream->last_use)
        clReleaseEvent(stream->last_use);
    stream->last_use = event;
}

tenred_status stream_order(tenred_stream *stream) {
    if (stream->out_of_order)
        TRY_CL(clEnqueueBarrierWithWaitList, stream->queue, 0, nullptr, nullptr);
    return TENRED_OK;
}
