/* A serial sum in f32 drifts after a few thousand steps, and stalls at 2^24. */
#include "hazards/hazards.h"

static void ones(line *l) {
    fill(l, 1);
    expect_near(l, TENRED_SUM, l->n, SUM_BOUND);
    expect_near(l, TENRED_MEAN, 1, SUM_BOUND);
}

/* Equal terms round the same way at every step, so their errors add up. */
static void equal_fractions(line *l) {
    const float x = 0.1F + 0.013F * (float)(l->number % 50);
    fill(l, x);
    expect_near(l, TENRED_SUM, (long double)x * l->n, SUM_BOUND);
    expect_near(l, TENRED_MEAN, x, SUM_BOUND);
    expect_near(l, TENRED_SUMSQUARE, (long double)x * x * l->n, NORM_BOUND);
    expect(l, TENRED_VAR, 0);
}

void long_sums_do_not_stall(void **) {
    in_layout(&f32_sums, along_middle(&f32_sums, "abc", 1, 20000000, 2), ones);
    at_length(&f32_sums, 1 << 22, equal_fractions);
    on_every_schedule(&f32_sums, equal_fractions);
    on_every_schedule_at_length(&f32_sums, equal_fractions);
}
