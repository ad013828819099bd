/* tenred inside a program that already uses OpenCL. The rules of tenred.h hold here too.
 * A handle that is passed in is retained; one that is handed back is borrowed. */
#ifndef TENRED_OPENCL_H
#define TENRED_OPENCL_H

#include "tenred.h"

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* `params` may be NULL; its `kind` and `index` are ignored. */
TENRED_API tenred_status tenred_engine_from_cl(tenred_engine **engine, cl_context context,
                                               cl_device_id device,
                                               const tenred_engine_params *params);
TENRED_API cl_context tenred_engine_get_cl_context(const tenred_engine *engine);
TENRED_API cl_device_id tenred_engine_get_cl_device(const tenred_engine *engine);

/* The queue may be in-order or out-of-order. */
TENRED_API tenred_status tenred_stream_from_cl(tenred_stream **stream, tenred_engine *engine,
                                               cl_command_queue queue);
TENRED_API cl_command_queue tenred_stream_get_cl_queue(const tenred_stream *stream);

TENRED_API tenred_status tenred_memory_from_cl(tenred_memory **memory, tenred_engine *engine,
                                               cl_mem buffer);
/* `size` bytes of shared virtual memory, or of Intel's unified shared memory, from the engine's
 * context. They stay the caller's, and must outlive the work that uses them. */
TENRED_API tenred_status tenred_memory_from_svm(tenred_memory **memory, tenred_engine *engine,
                                                void *pointer, size_t size);
TENRED_API tenred_status tenred_memory_from_usm(tenred_memory **memory, tenred_engine *engine,
                                                void *pointer, size_t size);
/* NULL for memory that was made from a pointer, or that is empty. */
TENRED_API cl_mem tenred_memory_get_cl_buffer(const tenred_memory *memory);
/* NULL for a buffer. */
TENRED_API void *tenred_memory_get_pointer(const tenred_memory *memory);

/* As tenred_primitive_execute() and tenred_reduce(), starting after the events of `wait_list`.
 * If `done` is not NULL it receives an event, which the caller releases. */
TENRED_API tenred_status tenred_primitive_execute_cl(const tenred_primitive *primitive,
                                                     tenred_stream *stream, const tenred_args *args,
                                                     cl_uint wait_count, const cl_event *wait_list,
                                                     cl_event *done);
TENRED_API tenred_status tenred_reduce_cl(tenred_stream *stream, const tenred_reduction_desc *desc,
                                          const tenred_args *args, cl_uint wait_count,
                                          const cl_event *wait_list, cl_event *done);

#ifdef __cplusplus
}
#endif

#endif
