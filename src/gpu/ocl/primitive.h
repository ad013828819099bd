/* Primitive descriptors and primitives. Neither changes once it is made. */
#ifndef TENRED_OCL_PRIMITIVE_H
#define TENRED_OCL_PRIMITIVE_H

#include "gpu/ocl/engine.h"

struct tenred_primitive_desc {
    refcount references;
    tenred_engine *engine;
    device_caps caps; /* the engine's, or the lower ones of its prepared programs */
    bool general;
    problem job;
    plan planned;
};

struct tenred_primitive {
    lru_entry entry; /* in the cache of tenred_reduce() */
    refcount references;
    uint64_t serial;
    tenred_primitive_desc *pd;
    const plan *planned;  /* the descriptor's, or `replanned` */
    plan replanned;       /* if a kernel allowed less than the device had promised */
    program_set programs; /* one for each launch */
    cl_mem table;
    size_t user_scratch_size; /* what the caller was told to bring */
};

/* Under TENRED_VERBOSE, prints a line for `tenred bench`, with `event` as a comment. */
void log_event(const tenred_primitive_desc *pd, const plan *planned, const char *event,
               const tenred_args *args);

#endif
