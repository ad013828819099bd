/* A result on the host, and the ways to show it. */
#ifndef TENRED_DRIVER_RUN_RESULT_H
#define TENRED_DRIVER_RUN_RESULT_H

#include "driver/run/header.h"

typedef struct result {
    const char *name;
    tenred_type type;
    tensor_shape shape;
    uint64_t size;
    void *elements; /* row-major */
} result;

/* NumPy's choice, but f32 in place of bf16, of f8, and of an f64 that the device lacks. */
tenred_type result_default_type(tenred_alg alg, tenred_type source, bool has_f64);
/* As nested lists, with enough digits to tell each value from its neighbours. */
void result_print(const result *r);

#endif
