#include "driver/check/walk.h"

#include "driver/check/parallel.h"

#include <stdlib.h>

/* Along a dimension, `length` coordinates at a time lie `step` apart. */
typedef struct run {
    int64_t length, step;
} run;

static run run_along(const tenred_memory_desc *md, int dim) {
    int64_t step = 1;
    for (int i = md->block_count - 1; i >= 0; i--) {
        if (md->blocks[i].dim == dim)
            return (run){md->blocks[i].size, step};
        step *= md->blocks[i].size;
    }
    return (run){INT64_MAX, md->strides[dim]};
}

static int64_t offset_along(const tenred_memory_desc *md, int dim, int64_t coordinate) {
    int64_t offset = 0, step = 1;
    for (int i = md->block_count - 1; i >= 0; i--) {
        if (md->blocks[i].dim == dim) {
            offset += coordinate % md->blocks[i].size * step;
            coordinate /= md->blocks[i].size;
        }
        step *= md->blocks[i].size;
    }
    return offset + coordinate * md->strides[dim];
}

walk walk_over(const tenred_memory_desc *md, uint32_t mask, bool includes_padding) {
    walk w = {.count = 1, .includes_padding = includes_padding};
    for (int dim = 0; dim < md->rank; dim++) {
        int64_t extent =
            includes_padding && md->padded_dims[dim] ? md->padded_dims[dim] : md->dims[dim];
        if (!(mask >> dim & 1) || extent == 1)
            continue;
        int64_t step = llabs(run_along(md, dim).step);
        int place = w.rank++;
        for (; place > 0 && llabs(run_along(md, w.dims[place - 1]).step) < step; place--) {
            w.dims[place] = w.dims[place - 1];
            w.extents[place] = w.extents[place - 1];
        }
        w.dims[place] = dim;
        w.extents[place] = extent;
        w.count *= extent;
    }
    return w;
}

void walk_coordinates(const walk *w, int64_t position, int64_t *coordinates) {
    for (int k = w->rank - 1; k >= 0; k--) {
        coordinates[w->dims[k]] = position % w->extents[k];
        position /= w->extents[k];
    }
}

static bool is_broadcast(const walk *w, const tenred_memory_desc *md, int dim) {
    return md->dims[dim] == 1 && !w->includes_padding;
}

void walk_offsets(const walk *w, const tenred_memory_desc *md, int64_t first, int count,
                  int64_t *offsets) {
    if (w->rank == 0) {
        offsets[0] = 0;
        return;
    }
    int64_t at[TENRED_MAX_DIMS] = {}, terms[TENRED_MAX_DIMS] = {}, offset = 0;
    int last = w->rank - 1, fastest = w->dims[last];
    run along = is_broadcast(w, md, fastest) ? (run){INT64_MAX, 0} : run_along(md, fastest);
    walk_coordinates(w, first, at);
    int64_t into_run = at[fastest] % along.length;

    for (int changed = 0, done = 0; done < count; into_run = 0) {
        for (int k = changed; k <= last; k++) {
            int dim = w->dims[k];
            int64_t term = is_broadcast(w, md, dim) ? 0 : offset_along(md, dim, at[dim]);
            offset += term - terms[k];
            terms[k] = term;
        }
        int64_t length =
            min_of(count - done, min_of(w->extents[last] - at[fastest], along.length - into_run));
        for (int64_t i = 0; i < length; i++)
            offsets[done++] = offset + i * along.step;
        at[fastest] += length;
        for (changed = last; changed > 0 && at[w->dims[changed]] == w->extents[changed];
             changed--) {
            at[w->dims[changed]] = 0;
            at[w->dims[changed - 1]]++;
        }
    }
}
