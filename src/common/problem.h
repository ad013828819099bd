/* A reduction descriptor that has been checked, with every default and layout resolved. */
#ifndef TENRED_COMMON_PROBLEM_H
#define TENRED_COMMON_PROBLEM_H

#include "common/device.h"
#include "common/memory_desc.h"

/* Destinations and post-op operands together; the device's argument size may allow fewer. */
constexpr int MAX_TENSORS = TENRED_MAX_OUTPUTS + 2 * TENRED_MAX_POST_OPS;

/* A result has at most 2^this elements, so that sums of 16-bit terms fit 64 bits. */
constexpr int MAX_COUNT_BITS = 46;

typedef struct problem_tensor {
    const tenred_memory_desc *md;
    byte_span span;
    int output; /* the one that it belongs to */
} problem_tensor;

/* Points into itself, so it cannot be copied. */
typedef struct problem {
    /* Layouts are complete, axes are listed and not negative, and `p` and `state_size` are set.
     * The post-ops and the reducer's source are owned copies. */
    tenred_reduction_desc desc;
    int output_count;
    uint32_t reduced_dims; /* a bit for each dimension of the source */
    int64_t reduced_count; /* source elements in each result */
    int64_t result_count;  /* elements of each destination, without padding */
    bool computes_in_f64;
    byte_span src_span;
    int tensor_count;
    problem_tensor tensors[MAX_TENSORS]; /* the destinations, then the operands of tenred_args */
} problem;

/* On failure there is nothing to release. */
tenred_status problem_init(problem *job, const tenred_reduction_desc *desc,
                           const device_caps *device);
/* A problem with the algorithms, types, post-ops and options of `desc`, but none of its shapes. */
tenred_status problem_init_shapeless(problem *job, const tenred_reduction_desc *desc,
                                     const device_caps *device);
void problem_release(problem *job);

/* The source's dimension that a dimension of a destination or an operand stands for. */
int source_dim(const problem *job, const tenred_memory_desc *md, int dim);

/* A number as the problem's kernels read it: the bits of a float or of a double. */
uint64_t real_bits(const problem *job, double number);

static inline int post_op_count(const problem *job) {
    int count = 0;
    for (int k = 0; k < job->output_count; k++)
        count += job->desc.outputs[k].post_op_count;
    return count;
}

#endif
