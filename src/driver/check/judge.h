/* Compares each element of one result with the reference. */
#ifndef TENRED_DRIVER_CHECK_JUDGE_H
#define TENRED_DRIVER_CHECK_JUDGE_H

#include "driver/check/rules.h"
#include "driver/check/tensor.h"

constexpr int MAX_LISTED_POINTS = 10;

typedef struct evidence {
    const tensor *src;
    const tensor *before, *after; /* the destination */
    const tensor *operands;       /* of this result's post-ops, as in tenred_args */
} evidence;

typedef struct verdict {
    int64_t wrong;
    int64_t open; /* elements for which the rules allow any value */
    int listed;   /* the first wrong ones */
    struct {
        int64_t position;
        char text[400];
    } points[MAX_LISTED_POINTS];
} verdict;

/* Fails only for want of memory. */
bool judge(const rules *r, const evidence *e, verdict *out);

#endif
