/* All that the planner knows of a device: a plain struct, so that tests can make one up. */
#ifndef TENRED_COMMON_DEVICE_H
#define TENRED_COMMON_DEVICE_H

#include "tenred/tenred.h"

typedef struct device_caps {
    tenred_profile profile; /* never AUTO */
    tenred_backend backend; /* never AUTO */
    int64_t max_fold;       /* 0: no cap */
    int compute_units;
    int max_group_size;
    int64_t local_memory_size;
    int max_argument_size;
    int sub_group_size;     /* the one to require of the Intel back end; 16 where it is offered */
    int compute_capability; /* 10 * major + minor under the NVIDIA back end, else 0 */
    bool has_f64;
    bool has_quick_f64; /* at half the rate of f32 */
    bool has_f16;       /* cl_khr_fp16 */
} device_caps;

/* The back end that a profile uses on a device that has it. */
tenred_backend profile_backend(tenred_profile kind);

/* A typical device of a profile, for planning without one. */
device_caps typical_device(tenred_profile kind);

#endif
