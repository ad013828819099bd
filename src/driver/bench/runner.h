/* Does to one case what --mode asks. */
#ifndef TENRED_DRIVER_BENCH_RUNNER_H
#define TENRED_DRIVER_BENCH_RUNNER_H

#include "driver/bench/cases.h"
#include "driver/bench/limit.h"
#include "driver/bench/perf_report.h"
#include "driver/check/trial.h"

/* In the order of the summary. */
typedef enum outcome {
    PASSED,
    SKIPPED,
    MISTRUSTED, /* the rules allowed any value for every result */
    UNIMPLEMENTED,
    INVALID_ARGUMENTS,
    FAILED,
    LISTED,
    OUTCOME_COUNT,
} outcome;

/* Starts as zeros. */
typedef struct runner {
    engine_settings engine;  /* with which the station was opened */
    bench_settings settings; /* of the latest case */
    station station;
    yardstick *yardstick;
    problem problem;
    trial trial;
} runner;

/* Opens the case's engine, unless it is open. */
bool runner_prepare(runner *r, const bench_case *c);
/* Unless the case passed, the failure says why. `perf->time` stays zero if nothing was timed. */
outcome runner_run(runner *r, const bench_case *c, perf_result *perf);
void runner_close(runner *r);

/* Writes a text of the descriptor to standard output. */
bool print_desc_text(const tenred_primitive_desc *pd, tenred_text what, int launch);

#endif
