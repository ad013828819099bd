#include "gpu/ocl/program_cache.h"

#include "gpu/ocl/source.h"

#include <inttypes.h>
#include <stdlib.h>

/* A smaller work-group may not fill a sub-group, so it uses local memory. */
constexpr int WIDEST_SUB_GROUP = 64;

static void program_release(program *released) {
    if (!refcount_release(&released->references))
        return;
    built_kernel_release(&released->built);
    pthread_mutex_destroy(&released->lock);
    free(released);
}

static void forget(program_cache *cache, program *cached) {
    lru_remove(&cache->programs, &cached->entry);
    program_release(cached);
}

/* Programs in use stay: forgetting one would free nothing, and could only cost a second build. */
static void trim(program_cache *cache) {
    for (lru_entry *entry = cache->programs.oldest, *next;
         entry && cache->programs.count > cache->capacity; entry = next) {
        next = entry->next;
        program *cached = (program *)entry;
        if (cached->is_built && atomic_load(&cached->references) == 1)
            forget(cache, cached);
    }
}

void program_cache_init(program_cache *cache, int capacity) {
    *cache = (program_cache){.capacity = capacity,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .build_ended = PTHREAD_COND_INITIALIZER};
}

void program_cache_release(program_cache *cache) {
    cache->capacity = 0;
    trim(cache);
    pthread_cond_destroy(&cache->build_ended);
    pthread_mutex_destroy(&cache->lock);
}

tenred_engine_stats program_cache_stats(program_cache *cache) {
    pthread_mutex_lock(&cache->lock);
    tenred_engine_stats stats = {.programs_compiled = cache->compiled_count,
                                 .programs_loaded = cache->loaded_count,
                                 .programs_cached = (uint64_t)cache->programs.count};
    pthread_mutex_unlock(&cache->lock);
    return stats;
}

char *program_source(const problem *job, const device_caps *caps, const variant *kind) {
    text measure = {};
    print_program(&measure, job, caps, kind);
    text source = {malloc(measure.length + 1), measure.length + 1, 0};
    if (source.data)
        print_program(&source, job, caps, kind);
    return source.data;
}

/* Called with the lock held, and gives it up while the driver works. */
static tenred_status build(program **result, program_cache *cache, const char *source, digest key) {
    program *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return OUT_OF_MEMORY("a program");
    *fresh = (program){.references = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    tenred_status status = lru_add(&cache->programs, &fresh->entry, key);
    if (status != TENRED_OK) {
        program_release(fresh);
        return status;
    }
    pthread_mutex_unlock(&cache->lock);
    status = build_kernel(&fresh->built, &cache->tools, source, key);
    pthread_mutex_lock(&cache->lock);
    pthread_cond_broadcast(&cache->build_ended);
    if (status != TENRED_OK) {
        forget(cache, fresh);
        return status;
    }
    fresh->is_built = true;
    cache->loaded_count += fresh->built.was_loaded;
    cache->compiled_count += !fresh->built.was_loaded;
    *result = fresh;
    return TENRED_OK;
}

static tenred_status find_or_build(program **result, program_cache *cache, const char *source) {
    digest key = builder_key(&cache->tools, source);
    pthread_mutex_lock(&cache->lock);
    /* If the other thread's build fails, this one tries too, and so gets its own message. */
    while ((*result = (program *)lru_find(&cache->programs, key)) && !(*result)->is_built)
        pthread_cond_wait(&cache->build_ended, &cache->lock);
    tenred_status status = *result ? TENRED_OK : build(result, cache, source, key);
    if (status == TENRED_OK) {
        refcount_retain(&(*result)->references);
        trim(cache);
    }
    pthread_mutex_unlock(&cache->lock);
    return status;
}

static tenred_status lower_limits(device_caps *caps, const built_kernel *built, int group_size) {
    /* The second test ends the search even if a plan ignores the limit. */
    if (group_size == 1 || group_size > caps->max_group_size)
        return FAIL(TENRED_UNSUPPORTED,
                    "a work-group of %d needs %" PRIu64 " bytes of local memory; the device has "
                    "%" PRId64 ", and allows this kernel a work-group of %zu",
                    group_size, (uint64_t)built->local_memory, caps->local_memory_size,
                    built->group_limit);
    bool too_large = built->group_limit > 0 && built->group_limit < (size_t)group_size;
    caps->max_group_size = too_large ? (int)built->group_limit : group_size / 2;
    if (caps->max_group_size < WIDEST_SUB_GROUP) {
        caps->backend = TENRED_BACKEND_LOCAL;
        caps->compute_capability = 0;
    }
    return TENRED_OK;
}

tenred_status program_set_add(program_set *set, program_cache *cache, const problem *job,
                              device_caps *caps, const variant *kind) {
    char *source = program_source(job, caps, kind);
    if (!source)
        return OUT_OF_MEMORY("a program's text");
    tenred_status status = find_or_build(&set->programs[set->count], cache, source);
    free(source);
    TRY(status);
    const built_kernel *built = &set->programs[set->count++]->built;
    if (built->group_limit >= (size_t)kind->group_size &&
        built->local_memory <= (cl_ulong)caps->local_memory_size)
        return TENRED_OK;
    status = lower_limits(caps, built, kind->group_size);
    program_set_release(set);
    return status;
}

void program_set_release(program_set *set) {
    while (set->count > 0)
        program_release(set->programs[--set->count]);
}
