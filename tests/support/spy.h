/* Link-time wrappers round OpenCL and the allocator. They count what is alive, fail a chosen call,
 * and make the real device answer as another one would. For one thread only. */
#ifndef TENRED_TESTS_SPY_H
#define TENRED_TESTS_SPY_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "support/support.h"

#include <tenred/opencl.h>

/* An answer of clGetDeviceInfo(), clGetPlatformInfo() or clGetEventInfo(). */
typedef struct spy_answer {
    cl_uint name;
    const void *value;
    size_t size;
} spy_answer;

#define ANSWER(name, type, ...)                                                                    \
    {name, (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__})}
#define ANSWER_TEXT(name, text) {name, text, sizeof(text)}

/* How the driver behaves; zeros leave it as it is. */
typedef struct spy_driver {
    spy_answer answers[12];
    size_t kernel_group_limit;      /* what each kernel reports; a larger launch fails */
    bool launches_any_group;        /* whatever it reported */
    cl_ulong local_memory_per_item; /* what each kernel claims to need */
    bool builds_empty_kernels;      /* which is quick, for tests that launch nothing */
    bool rejects_binaries;
    bool compiles_at_kernel_creation; /* and has no binary until then */
    bool has_no_platform;
    bool has_broken_first_platform;
} spy_driver;

typedef struct spy_state {
    spy_driver driver;

    /* The call that takes this from 1 to 0 fails, and its name is noted. */
    int64_t calls_until_failure;
    const char *failed_call;

    int64_t live_blocks;  /* of the allocator */
    int64_t live_objects; /* references to OpenCL objects */
    int64_t allocations;  /* blocks and buffers, ever */
    int64_t builds;
    int64_t awaited_events; /* by launches */
    size_t largest_group;
    char build_options[256];
    cl_program last_with_kernel;
} spy_state;

extern spy_state spy;

/* A cmocka setup or teardown. */
int spy_reset(void **state);

/* For the wrappers. */
bool spy_fails(const char *call);
bool spy_answers(cl_uint name, size_t size, void *value, size_t *full_size);

#endif
