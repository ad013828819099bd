/* Tells the epilogue where each result lies in every destination and operand. */
#ifndef TENRED_COMMON_PLACEMENT_H
#define TENRED_COMMON_PLACEMENT_H

#include "common/table.h"

/* The arrays that follow a geometry. */
typedef struct geometry_tail {
    placement placements[MAX_TENSORS];
    uint64_t post_op_parameters[2 * TENRED_MAX_OUTPUTS * TENRED_MAX_POST_OPS];
} geometry_tail;

/* Fills in what the epilogue reads, and returns the elements of padding that it must zero. Its
 * work-items do that one element or one stretch at a time. */
int64_t place_results(geometry *g, geometry_tail *tail, table *into, const problem *job,
                      const shape *form, bool zeroes_stretches);

/* The size of a geometry as the kernels know it, and its bytes. */
size_t whole_geometry_size(const problem *job);
void write_whole_geometry(char *to, const geometry *g, const geometry_tail *tail,
                          const problem *job);

#endif
