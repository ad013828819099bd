/* Shared ownership between threads. */
#ifndef TENRED_COMMON_REFCOUNT_H
#define TENRED_COMMON_REFCOUNT_H

#include <stdatomic.h>

typedef atomic_int refcount;

static inline void refcount_retain(refcount *count) {
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}

/* True for the last owner, who frees the object. */
static inline bool refcount_release(refcount *count) {
    return atomic_fetch_sub_explicit(count, 1, memory_order_acq_rel) == 1;
}

#endif
