/* Memory: a buffer, or a pointer that the device shares. */
#ifndef TENRED_OCL_MEMORY_H
#define TENRED_OCL_MEMORY_H

#include "gpu/ocl/engine.h"

/* Shared virtual memory and Intel's unified shared memory differ only in these two functions. */
typedef cl_int CL_API_CALL set_pointer_function(cl_kernel kernel, cl_uint index,
                                                const void *pointer);
typedef cl_int CL_API_CALL copy_function(cl_command_queue queue, cl_bool blocking, void *to,
                                         const void *from, size_t size, cl_uint wait_count,
                                         const cl_event *wait_list, cl_event *done);

struct tenred_memory {
    tenred_engine *engine;
    uint64_t serial;
    size_t size;
    cl_mem_flags flags;
    cl_mem buffer; /* NULL for a pointer, and if it is empty */
    void *wrapped; /* the host's bytes under the buffer, or NULL */

    void *pointer;
    set_pointer_function *set_pointer;
    copy_function *copy;

    /* Where its first byte lies, which shows aliases: an offset in the buffer `space`, or, if that
     * is NULL, an address. */
    cl_mem space;
    uint64_t place;
};

/* Makes a handle of `draft`. Takes over one reference to its buffer, on failure too. */
tenred_status memory_assemble(tenred_memory **memory, const tenred_memory *draft);
/* Refuses a size that the device's kernels cannot address. */
tenred_status memory_check_reach(const tenred_engine *engine, size_t size);

#endif
