/* Checking and completing memory descriptors. */
#ifndef TENRED_COMMON_MEMORY_DESC_H
#define TENRED_COMMON_MEMORY_DESC_H

#include "common/text.h"

/* Counts of elements and spans of bytes stay below this, so sums of a few cannot overflow. */
constexpr int64_t MAX_TENSOR_SIZE = INT64_C(1) << 60;

/* Byte offsets from element zero; equal for an empty tensor. */
typedef struct byte_span {
    int64_t begin;
    int64_t end;
} byte_span;

/* The name in messages of a descriptor that is not yet part of a reduction. */
#define MEMORY_DESC_ROLE "memory descriptor"

/* Checks a type and extents, and gives `md` those and nothing else. */
tenred_status memory_desc_set_shape(tenred_memory_desc *md, tenred_type type, int rank,
                                    const int64_t *dims, const char *role);

/* Checks `given`, whose name in messages is `role`, and copies it as TENRED_LAYOUT_STRIDED, with
 * `padded_dims` filled in and everything unused zero. TENRED_LAYOUT_ANY stays as it is.
 * `md` may be `given`. */
tenred_status memory_desc_complete(tenred_memory_desc *md, const tenred_memory_desc *given,
                                   const char *role);

/* Gives `md`, whose type, dims and blocks are set, a dense layout. `order` lists its dimensions
 * from outermost to innermost; NULL means row-major. */
tenred_status memory_desc_pack(tenred_memory_desc *md, const int *order, const char *role);

/* The rest take completed descriptors. */

byte_span memory_desc_span(const tenred_memory_desc *md);
/* The product of the blocks of one dimension. */
int64_t memory_desc_block_size(const tenred_memory_desc *md, int dim);
/* How many times a dimension's stride is taken: its padded extent over its blocks. */
int64_t memory_desc_steps(const tenred_memory_desc *md, int dim);
/* The dimensions from outermost to innermost. */
void memory_desc_order(const tenred_memory_desc *md, int *order);
/* Writes the tag with the order and blocks of `md`; true if the tag alone gives its layout. */
bool memory_desc_print_tag(text *out, const tenred_memory_desc *md);

#endif
