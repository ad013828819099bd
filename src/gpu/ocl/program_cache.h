/* An engine's built programs. Threads that want the same one build it once, and a thread that
 * builds holds up no other. */
#ifndef TENRED_OCL_PROGRAM_CACHE_H
#define TENRED_OCL_PROGRAM_CACHE_H

#include "common/lru.h"
#include "common/plan.h"
#include "common/refcount.h"
#include "common/serial.h"
#include "gpu/ocl/build.h"

#include <pthread.h>

enum {
    ARG_GEOMETRY,
    ARG_PHASE,
    ARG_BINDINGS,
    ARG_TABLE,
    ARG_COUNTERS,
    ARG_SCRATCH,
    ARG_SOURCE,
    ARG_TENSORS
};

typedef struct program {
    lru_entry entry;
    refcount references;
    bool is_built; /* guarded by the cache's lock */
    built_kernel built;
    pthread_mutex_t lock; /* held from setting the first argument until the launch is enqueued */
    /* The serial of what each argument was last set from. A small reduction's time is that of the
     * driver's calls, so those that would change nothing are left out. */
    uint64_t arguments[ARG_TENSORS + MAX_TENSORS];
} program;

typedef struct program_cache {
    builder tools;
    int capacity;
    pthread_mutex_t lock;
    pthread_cond_t build_ended;
    lru programs; /* each with a reference */
    uint64_t compiled_count;
    uint64_t loaded_count;
} program_cache;

/* The programs of one plan, or of one prepared reduction, each with a reference. */
typedef struct program_set {
    program *programs[MAX_LAUNCHES];
    int count;
} program_set;

/* The caller fills in `tools`. */
void program_cache_init(program_cache *cache, int capacity);
void program_cache_release(program_cache *cache);
tenred_engine_stats program_cache_stats(program_cache *cache);

/* The text of a program, which the caller frees; NULL if memory ran out. */
char *program_source(const problem *job, const device_caps *caps, const variant *kind);

/* Adds a variant's program to `set`. If the device cannot run it after all, this instead empties
 * `set` and lowers the limits in `caps`, with which the caller starts again. */
tenred_status program_set_add(program_set *set, program_cache *cache, const problem *job,
                              device_caps *caps, const variant *kind);
void program_set_release(program_set *set);

#endif
