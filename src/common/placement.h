/* Tells the epilogue where each result lies in every destination and operand. */
#ifndef TENRED_COMMON_PLACEMENT_H
#define TENRED_COMMON_PLACEMENT_H

#include "common/table.h"

/* Fills in the members of `g` that the epilogue reads. The launch that runs it has `group_count`
 * work-groups, whose work-items zero padding one element or one stretch at a time. */
void place_results(geometry *g, table *into, const problem *job, const shape *form,
                   int64_t group_count, bool zeroes_stretches);

/* Whether every destination is just the results, in their order. */
bool writes_densely(const geometry *g, const problem *job);

#endif
