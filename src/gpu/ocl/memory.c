#include "gpu/ocl/memory.h"

#include "gpu/ocl/stream.h"

#include <inttypes.h>
#include <stdlib.h>

tenred_status memory_assemble(tenred_memory **memory, const tenred_memory *draft) {
    tenred_memory *created = malloc(sizeof *created);
    if (!created) {
        if (draft->buffer)
            clReleaseMemObject(draft->buffer);
        return OUT_OF_MEMORY("a memory object");
    }
    *created = *draft;
    created->serial = new_serial();
    engine_retain(created->engine);
    *memory = created;
    return TENRED_OK;
}

tenred_status memory_check_reach(const tenred_engine *engine, size_t size) {
    const ocl_device *device = &engine->device;
    if (device->is_intel_gpu && device->info.max_buffer_size <= INTEL_SMALL_BUFFER_LIMIT &&
        size > INTEL_SMALL_BUFFER_LIMIT)
        return FAIL(TENRED_UNSUPPORTED, "the memory has %zu bytes, but kernels on %s reach 4 GiB",
                    size, device->info.name);
    return TENRED_OK;
}

static tenred_status create_buffer(tenred_memory **memory, tenred_engine *engine, size_t size,
                                   cl_mem_flags flags, void *data) {
    REQUIRE(memory);
    TRY(engine_check_runs(engine));
    const tenred_device_info *device = &engine->device.info;
    if (size > device->max_buffer_size)
        return FAIL(TENRED_UNSUPPORTED,
                    "%zu bytes do not fit in one buffer; the largest on %s has %" PRIu64, size,
                    device->name, device->max_buffer_size);
    tenred_memory draft = {
        .engine = engine, .size = size, .flags = flags, .wrapped = data, .place = (uintptr_t)data};
    if (size > 0) {
        cl_int code;
        draft.buffer = clCreateBuffer(engine->context, flags, size, data, &code);
        TRY(driver_status("clCreateBuffer", code));
    }
    draft.space = data ? nullptr : draft.buffer;
    return memory_assemble(memory, &draft);
}

tenred_status tenred_memory_create(tenred_memory **memory, tenred_engine *engine, size_t size) {
    return create_buffer(memory, engine, size, CL_MEM_READ_WRITE, nullptr);
}

tenred_status tenred_memory_wrap(tenred_memory **memory, tenred_engine *engine, void *data,
                                 size_t size, bool read_only) {
    if (size > 0)
        REQUIRE(data);
    cl_mem_flags access = read_only ? CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY : CL_MEM_READ_WRITE;
    return create_buffer(memory, engine, size, CL_MEM_USE_HOST_PTR | access, data);
}

static tenred_status locate(tenred_memory *draft) {
    cl_mem buffer = draft->buffer;
    cl_mem parent;
    size_t offset;
    TRY_CL(clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent,
           nullptr);
    TRY_CL(clGetMemObjectInfo, buffer, CL_MEM_OFFSET, sizeof offset, &offset, nullptr);
    cl_mem whole = parent ? parent : buffer;
    void *address = nullptr;
    if (draft->flags & CL_MEM_USE_HOST_PTR)
        TRY_CL(clGetMemObjectInfo, whole, CL_MEM_HOST_PTR, sizeof address, &address, nullptr);
    draft->wrapped = address ? (char *)address + offset : nullptr;
    draft->space = address ? nullptr : whole;
    draft->place = (uintptr_t)address + offset;
    return TENRED_OK;
}

tenred_status tenred_memory_from_cl(tenred_memory **memory, tenred_engine *engine, cl_mem buffer) {
    REQUIRE(memory);
    REQUIRE(buffer);
    TRY(engine_check_runs(engine));
    tenred_memory draft = {.engine = engine, .buffer = buffer};
    cl_mem_object_type type;
    cl_context context;
    TRY_CL(clGetMemObjectInfo, buffer, CL_MEM_TYPE, sizeof type, &type, nullptr);
    TRY_CL(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT, sizeof(cl_context), &context, nullptr);
    TRY_CL(clGetMemObjectInfo, buffer, CL_MEM_SIZE, sizeof draft.size, &draft.size, nullptr);
    TRY_CL(clGetMemObjectInfo, buffer, CL_MEM_FLAGS, sizeof draft.flags, &draft.flags, nullptr);
    if (type != CL_MEM_OBJECT_BUFFER)
        return FAIL(TENRED_INVALID, "the cl_mem is of type 0x%X; it must be a buffer", type);
    if (context != engine->context)
        return FAIL(TENRED_INVALID, "the buffer is of another context than the engine");
    TRY(memory_check_reach(engine, draft.size));
    TRY(locate(&draft));
    TRY_CL(clRetainMemObject, buffer);
    return memory_assemble(memory, &draft);
}

void tenred_memory_destroy(tenred_memory *memory) {
    if (!memory)
        return;
    if (memory->buffer)
        clReleaseMemObject(memory->buffer);
    engine_release(memory->engine);
    free(memory);
}

size_t tenred_memory_size(const tenred_memory *memory) {
    return memory ? memory->size : 0;
}

cl_mem tenred_memory_get_cl_buffer(const tenred_memory *memory) {
    return memory ? memory->buffer : nullptr;
}

void *tenred_memory_get_pointer(const tenred_memory *memory) {
    return memory ? memory->pointer : nullptr;
}

static tenred_status check_transfer(const tenred_memory *memory, const tenred_stream *stream,
                                    size_t offset, const void *data, size_t size) {
    REQUIRE(memory);
    REQUIRE(stream);
    if (size > 0)
        REQUIRE(data);
    if (memory->engine->context != stream->engine->context)
        return FAIL(TENRED_INVALID, "the memory is of another context than the stream");
    if (offset > memory->size || size > memory->size - offset)
        return FAIL(TENRED_INVALID, "%zu bytes at offset %zu do not lie in a memory of %zu bytes",
                    size, offset, memory->size);
    return TENRED_OK;
}

static tenred_status copy_pointer(const tenred_memory *memory, tenred_stream *stream, void *to,
                                  const void *from, size_t size) {
    if (to == from)
        return tenred_stream_wait(stream);
    cl_event done;
    TRY(driver_status("copying shared memory",
                      memory->copy(stream->queue, CL_FALSE, to, from, size, 0, nullptr, &done)));
    return stream_await(stream, done);
}

tenred_status tenred_memory_write(tenred_memory *memory, tenred_stream *stream, size_t offset,
                                  const void *data, size_t size) {
    TRY(check_transfer(memory, stream, offset, data, size));
    if (memory->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS))
        return FAIL(TENRED_INVALID, "the memory is read-only to the host, so it cannot be written");
    if (size == 0)
        return tenred_stream_wait(stream);
    TRY(stream_order(stream));
    if (memory->pointer)
        return copy_pointer(memory, stream, (char *)memory->pointer + offset, data, size);
    cl_event done;
    TRY_CL(clEnqueueWriteBuffer, stream->queue, memory->buffer, CL_FALSE, offset, size, data, 0,
           nullptr, &done);
    return stream_await(stream, done);
}

tenred_status tenred_memory_read(tenred_memory *memory, tenred_stream *stream, size_t offset,
                                 void *data, size_t size) {
    TRY(check_transfer(memory, stream, offset, data, size));
    if (size == 0)
        return tenred_stream_wait(stream);
    TRY(stream_order(stream));
    if (memory->pointer)
        return copy_pointer(memory, stream, data, (char *)memory->pointer + offset, size);
    cl_event done;
    TRY_CL(clEnqueueReadBuffer, stream->queue, memory->buffer, CL_FALSE, offset, size, data, 0,
           nullptr, &done);
    return stream_await(stream, done);
}

tenred_status tenred_memory_sync(tenred_memory *memory, tenred_stream *stream) {
    TRY(check_transfer(memory, stream, 0, nullptr, 0));
    if (!memory->wrapped || memory->flags & CL_MEM_READ_ONLY)
        return tenred_stream_wait(stream);
    /* OpenCL lets a buffer be read into the very bytes that it wraps, to bring them up to date. */
    return tenred_memory_read(memory, stream, 0, memory->wrapped, memory->size);
}
