/* What the flags say of one reduction, before the shapes are known. */
#ifndef TENRED_DRIVER_REQUEST_H
#define TENRED_DRIVER_REQUEST_H

#include "driver/flags.h"

#include <limits.h>

constexpr int TAG_CAPACITY = 161;

typedef char tag_text[TAG_CAPACITY];

/* A tensor that a post-op reads. It has the destination's extent where `mask` has a bit set. */
typedef struct operand_request {
    tenred_type type;
    uint64_t mask;
    tag_text tag;
} operand_request;

typedef struct post_op_request {
    tenred_post_op_kind kind;
    double alpha, beta;
    operand_request operand, condition;
} post_op_request;

typedef struct post_op_chain {
    int count;
    post_op_request ops[TENRED_MAX_POST_OPS];
} post_op_chain;

typedef struct stride_list {
    int count; /* 0: the tag's own */
    int64_t at[TENRED_MAX_DIMS];
} stride_list;

/* A setting with one value for each result, or a single value that serves them all. */
#define PER_RESULT(type)                                                                           \
    struct {                                                                                       \
        int count;                                                                                 \
        type at[TENRED_MAX_OUTPUTS];                                                               \
    }
#define FOR_RESULT(setting, result) ((setting).at[(setting).count > 1 ? (result) : 0])

typedef struct request {
    /* reduction_flags */
    PER_RESULT(tenred_alg) algs;
    PER_RESULT(tenred_type) dst_types; /* a type of 0 was left to the default */
    PER_RESULT(double) p, eps, correction;
    PER_RESULT(post_op_chain) post_ops;
    int axis_count;
    int axes[TENRED_MAX_DIMS];
    int nan, ties, overflow, rounding; /* as the enums of tenred.h */
    tenred_acc_mode acc_mode;
    bool batch_invariant;
    char reducer_path[PATH_MAX];
    int64_t state_size;
    double scalars[TENRED_MAX_SCALARS];

    /* layout_flags */
    tenred_type src_type;
    tag_text src_tag;
    PER_RESULT(tag_text) dst_tags;
    stride_list src_strides;
    PER_RESULT(stride_list) dst_strides;
    int64_t src_offset; /* in elements */
    PER_RESULT(int64_t) dst_offsets;
    int scratchpad;
    int64_t seed;
} request;

/* The settings of both tables are a request. The first is for every command, the second for those
 * that make up their own tensors. */
extern const flag reduction_flags[];
extern const flag layout_flags[];

void request_reset(request *r);

/* Checks all of a tag that does not depend on the rank. */
bool parse_tag(span text, tag_text tag);
/* A chain such as sum+linear:2:1+add:f32:per_oc, or nothing. */
bool parse_post_ops(span text, post_op_chain *chain);

#endif
