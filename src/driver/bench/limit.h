/* A reduction's limit: the time in which the fastest plain kernel reads as many bytes. */
#ifndef TENRED_DRIVER_BENCH_LIMIT_H
#define TENRED_DRIVER_BENCH_LIMIT_H

#include "driver/bench/stopwatch.h"
#include "driver/check/station.h"

typedef struct yardstick yardstick;

/* It uses the station, and remembers what it has measured with this effort and rotation. */
bool yardstick_create(yardstick **out, station *on, effort how, uint64_t rotation);
void yardstick_destroy(yardstick *y);

/* The best time so far for about this many bytes. It is measured again if `afresh`, or if it is
 * slower than `rival`, the time of the reduction itself. */
bool yardstick_limit(yardstick *y, uint64_t bytes, double rival, bool afresh, double *seconds);
/* The time of a kernel that does nothing. */
double yardstick_empty(const yardstick *y);

/* The bytes that timed calls must rotate through to pass the device's caches. */
uint64_t rotation_for(const tenred_device_info *device);

#endif
