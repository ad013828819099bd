#include "driver/check/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

constexpr int MAX_THREADS = 32;
constexpr int WEIGHT_OF_A_BATCH = 1 << 16; /* takes several times longer than starting a thread */

typedef struct job {
    void (*task)(void *context, int64_t index);
    void *context;
    int64_t count, batch;
    _Atomic int64_t next;
} job;

static void *work(void *argument) {
    job *j = argument;
    for (int64_t first; (first = atomic_fetch_add(&j->next, j->batch)) < j->count;)
        for (int64_t i = first; i < min_of(first + j->batch, j->count); i++)
            j->task(j->context, i);
    return nullptr;
}

void parallel_for(int64_t count, int64_t weight, void (*task)(void *context, int64_t index),
                  void *context) {
    job j = {task, context, count, divide_up(WEIGHT_OF_A_BATCH, weight + 1), 0};
    int64_t wanted = min_of(count / j.batch, MAX_THREADS);
    if (wanted > 1)
        wanted = min_of(wanted, sysconf(_SC_NPROCESSORS_ONLN));
    pthread_t helpers[MAX_THREADS];
    int started = 0;
    while (started + 1 < wanted && pthread_create(&helpers[started], nullptr, work, &j) == 0)
        started++;
    work(&j);
    while (started > 0)
        pthread_join(helpers[--started], nullptr);
}
