/* Enqueueing a plan's launches. Nothing here waits, and only a stream's growing scratch allocates.
 */
#include "gpu/ocl/arguments.h"
#include "gpu/ocl/memory.h"
#include "gpu/ocl/stream.h"

/* A longer wait list is joined by a marker, and not copied. */
constexpr int MAX_COPIED_EVENTS = 32;

typedef struct event_list {
    cl_uint count;
    const cl_event *events;
} event_list;

typedef struct execution {
    const tenred_primitive *primitive;
    const problem *job;
    const tenred_args *args;
    tenred_stream *stream;
    bindings bound;
    bool has_user_scratch;
    stream_buffer scratch; /* the stream's */
    stream_buffer counters;
    bool wants_event;
    cl_event latest; /* of the latest command, if that was asked for one */
} execution;

static void bind_arguments(execution *run) {
    const tenred_args *args = run->args;
    bool has_reducer = run->job->desc.reducer.source != nullptr;
    for (int i = 0; i < TENRED_MAX_SCALARS; i++)
        run->bound.scalars[i] = has_reducer ? real_bits(run->job, args->scalars[i]) : 0;
    run->bound.scratch_offset = run->has_user_scratch ? (int64_t)args->scratchpad.offset : 0;
    const byte_span span = run->job->src_span;
    run->bound.src_offset = span.end > 0 ? (int64_t)args->src.offset + span.begin : 0;
    for (int i = 0; i < run->job->tensor_count; i++)
        run->bound.tensor_offsets[i] = (int64_t)tensor_arg(run->job, args, i).offset;
}

/* Notes what an argument now holds; after a failure nobody knows. */
static tenred_status note_argument(program *shared, int index, uint64_t serial,
                                   tenred_status status) {
    shared->arguments[index] = status == TENRED_OK ? serial : UNKNOWN_SERIAL;
    return status;
}

static tenred_status set_value(program *shared, int index, uint64_t serial, size_t size,
                               const void *value) {
    if (serial != UNKNOWN_SERIAL && shared->arguments[index] == serial)
        return TENRED_OK;
    return note_argument(
        shared, index, serial,
        CALL_CL(clSetKernelArg, shared->built.kernel, (cl_uint)index, size, value));
}

static tenred_status set_buffer(program *shared, int index, uint64_t serial, cl_mem buffer) {
    return set_value(shared, index, buffer ? serial : NULL_SERIAL, sizeof(cl_mem), &buffer);
}

/* The memory of an empty tensor was not checked, and is not passed. */
static tenred_status set_tensor(program *shared, int index, tenred_arg arg, bool is_empty) {
    const tenred_memory *memory = is_empty ? nullptr : arg.memory;
    if (!memory)
        return set_buffer(shared, index, NULL_SERIAL, nullptr);
    if (!memory->pointer)
        return set_buffer(shared, index, memory->serial, memory->buffer);
    cl_int code = memory->set_pointer(shared->built.kernel, (cl_uint)index, memory->pointer);
    return note_argument(shared, index, memory->serial,
                         driver_status("passing shared memory to a kernel", code));
}

static tenred_status set_arguments(program *shared, const execution *run, const launch *step) {
    const problem *job = run->job;
    const tenred_primitive *primitive = run->primitive;
    const plan *planned = primitive->planned;
    /* Two launches of a plan may share a program. */
    const uint64_t phase_serial =
        planned->info.launch_count == 1 ? primitive->serial : UNKNOWN_SERIAL;
    TRY(set_value(shared, ARG_GEOMETRY, primitive->serial, planned->geometry_size, planned->table));
    TRY(set_value(shared, ARG_PHASE, phase_serial, sizeof(phase), &step->phase));
    TRY(set_value(shared, ARG_BINDINGS, UNKNOWN_SERIAL, bindings_size(job), &run->bound));
    TRY(set_buffer(shared, ARG_TABLE, primitive->serial, primitive->table));
    TRY(set_buffer(shared, ARG_COUNTERS, run->counters.serial, run->counters.buffer));
    TRY(run->has_user_scratch
            ? set_tensor(shared, ARG_SCRATCH, run->args->scratchpad, false)
            : set_buffer(shared, ARG_SCRATCH, run->scratch.serial, run->scratch.buffer));
    TRY(set_tensor(shared, ARG_SOURCE, run->args->src, job->src_span.end == 0));
    for (int i = 0; i < job->tensor_count && step->variant.finishes; i++)
        TRY(set_tensor(shared, ARG_TENSORS + i, tensor_arg(job, run->args, i),
                       job->tensors[i].span.end == 0));
    return TENRED_OK;
}

static tenred_status enqueue_launch(const execution *run, int index, event_list after,
                                    cl_event *done) {
    const launch *step = &run->primitive->planned->launches[index];
    program *shared = run->primitive->programs.programs[index];
    size_t group_size = (size_t)step->variant.group_size;
    size_t item_count = (size_t)step->group_count * group_size;
    pthread_mutex_lock(&shared->lock);
    tenred_status status = set_arguments(shared, run, step);
    if (status == TENRED_OK)
        status = CALL_CL(clEnqueueNDRangeKernel, run->stream->queue, shared->built.kernel, 1,
                         nullptr, &item_count, &group_size, after.count, after.events, done);
    pthread_mutex_unlock(&shared->lock);
    return status;
}

static void replace_latest(execution *run, cl_event event) {
    if (run->latest)
        clReleaseEvent(run->latest);
    run->latest = event;
}

static tenred_status enqueue_launches(execution *run, event_list after) {
    bool out_of_order = run->stream->out_of_order;
    int count = run->primitive->planned->info.launch_count;
    for (int i = 0; i < count; i++) {
        bool needs_event = i + 1 < count ? out_of_order : run->wants_event;
        cl_event event = nullptr;
        TRY(enqueue_launch(run, i, after, needs_event ? &event : nullptr));
        replace_latest(run, event);
        after = out_of_order ? (event_list){1, &run->latest} : (event_list){0, nullptr};
    }
    return TENRED_OK;
}

static tenred_status enqueue_marker(execution *run, event_list after) {
    cl_event marker = nullptr;
    TRY_CL(clEnqueueMarkerWithWaitList, run->stream->queue, after.count, after.events, &marker);
    replace_latest(run, marker);
    return TENRED_OK;
}

/* On an out-of-order queue, the users of the stream's buffers form a chain. */
static tenred_status enqueue_in_chain(execution *run, event_list after) {
    tenred_stream *stream = run->stream;
    if (after.count > MAX_COPIED_EVENTS) {
        TRY(enqueue_marker(run, after));
        after = (event_list){1, &run->latest};
    }
    cl_event events[MAX_COPIED_EVENTS + 1];
    cl_uint count = 0;
    for (; count < after.count; count++)
        events[count] = after.events[count];
    if (stream->last_use)
        events[count++] = stream->last_use;
    cl_event marker = run->latest;
    run->latest = nullptr;
    run->wants_event = true;
    tenred_status status = enqueue_launches(run, (event_list){count, count ? events : nullptr});
    if (marker)
        clReleaseEvent(marker);
    /* Also after a failure, since the launches before it still run. */
    if (run->latest) {
        clRetainEvent(run->latest);
        stream_set_last_use(stream, run->latest);
    }
    return status;
}

static tenred_status enqueue(execution *run, event_list after) {
    const plan *planned = run->primitive->planned;
    tenred_stream *stream = run->stream;
    if (planned->info.launch_count == 0)
        return run->wants_event || after.count > 0 ? enqueue_marker(run, after) : TENRED_OK;
    bind_arguments(run);
    size_t scratch_size = run->has_user_scratch ? 0 : planned->scratch_size;
    if (scratch_size == 0 && planned->counter_count == 0 && !run->has_user_scratch)
        return enqueue_launches(run, after);

    /* The lock also keeps two threads' launches apart where they bring the same scratchpad. */
    pthread_mutex_lock(&stream->lock);
    tenred_status status = stream_reserve(stream, scratch_size, planned->counter_count);
    if (status == TENRED_OK) {
        run->scratch = scratch_size > 0 ? stream->scratch : (stream_buffer){};
        run->counters = planned->counter_count > 0 ? stream->counters : (stream_buffer){};
        bool is_chained = stream->out_of_order && (run->scratch.buffer || run->counters.buffer);
        status = is_chained ? enqueue_in_chain(run, after) : enqueue_launches(run, after);
    }
    pthread_mutex_unlock(&stream->lock);
    return status;
}

tenred_status tenred_primitive_execute_cl(const tenred_primitive *primitive, tenred_stream *stream,
                                          const tenred_args *args, cl_uint wait_count,
                                          const cl_event *wait_list, cl_event *done) {
    REQUIRE(primitive);
    REQUIRE(stream);
    REQUIRE(args);
    if (wait_count > 0)
        REQUIRE(wait_list);
    const tenred_primitive_desc *pd = primitive->pd;
    if (stream->engine->context != pd->engine->context ||
        stream->engine->device.id != pd->engine->device.id)
        return FAIL(TENRED_INVALID,
                    "the stream is of another context or device than the primitive");
    TRY(check_arguments(primitive, args));
    log_event(pd, primitive->planned, "execute", args);

    execution run = {.primitive = primitive,
                     .job = &pd->job,
                     .args = args,
                     .stream = stream,
                     .has_user_scratch = primitive->user_scratch_size > 0,
                     .wants_event = done != nullptr};
    tenred_status status =
        enqueue(&run, (event_list){wait_count, wait_count ? wait_list : nullptr});
    if (status == TENRED_OK && done)
        *done = run.latest;
    else
        replace_latest(&run, nullptr);
    return status;
}

tenred_status tenred_primitive_execute(const tenred_primitive *primitive, tenred_stream *stream,
                                       const tenred_args *args) {
    return tenred_primitive_execute_cl(primitive, stream, args, 0, nullptr, nullptr);
}
