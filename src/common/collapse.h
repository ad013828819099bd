/* The canonical form of a problem's source: its kept and its reduced blocks, fastest first.
 * Nothing after this looks at the source's dimensions. */
#ifndef TENRED_COMMON_COLLAPSE_H
#define TENRED_COMMON_COLLAPSE_H

#include "common/problem.h"

constexpr int MAX_BLOCKS = TENRED_MAX_DIMS + TENRED_MAX_BLOCKS;

/* A coordinate is the sum, over its dimension's blocks, of position times weight. */
typedef struct block {
    int64_t size;
    int64_t stride; /* in elements */
    int64_t index_stride;
    int64_t weight; /* negative where the block was turned round */
    int dim;
} block;

typedef struct blocks {
    int count;
    block at[MAX_BLOCKS];
} blocks;

typedef struct shape {
    blocks kept;    /* merged */
    blocks reduced; /* merged, but for those of padded dimensions */
    blocks digits;  /* the kept blocks before they were merged */
    /* Of the element at position 0 of every block. */
    int64_t offset;
    int64_t index;
    int64_t coordinates[TENRED_MAX_DIMS];
    uint32_t padded_dims; /* those whose blocks reach past their extent */
    bool reduces_fastest;
} shape;

/* Blocks merge only where their indices agree too, if `uses_index`. The problem has results. */
void collapse(shape *result, const problem *job, bool uses_index);

/* Adds the blocks of one dimension, lightest first, as far as they hold coordinates below
 * `extent`. Blocks that continue one another come as one, and none has size 1. */
void add_blocks(blocks *into, const tenred_memory_desc *md, int dim, int64_t extent);

/* By the size of their strides, with zero strides last. */
void sort_blocks(blocks *all);

/* Past the last there are blocks of size 1. */
block block_at(const blocks *all, int place);

/* The product of the sizes from `first` on. */
int64_t blocks_size(const blocks *all, int first);

#endif
