/* Time per call in a saturated queue: many calls, one wait, and the wall clock over their number.
 */
#ifndef TENRED_DRIVER_BENCH_STOPWATCH_H
#define TENRED_DRIVER_BENCH_STOPWATCH_H

#include <tenred/tenred.h>

constexpr int MAX_ROUNDS = 5;

typedef struct effort {
    int rounds;
    int64_t calls;  /* in each round; 0 makes as many as fit `seconds`, up to 100 */
    double seconds; /* for all rounds */
} effort;

/* Seconds per call, over the rounds. */
typedef struct timing {
    double median, least, mean, most;
} timing;

/* Calls are numbered from 0 on, through the warm-up and all rounds. */
typedef bool (*enqueuer)(void *context, int64_t call);

bool measure(tenred_stream *stream, enqueuer enqueue, void *context, effort how, timing *out);
double seconds_now();

#endif
