/* From the flags and the shapes to the library's descriptor. */
#ifndef TENRED_DRIVER_PROBLEM_H
#define TENRED_DRIVER_PROBLEM_H

#include "driver/request.h"

constexpr int MAX_NAME_LENGTH = 600;
constexpr int SHAPES_TEXT_CAPACITY = 2 * TENRED_MAX_DIMS * 20;
constexpr int MAX_REDUCER_SIZE = 1 << 16;

/* SRC:DST_n"NAME". The destination has the source's rank. */
typedef struct shapes {
    int rank;
    int64_t src[TENRED_MAX_DIMS];
    int64_t dst[TENRED_MAX_DIMS];
    char name[MAX_NAME_LENGTH + 1];
} shapes;

bool parse_shapes(const char *word, shapes *out);
/* SRC:DST, without the name. */
void format_shapes(const shapes *s, char text[SHAPES_TEXT_CAPACITY]);

/* `desc` points into the struct, so it must not move. About 200 KB. */
typedef struct problem {
    tenred_reduction_desc desc;
    int result_count;
    tenred_post_op post_ops[TENRED_MAX_OUTPUTS][TENRED_MAX_POST_OPS];
    char reducer_source[MAX_REDUCER_SIZE + 1];
} problem;

/* Describes a reduction of `src` into results with the given dims. A result's default type is
 * f32, or s64 for an index. */
bool problem_describe(problem *out, const request *r, const tenred_memory_desc *src, int dst_rank,
                      const int64_t *dst_dims);
/* The same, with the source that layout_flags describe. Under --reducer every algorithm becomes
 * TENRED_CUSTOM, since a case's --alg names what to check the reducer against. */
bool problem_from_shapes(problem *out, const request *r, const shapes *s);

#endif
