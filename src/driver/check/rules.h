/* Everything that decides the right answer of one result, apart from the data. */
#ifndef TENRED_DRIVER_CHECK_RULES_H
#define TENRED_DRIVER_CHECK_RULES_H

#include "driver/check/walk.h"
#include "driver/values.h"

typedef struct rules {
    tenred_alg alg;
    tenred_type src, dst;
    tenred_type accumulator; /* f32 or f64 */
    double p;                /* the power to which a norm or sumsquare raises each magnitude */
    double eps, correction;
    const tenred_post_op *post_ops;
    int post_op_count;
    bool skips_nan, takes_last_tie, wraps, truncates;
    bool adds_pairs;    /* adds f16 in that type before it widens them */
    bool flushes;       /* the device turns subnormals into zero */
    bool whole_numbers; /* the data holds nothing else, so a small enough sum is exact */

    walk kept, reduced;
    tenred_memory_desc indices; /* whose offsets are the indices that arg algorithms give */
} rules;

/* `alg` stands in for the output's own, which may be TENRED_CUSTOM. The library has accepted
 * `desc`, whose destinations have the source's rank. */
rules rules_for(const tenred_reduction_desc *desc, int result, tenred_alg alg);
tenred_type rules_accumulator(const tenred_reduction_desc *desc, int result);

#endif
