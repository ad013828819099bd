/* A reduction with a known answer, for tests whose subject is not the arithmetic: the sums of an
 * f32 matrix of small integers, which are exact in any order. */
#ifndef TENRED_TESTS_MATRIX_H
#define TENRED_TESTS_MATRIX_H

#include "support/support.h"

typedef struct matrix {
    tenred_reduction_desc desc;
    float *values;
    float *sums;
    size_t src_size; /* in bytes */
    size_t dst_size;
} matrix;

tenred_reduction_desc matrix_desc(int64_t rows, int64_t columns, int axis);
matrix matrix_make(int64_t rows, int64_t columns, int axis, uint64_t seed);
void matrix_free(matrix *made);

/* New buffers: the source holds the values, and the destination NaNs. */
tenred_args matrix_upload(const rig *on, const matrix *made);
void args_destroy(tenred_args *args);
void assert_sums(tenred_stream *stream, const matrix *made, tenred_arg dst);
/* Runs one such reduction through tenred_reduce(), and checks it. */
void assert_reduces(const rig *on, int64_t rows, int64_t columns, int axis);

/* An f32 sum of up to 2^size_bits elements: ranks 1 to 6, extents of every order of magnitude, and
 * any axes. */
tenred_reduction_desc random_sum(uint64_t *seed, int size_bits);

#endif
