/* What the two halves of the generator share. The first draws what is computed, and so decides
 * most of the program; the second draws the shapes and layouts. */
#ifndef TENRED_DRIVER_BENCH_RANDOM_DRAW_H
#define TENRED_DRIVER_BENCH_RANDOM_DRAW_H

#include "driver/bench/random.h"
#include "driver/dice.h"
#include "driver/failure.h"

typedef struct draw {
    dice dice;
    bool for_speed;
    char *line;
    size_t length;

    tenred_type src_type;
    int result_count;
    bool is_copy;
    bool has_index; /* so there must be something to reduce */
} draw;

[[gnu::format(printf, 2, 3)]] void write_words(draw *d, const char *format, ...);
/* Writes a tag with an x, which suits any rank. */
void draw_any_rank_tag(draw *d);
void draw_shapes(draw *d, int64_t least_bytes, int64_t most_bytes);

#endif
