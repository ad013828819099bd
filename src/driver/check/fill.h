/* The data that a check runs on. The reference is right for any data; a fill's job is to make each
 * element matter, and to keep results inside the destination's range. */
#ifndef TENRED_DRIVER_CHECK_FILL_H
#define TENRED_DRIVER_CHECK_FILL_H

#include "driver/check/rules.h"
#include "driver/check/tensor.h"

typedef enum fill_kind {
    FILL_DENSE,   /* random values that use all of the type's precision */
    FILL_EXACT,   /* whole numbers that sum exactly, with deciding values at the rows' ends */
    FILL_SPECIAL, /* NaN, infinities, signed zeros, subnormals, the type's limits and ties */
    FILL_TIMING,  /* dense, and never mostly zeros */
} fill_kind;

const char *fill_name(fill_kind kind);
/* Whether one source's fill serves both results. */
bool fills_alike(const rules *a, const rules *b);

void source_palette(palette *out, const rules *r, fill_kind kind, uint64_t seed);
/* Returns whether the data is whole numbers. */
bool fill_source(const tensor *src, const rules *r, fill_kind kind, uint64_t seed);
/* Small numbers, for a post-op to read. Only a condition has zeros. */
void fill_operand(const tensor *t, bool is_condition, uint64_t seed);
/* Random bytes, for what is only written. */
void fill_noise(const tensor *t, uint64_t seed);

#endif
