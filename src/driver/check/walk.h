/* Where logical coordinates lie in memory. An element's offset is a sum of one term for each
 * dimension, so separate walks over the kept and the reduced dimensions add up. */
#ifndef TENRED_DRIVER_CHECK_WALK_H
#define TENRED_DRIVER_CHECK_WALK_H

#include <tenred/tenred.h>

/* Numbers every combination of coordinates in some dimensions; the last dimension is fastest. */
typedef struct walk {
    int rank;
    int dims[TENRED_MAX_DIMS];
    int64_t extents[TENRED_MAX_DIMS];
    int64_t count;
    bool includes_padding;
} walk;

/* Over the dimensions in `mask`, as nearly in the order of memory as whole dimensions allow. */
walk walk_over(const tenred_memory_desc *md, uint32_t mask, bool includes_padding);

/* The offsets in `md`, in elements, of `count` positions from `first` on. `md` need not be the
 * tensor that the walk was made for, and is broadcast where its extent is 1. */
void walk_offsets(const walk *w, const tenred_memory_desc *md, int64_t first, int count,
                  int64_t *offsets);
/* Sets only the coordinates of the walk's own dimensions. */
void walk_coordinates(const walk *w, int64_t position, int64_t *coordinates);

#endif
