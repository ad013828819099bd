#ifndef TENRED_DRIVER_CHECK_PARALLEL_H
#define TENRED_DRIVER_CHECK_PARALLEL_H

#include <stdint.h>

/* Calls task(context, i) for each i below `count`, on as many cores as that much work is worth.
 * `weight` is about the number of elements that one task handles. */
void parallel_for(int64_t count, int64_t weight, void (*task)(void *context, int64_t index),
                  void *context);

static inline int64_t min_of(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t divide_up(int64_t count, int64_t size) {
    return (count + size - 1) / size;
}

#endif
