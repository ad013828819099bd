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

/* As nested lists, with enough digits to tell each value from its neighbours. */
void result_print(const result *r);

#endif
