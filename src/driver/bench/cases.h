/* benchdnn's grammar: a flag holds until it is changed, and each problem runs the cross product of
 * the comma lists that hold then. */
#ifndef TENRED_DRIVER_BENCH_CASES_H
#define TENRED_DRIVER_BENCH_CASES_H

#include "driver/bench/script.h"
#include "driver/bench/settings.h"
#include "driver/engine_flags.h"
#include "driver/problem.h"

#include <regex.h>

constexpr int MAX_CASES = 10000000;

typedef struct bench_case {
    engine_settings engine;
    bench_settings settings;
    request request;
    shapes shapes;
    const word *place;
    char *line; /* the words that repeat the case */
} bench_case;

/* Checks every word, and counts the cases without making them. */
bool cases_count(const script *s, const char *command, int64_t *count);
/* Stops, and fails, when `visit` does. */
bool cases_visit(const script *s, bool (*visit)(void *context, const bench_case *c), void *context);

/* Applies --match. It starts as zeros. */
typedef struct case_filter {
    const char *pattern; /* what `match` was compiled from */
    regex_t match;
} case_filter;

/* Takes on the case's pattern, and fails if that is no regular expression. */
bool filter_update(case_filter *filter, const bench_case *c);
bool filter_keeps(const case_filter *filter, const bench_case *c);
void filter_free(case_filter *filter);

#endif
