/* Whether two tensors in one address space share a byte. */
#ifndef TENRED_COMMON_OVERLAP_H
#define TENRED_COMMON_OVERLAP_H

#include "common/memory_desc.h"

typedef enum overlap {
    OVERLAP_NONE,
    OVERLAP_FOUND,
    OVERLAP_UNDECIDED, /* the strides interleave too irregularly for a short search */
} overlap;

/* For completed descriptors that are not empty. `distance` is in bytes, from element zero of `a`
 * to that of `b`. Padding counts as part of a tensor; the gaps that strides leave do not. */
overlap find_overlap(const tenred_memory_desc *a, const tenred_memory_desc *b, int64_t distance);

/* Whether equal coordinates always name the same bytes. */
bool same_layout(const tenred_memory_desc *a, const tenred_memory_desc *b);

#endif
