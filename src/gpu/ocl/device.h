/* Finding OpenCL devices, and asking each what it can do. */
#ifndef TENRED_OCL_DEVICE_H
#define TENRED_OCL_DEVICE_H

#include "common/device.h"
#include "common/digest.h"
#include "gpu/ocl/driver.h"

constexpr int MAX_CONTEXT_DEVICES = 256;

typedef struct ocl_device {
    cl_device_id id; /* NULL for one that only plans */
    cl_platform_id platform;
    tenred_device_info info;
    device_caps caps;
    digest identity;        /* of all that decides whether a binary fits */
    unsigned backends;      /* a bit for each tenred_backend that it has */
    int version;            /* of OpenCL, as 10 * major + minor */
    int compute_capability; /* NVIDIA's, likewise; or 0 */
    bool can_compile;       /* is available, with 1.2, a compiler and 64-bit integers */
    bool has_out_of_order;
    bool has_svm;
    bool has_usm;
    bool is_intel_gpu;  /* under its maker's driver, whatever the profile */
    bool is_intel_cpu;  /* likewise */
    bool is_nvidia_gpu; /* likewise */
} ocl_device;

tenred_status device_kind(cl_device_id id, tenred_device_kind *kind);
/* Gives the device its own profile and back end, and an index of -1. */
tenred_status device_query(ocl_device *device, cl_device_id id);
/* Queries the device that `kind` and `index` name. */
tenred_status device_find(ocl_device *device, tenred_device_kind kind, int index);
/* A typical device of a profile, which has every back end and runs nothing. */
void device_imagine(ocl_device *device, tenred_profile profile);
/* Applies the profile, back end and fold that `params` ask for. */
tenred_status device_configure(ocl_device *device, const tenred_engine_params *params);

#endif
