/* OpenCL's header as the library sees it, and OpenCL's errors as statuses. */
#ifndef TENRED_OCL_DRIVER_H
#define TENRED_OCL_DRIVER_H

/* The baseline is 1.2. Anything newer is declared, but called only after a query. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_SILENCE_DEPRECATION
#include "tenred/opencl.h"

#include "common/error.h"

void set_driver_error(const char *function, cl_int code);

static inline tenred_status driver_status(const char *function, cl_int code) {
    if (code == CL_SUCCESS)
        return TENRED_OK;
    set_driver_error(function, code);
    return code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE
               ? TENRED_OUT_OF_MEMORY
               : TENRED_DRIVER_ERROR;
}

/* Calls an OpenCL function that returns its error code, and gives a status. */
#define CALL_CL(function, ...) driver_status(#function, function(__VA_ARGS__))
#define TRY_CL(function, ...) TRY(driver_status(#function, function(__VA_ARGS__)))

#endif
