/* The line that modes P and F print for each case. */
#ifndef TENRED_DRIVER_BENCH_PERF_REPORT_H
#define TENRED_DRIVER_BENCH_PERF_REPORT_H

#include "driver/bench/stopwatch.h"

#include <stdio.h>

/* Times are in seconds. */
typedef struct perf_result {
    int64_t index;
    const char *name, *line, *schedule, *device;
    timing time;
    double limit, empty, creation;
    uint64_t bytes;
} perf_result;

/* A template is def, csv, or text with fields such as %-time%. */
bool perf_template_check(const char *template);
/* Only csv has one. */
void perf_print_header(FILE *out, const char *template);
void perf_print(FILE *out, const char *template, const perf_result *result);

#endif
