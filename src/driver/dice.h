/* Seeded random numbers (SplitMix64), the same on every machine. */
#ifndef TENRED_DRIVER_DICE_H
#define TENRED_DRIVER_DICE_H

#include <stdint.h>

/* The number at any place of a seed's sequence, so that threads need no shared state. */
static inline uint64_t random_at(uint64_t seed, uint64_t place) {
    uint64_t x = seed + (place + 1) * 0x9E3779B97F4A7C15U;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return x ^ x >> 31;
}

typedef struct dice {
    uint64_t seed, place;
} dice;

static inline uint64_t roll_bits(dice *d) {
    return random_at(d->seed, d->place++);
}

/* Both ends included. */
static inline int64_t roll(dice *d, int64_t least, int64_t most) {
    return least + (int64_t)(roll_bits(d) % (uint64_t)(most - least + 1));
}

static inline long double roll_real(dice *d, long double least, long double most) {
    return least + (most - least) * (roll_bits(d) * 0x1p-64L);
}

static inline bool one_in(dice *d, int n) {
    return roll(d, 1, n) == 1;
}

#define PICK(d, array) ((array)[roll_bits(d) % (sizeof(array) / sizeof((array)[0]))])

#endif
