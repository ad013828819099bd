/* From a program's text to a kernel: by way of a stored binary, or else of the compiler. */
#ifndef TENRED_OCL_BUILD_H
#define TENRED_OCL_BUILD_H

#include "gpu/ocl/device.h"

/* An Intel GPU's kernels reach this far into a buffer, unless they are built for more. */
constexpr uint64_t INTEL_SMALL_BUFFER_LIMIT = UINT64_C(1) << 32;

typedef struct builder {
    cl_context context;
    const ocl_device *device;
    tenred_binary_store store;
    char options[128];
} builder;

typedef struct built_kernel {
    cl_program program;
    cl_kernel kernel;
    size_t group_limit;    /* the largest work-group that it runs in */
    cl_ulong local_memory; /* that it needs, in bytes */
    bool was_loaded;       /* and not compiled */
} built_kernel;

void builder_init(builder *tools, cl_context context, const ocl_device *device,
                  tenred_binary_store store);
/* Stands for the source, the options, the device and the driver. */
digest builder_key(const builder *tools, const char *source);
/* On failure there is nothing to release. */
tenred_status build_kernel(built_kernel *built, const builder *tools, const char *source,
                           digest key);
void built_kernel_release(built_kernel *built);

#endif
