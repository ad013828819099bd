/* What the drafts of the GPU schedules share. */
#ifndef TENRED_COMMON_DRAFT_GPU_H
#define TENRED_COMMON_DRAFT_GPU_H

#include "common/draft.h"

/* A run of this many vectors takes windows even if it is aligned, since they then cost nothing and
 * the source may start anywhere. */
constexpr int LONG_RUN = 16384;
/* Lanes whose vectors make a cache line. */
constexpr int LANES_PER_LINE = GPU_CACHE_LINE / VECTOR_SIZE;

static inline int64_t vector_length(const draft *d, const variant *v) {
    return INT64_C(4) * v->vector_words / d->element_size;
}

/* The bitwise or of the strides from block `first` on. */
static inline int64_t strides_from(const blocks *all, int first) {
    int64_t strides = 0;
    for (int i = first; i < all->count; i++)
        strides |= all->at[i].stride;
    return strides;
}

int64_t local_memory_size(const draft *d, const variant *v);
bool block_reads_fit(const draft *d, int64_t lanes);
/* Whether every vector is aligned if the source's lowest element is. */
bool vectors_are_aligned(const draft *d);
bool allows_windows(const draft *d);
void fit_unroll(draft *d, int64_t lanes);

/* Whether short rows of neighbouring results adjoin, often enough to be read as columns. */
bool has_rows_inside(const draft *d);

/* These two draft any problem whose fastest block suits them. They return false if they would waste
 * much of what they read or of their lanes. */
bool draft_gpu_rows(draft *d);
bool draft_gpu_columns(draft *d);
/* False, with nothing changed, if the staged schedule cannot run this problem. */
bool draft_staged(draft *d);

#endif
