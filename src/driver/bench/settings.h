/* The flags that only `tenred bench` has. */
#ifndef TENRED_DRIVER_BENCH_SETTINGS_H
#define TENRED_DRIVER_BENCH_SETTINGS_H

#include "driver/flags.h"

/* In the order of their letters in MODE_LETTERS. */
enum {
    MODE_CHECK = 1 << 0,
    MODE_TIME = 1 << 1,
    MODE_FAST = 1 << 2,
    MODE_BITS = 1 << 3,
    MODE_RUN = 1 << 4,
    MODE_CREATE = 1 << 5,
    MODE_LIST = 1 << 6,
};
#define MODE_LETTERS "CPFBRIL"

typedef enum random_kind {
    RANDOM_EDGE,  /* everything that the library takes */
    RANDOM_SPEED, /* what is worth timing */
} random_kind;

/* The texts point into the command's words, and are terminated. */
typedef struct bench_settings {
    unsigned mode;
    int out_of_order;
    bool prepared;
    int64_t fills;
    bool guards;
    int cold_cache;

    int64_t verbosity;
    const char *match;
    int64_t start;
    int64_t fixed_calls; /* or 0 */
    double max_ms;       /* or 0 */
    const char *perf_template;
    const char *save_folder;
    int random_kind;
    int64_t random_bytes[2]; /* the least and the most, or 0 */
    int64_t random_group;
} bench_settings;

/* Only the first table is needed to repeat a case. */
extern const flag mode_flags[];
extern const flag bench_flags[];

#endif
