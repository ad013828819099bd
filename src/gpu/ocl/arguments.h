/* Everything that an execution refuses before it enqueues anything. */
#ifndef TENRED_OCL_ARGUMENTS_H
#define TENRED_OCL_ARGUMENTS_H

#include "gpu/ocl/primitive.h"

/* The argument for problem.tensors[index]. */
static inline tenred_arg tensor_arg(const problem *job, const tenred_args *args, int index) {
    return index < job->output_count ? args->dst[index] : args->operands[index - job->output_count];
}

tenred_status check_arguments(const tenred_primitive *primitive, const tenred_args *args);

#endif
