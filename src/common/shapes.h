/* The half of checking a problem that concerns axes, extents and layouts. */
#ifndef TENRED_COMMON_SHAPES_H
#define TENRED_COMMON_SHAPES_H

#include "common/problem.h"

/* Completes the descriptors of a problem whose tensors are listed, and counts its elements. */
tenred_status resolve_shapes(problem *job);

typedef struct tensor_name {
    char text[32];
} tensor_name;

/* What messages call one of the problem's tensors. */
tensor_name tensor_role(const problem *job, int tensor);

#endif
