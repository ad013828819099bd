/* A problem as arguments for `tenred bench`. */
#ifndef TENRED_COMMON_PROBLEM_LINE_H
#define TENRED_COMMON_PROBLEM_LINE_H

#include "common/problem.h"

/* Leaves out the flags that have their defaults. `args` gives the offsets, and may be NULL. */
void print_problem_line(text *out, const problem *job, const tenred_args *args);

#endif
