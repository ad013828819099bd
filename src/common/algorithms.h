/* Which reducer computes an output, and with which parameters. */
#ifndef TENRED_COMMON_ALGORITHMS_H
#define TENRED_COMMON_ALGORITHMS_H

#include "common/geometry.h"
#include "common/problem.h"

/* Defines, each 0 or 1, that a reducer's file tests; the file says what each means there. */
#define REDUCER_FLAGS(X)                                                                           \
    X(OF_MAGNITUDES)                                                                               \
    X(OF_SQUARES)                                                                                  \
    X(OF_POWERS)                                                                                   \
    X(HIGH_POWER)                                                                                  \
    X(OF_NONZEROS)                                                                                 \
    X(OF_ALL)                                                                                      \
    X(AVERAGED)                                                                                    \
    X(ROOTED)                                                                                      \
    X(WITH_EPS)                                                                                    \
    X(EXACT)                                                                                       \
    X(SMALLEST)                                                                                    \
    X(BY_AND)                                                                                      \
    X(BY_XOR)                                                                                      \
    X(AS_COPY)                                                                                     \
    X(IN_HALF_PAIRS)

#define FLAG_POSITION(name) name##_POSITION,
enum {
    REDUCER_FLAGS(FLAG_POSITION) REDUCER_FLAG_COUNT
};
#define FLAG_VALUE(name) name = 1 << name##_POSITION,
enum {
    REDUCER_FLAGS(FLAG_VALUE)
};

/* The sizes that a program must allow for. */
typedef struct extents {
    int count_bits; /* a result has at most 2^this elements */
    bool wide;      /* indices and offsets need 64 bits */
} extents;

typedef struct reducer {
    const char *file; /* in the kernels' reducers folder; NULL for the user's own */
    unsigned flags;
    int words;     /* of its state */
    int term_bits; /* of what an integer sum adds, without a sign; else 0 */
    int halves;    /* twice a power that needs no logarithm; else 0 */
    bool uses_index;
    uint64_t parameters[SLOT_PARAMETERS];
} reducer;

/* The reducers of a problem. Output k has slot k, but a user's reducer has only its first. */
typedef struct slots {
    reducer reducers[MAX_SLOTS]; /* one without a slot has no words */
    int custom;                  /* the slot of the user's reducer, or -1 */
    int words;                   /* of all states together */
    bool uses_index;
    bool skips_nan;
} slots;

slots choose_reducers(const problem *job, const device_caps *device, extents sizes);

#endif
