/* An engine: a device, its context, and the caches. */
#ifndef TENRED_OCL_ENGINE_H
#define TENRED_OCL_ENGINE_H

#include "gpu/ocl/cache_folder.h"
#include "gpu/ocl/program_cache.h"

constexpr int VERDICT_COUNT = 64;

/* Whether a kind of reduction was prepared, which is slow to find out. */
typedef struct verdict {
    digest kind;
    int prepared_count;           /* when it was found out; it holds until that changes */
    const struct prepared *match; /* or NULL */
} verdict;

struct tenred_engine {
    refcount references;
    /* The handle and the streams, which each hold a reference too. The primitives in `reductions`
     * refer to the engine, so they go when nobody is left to call tenred_reduce(). */
    refcount callers;
    ocl_device device;
    cl_context context; /* NULL if it only plans */
    bool verbose;
    char bench_flags[96]; /* what selects such an engine in `tenred bench` */
    cache_folder folder;
    program_cache programs;

    pthread_mutex_t lock; /* guards the three tables */
    lru reductions;       /* of tenred_reduce() */
    lru prepared;         /* of tenred_engine_prepare() */
    verdict verdicts[VERDICT_COUNT];
    atomic_bool has_prepared;
};

tenred_engine *engine_retain(tenred_engine *engine);
void engine_release(tenred_engine *engine);
/* One more caller, who leaves with tenred_engine_destroy(). */
tenred_engine *engine_add_caller(tenred_engine *engine);
/* Refuses NULL, and an engine that only plans. */
tenred_status engine_check_runs(const tenred_engine *engine);

#endif
