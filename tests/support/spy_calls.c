/* The wrappers. The build passes --wrap for each line that starts with one of the WRAP macros. */
#include "support/spy.h"

#include <stdio.h>
#include <string.h>

#define FAILURE CL_OUT_OF_RESOURCES
constexpr int PLATFORM_NOT_FOUND_KHR = -1001;
#define INTEL_LARGE_BUFFER_OPTION " -cl-intel-greater-than-4GB-buffer-required"

// NOLINTBEGIN(bugprone-macro-parentheses): lists of arguments bring their own
#define REAL(name) __real_##name
#define WRAP(name, type, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

/* A call that may fail, and that otherwise passes through. */
#define WRAP_CALL(name, parameters, arguments)                                                     \
    WRAP(name, cl_int, parameters) {                                                               \
        return spy_fails(#name) ? FAILURE : REAL(name) arguments;                                  \
    }

/* The same, for a query that the played driver may answer itself. */
#define WRAP_QUERY(name, type)                                                                     \
    WRAP(name, cl_int, (type object, QUERY)) {                                                     \
        if (spy_fails(#name))                                                                      \
            return FAILURE;                                                                        \
        return spy_answers(what, size, value, full_size)                                           \
                   ? CL_SUCCESS                                                                    \
                   : REAL(name)(object, what, size, value, full_size);                             \
    }

/* The same, with a parameter `done`. */
#define WRAP_ENQUEUE(name, parameters, arguments)                                                  \
    WRAP(name, cl_int, parameters) {                                                               \
        return spy_fails(#name) ? FAILURE : count_event(REAL(name) arguments, done);               \
    }

/* The same, with a parameter `code`. */
#define WRAP_CREATE(name, type, parameters, arguments)                                             \
    WRAP(name, type, parameters) {                                                                 \
        return spy_fails(#name) ? refuse(code, FAILURE) : count_object(REAL(name) arguments);      \
    }

#define WRAP_REFERENCE(name, type, change)                                                         \
    WRAP(name, cl_int, (type object)) {                                                            \
        spy.live_objects += (change);                                                              \
        return REAL(name)(object);                                                                 \
    }

#define WRAP_RETAIN(name, type)                                                                    \
    WRAP(name, cl_int, (type object)) {                                                            \
        return spy_fails(#name) ? FAILURE : REAL(name)(count_object(object));                      \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define QUERY cl_uint what, size_t size, void *value, size_t *full_size
#define WAITS cl_uint wait_count, const cl_event *wait_list, cl_event *done

static void *count_block(void *block) {
    spy.live_blocks += block != nullptr;
    spy.allocations++;
    return block;
}

static void *count_object(void *object) {
    spy.live_objects += object != nullptr;
    return object;
}

static cl_int count_event(cl_int code, const cl_event *done) {
    spy.live_objects += code == CL_SUCCESS && done;
    return code;
}

static void *refuse(cl_int *code, cl_int failure) {
    *code = failure;
    return nullptr;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
// clang-format off
WRAP_CALL(clGetCommandQueueInfo, (cl_command_queue queue, QUERY), (queue, what, size, value, full_size))
WRAP_CALL(clGetMemObjectInfo, (cl_mem buffer, QUERY), (buffer, what, size, value, full_size))
WRAP_CALL(clGetProgramBuildInfo, (cl_program program, cl_device_id device, QUERY),
          (program, device, what, size, value, full_size))
WRAP_CALL(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
          (kernel, index, size, value))
WRAP_CALL(clSetKernelArgSVMPointer, (cl_kernel kernel, cl_uint index, const void *value),
          (kernel, index, value))
WRAP_CALL(clFlush, (cl_command_queue queue), (queue))
WRAP_CALL(clFinish, (cl_command_queue queue), (queue))
WRAP_CALL(clWaitForEvents, (cl_uint count, const cl_event *events), (count, events))

WRAP_ENQUEUE(clEnqueueMarkerWithWaitList, (cl_command_queue queue, WAITS), (queue, wait_count, wait_list, done))
WRAP_ENQUEUE(clEnqueueBarrierWithWaitList, (cl_command_queue queue, WAITS), (queue, wait_count, wait_list, done))
WRAP_ENQUEUE(clEnqueueReadBuffer,
             (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size, void *data, WAITS),
             (queue, buffer, blocks, offset, size, data, wait_count, wait_list, done))
WRAP_ENQUEUE(clEnqueueWriteBuffer,
             (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size, const void *data, WAITS),
             (queue, buffer, blocks, offset, size, data, wait_count, wait_list, done))
WRAP_ENQUEUE(clEnqueueSVMMemcpy,
             (cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t size, WAITS),
             (queue, blocks, to, from, size, wait_count, wait_list, done))

WRAP_CREATE(clCreateContext, cl_context,
            (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
             void (*notify)(const char *, const void *, size_t, void *), void *user, cl_int *code),
            (properties, count, devices, notify, user, code))
WRAP_CREATE(clCreateCommandQueue, cl_command_queue,
            (cl_context context, cl_device_id device, cl_command_queue_properties properties, cl_int *code),
            (context, device, properties, code))

WRAP_RETAIN(clRetainContext, cl_context)
WRAP_RETAIN(clRetainCommandQueue, cl_command_queue)
WRAP_RETAIN(clRetainMemObject, cl_mem)
WRAP_REFERENCE(clRetainEvent, cl_event, 1)
WRAP_REFERENCE(clReleaseContext, cl_context, -1)
WRAP_REFERENCE(clReleaseCommandQueue, cl_command_queue, -1)
WRAP_REFERENCE(clReleaseMemObject, cl_mem, -1)
WRAP_REFERENCE(clReleaseProgram, cl_program, -1)
WRAP_REFERENCE(clReleaseKernel, cl_kernel, -1)
WRAP_REFERENCE(clReleaseEvent, cl_event, -1)

WRAP(malloc, void *, (size_t size)) {
    return spy_fails("malloc") ? nullptr : count_block(REAL(malloc)(size));
}

WRAP(calloc, void *, (size_t count, size_t size)) {
    return spy_fails("calloc") ? nullptr : count_block(REAL(calloc)(count, size));
}

WRAP(strdup, char *, (const char *string)) {
    return spy_fails("strdup") ? nullptr : count_block(REAL(strdup)(string));
}

WRAP(realloc, void *, (void *block, size_t size)) {
    if (spy_fails("realloc"))
        return nullptr;
    spy.live_blocks -= block != nullptr;
    return count_block(REAL(realloc)(block, size));
}

WRAP(free, void, (void *block)) {
    spy.live_blocks -= block != nullptr;
    REAL(free)(block);
}

WRAP(clGetPlatformIDs, cl_int, (cl_uint capacity, cl_platform_id *platforms, cl_uint *count)) {
    if (spy_fails("clGetPlatformIDs"))
        return FAILURE;
    if (spy.driver.has_no_platform)
        return PLATFORM_NOT_FOUND_KHR;
    if (!spy.driver.has_broken_first_platform)
        return REAL(clGetPlatformIDs)(capacity, platforms, count);
    platforms[0] = nullptr;
    cl_int code = REAL(clGetPlatformIDs)(capacity - 1, platforms + 1, count);
    ++*count;
    return code;
}

WRAP(clGetDeviceIDs, cl_int,
     (cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id *devices, cl_uint *count)) {
    if (spy_fails("clGetDeviceIDs"))
        return CL_OUT_OF_HOST_MEMORY;
    return platform ? REAL(clGetDeviceIDs)(platform, type, capacity, devices, count) : FAILURE;
}

WRAP_QUERY(clGetPlatformInfo, cl_platform_id)
WRAP_QUERY(clGetDeviceInfo, cl_device_id)
WRAP_QUERY(clGetContextInfo, cl_context)
WRAP_QUERY(clGetEventInfo, cl_event)

WRAP(clCreateBuffer, cl_mem, (cl_context context, cl_mem_flags flags, size_t size, void *data, cl_int *code)) {
    if (spy_fails("clCreateBuffer"))
        return refuse(code, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    spy.allocations++;
    return count_object(REAL(clCreateBuffer)(context, flags, size, data, code));
}

WRAP(clCreateProgramWithSource, cl_program,
     (cl_context context, cl_uint count, const char **texts, const size_t *lengths, cl_int *code)) {
    static const char *empty_kernel[] = {"kernel void reduce(void) {}"};
    if (spy_fails("clCreateProgramWithSource"))
        return refuse(code, FAILURE);
    texts = spy.driver.builds_empty_kernels ? empty_kernel : texts;
    return count_object(REAL(clCreateProgramWithSource)(context, count, texts, lengths, code));
}

WRAP(clCreateProgramWithBinary, cl_program,
     (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *sizes,
      const unsigned char **binaries, cl_int *statuses, cl_int *code)) {
    if (spy_fails("clCreateProgramWithBinary") || spy.driver.rejects_binaries)
        return refuse(code, CL_INVALID_BINARY);
    return count_object(REAL(clCreateProgramWithBinary)(context, count, devices, sizes, binaries, statuses, code));
}

WRAP(clBuildProgram, cl_int,
     (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
      void (*notify)(cl_program, void *), void *user)) {
    if (spy_fails("clBuildProgram"))
        return CL_BUILD_PROGRAM_FAILURE;
    spy.builds++;
    if (program == spy.last_with_kernel) /* a new program, with the handle of one that is gone */
        spy.last_with_kernel = nullptr;
    snprintf(spy.build_options, sizeof spy.build_options, "%s", options);
    /* The real driver is not an Intel GPU's. */
    char known[sizeof spy.build_options];
    const char *unknown = strstr(options, INTEL_LARGE_BUFFER_OPTION);
    snprintf(known, unknown ? (size_t)(unknown - options) + 1 : sizeof known, "%s", options);
    return REAL(clBuildProgram)(program, count, devices, known, notify, user);
}

WRAP(clCreateKernel, cl_kernel, (cl_program program, const char *name, cl_int *code)) {
    if (spy_fails("clCreateKernel"))
        return refuse(code, FAILURE);
    spy.last_with_kernel = program;
    return count_object(REAL(clCreateKernel)(program, name, code));
}

WRAP(clGetProgramInfo, cl_int, (cl_program program, QUERY)) {
    bool is_early = spy.driver.compiles_at_kernel_creation && program != spy.last_with_kernel;
    if (spy_fails("clGetProgramInfo") || (is_early && what == CL_PROGRAM_BINARIES))
        return FAILURE;
    return REAL(clGetProgramInfo)(program, what, size, value, full_size);
}

WRAP(clGetKernelWorkGroupInfo, cl_int, (cl_kernel kernel, cl_device_id device, QUERY)) {
    if (spy_fails("clGetKernelWorkGroupInfo"))
        return FAILURE;
    cl_int code = REAL(clGetKernelWorkGroupInfo)(kernel, device, what, size, value, full_size);
    if (what == CL_KERNEL_WORK_GROUP_SIZE && spy.driver.kernel_group_limit)
        *(size_t *)value = spy.driver.kernel_group_limit;
    if (what == CL_KERNEL_LOCAL_MEM_SIZE && spy.driver.local_memory_per_item) {
        size_t required[3];
        code = REAL(clGetKernelWorkGroupInfo)(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, nullptr);
        *(cl_ulong *)value = required[0] * spy.driver.local_memory_per_item;
    }
    return code;
}

WRAP(clEnqueueNDRangeKernel, cl_int,
     (cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset, const size_t *items,
      const size_t *group, WAITS)) {
    if (spy_fails("clEnqueueNDRangeKernel"))
        return FAILURE;
    if (*items == 0) /* as before OpenCL 2.1 */
        return CL_INVALID_GLOBAL_WORK_SIZE;
    if (spy.driver.kernel_group_limit && !spy.driver.launches_any_group && *group > spy.driver.kernel_group_limit)
        return CL_INVALID_WORK_GROUP_SIZE;
    spy.awaited_events += wait_count;
    spy.largest_group = *group > spy.largest_group ? *group : spy.largest_group;
    return count_event(REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, items, group, wait_count, wait_list, done), done);
}
// clang-format on
// NOLINTEND(bugprone-reserved-identifier)
