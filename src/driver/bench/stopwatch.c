#include "driver/bench/stopwatch.h"

#include "driver/failure.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

constexpr int LEAST_CALLS = 2;
constexpr int MOST_CALLS = 100;

typedef struct queue {
    tenred_stream *stream;
    enqueuer enqueue;
    void *context;
    int64_t calls_made;
} queue;

double seconds_now() {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static bool time_round(queue *q, int64_t calls, double *seconds) {
    double start = seconds_now();
    for (int64_t i = 0; i < calls; i++)
        if (!q->enqueue(q->context, q->calls_made++))
            return false;
    if (!succeeded(tenred_stream_wait(q->stream)))
        return false;
    *seconds = (seconds_now() - start) / calls;
    return true;
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

bool measure(tenred_stream *stream, enqueuer enqueue, void *context, effort how, timing *out) {
    queue q = {stream, enqueue, context, 0};
    double guess, times[MAX_ROUNDS];
    /* Some drivers finish compiling in the first call. */
    if (!time_round(&q, 1, &guess) || !time_round(&q, LEAST_CALLS, &guess))
        return false;
    int64_t calls = how.calls;
    if (calls == 0)
        calls = (int64_t)fmin(fmax(how.seconds / how.rounds / guess, LEAST_CALLS), MOST_CALLS);
    if (!time_round(&q, calls / 4 + 1, &guess))
        return false;
    double total = 0;
    for (int i = 0; i < how.rounds; i++) {
        if (!time_round(&q, calls, &times[i]))
            return false;
        total += times[i];
    }
    qsort(times, how.rounds, sizeof *times, compare_times);
    *out = (timing){times[how.rounds / 2], times[0], total / how.rounds, times[how.rounds - 1]};
    return true;
}
