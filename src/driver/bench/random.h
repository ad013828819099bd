/* Random problems, as lines for `tenred bench`. */
#ifndef TENRED_DRIVER_BENCH_RANDOM_H
#define TENRED_DRIVER_BENCH_RANDOM_H

#include "driver/bench/settings.h"

constexpr int RANDOM_LINE_CAPACITY = 8192;

/* The same arguments give the same valid problem on every machine. */
void random_problem(const bench_settings *settings, uint64_t seed, int64_t index,
                    char line[RANDOM_LINE_CAPACITY]);

#endif
