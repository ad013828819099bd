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

/* Each small term is lost if it meets the 1 alone, and they lie so that each link of a CPU's two
 * levels of chains brings one, and so does each split of its merge. */
static void halves_of_the_last_place(line *l) {
    constexpr int LINKS = 64;
    long double total = 1;
    fill(l, 0);
    l->x[0] = 1;
    for (int64_t pitch = 128; pitch < l->n; pitch *= LINKS) {
        for (int link = 1; link < LINKS; link++) {
            l->x[link * pitch] = 0x1p-24L;
            total += 0x1p-24L;
        }
    }
    expect_near(l, TENRED_SUM, total, SUM_BOUND);
}

void long_sums_do_not_stall(void **) {
    in_layout(&f32_sums, along_middle(&f32_sums, "abc", 1, 20000000, 2), ones);
    at_length(&f32_sums, 1 << 22, equal_fractions);
    on_every_schedule(&f32_sums, equal_fractions);
    on_every_schedule_at_length(&f32_sums, equal_fractions);

    /* A small state gets the widest tiles. */
    const kit sum = {{.src.type = TENRED_F32, .outputs = {{OUTPUT(SUM, F32)}}}, .is_part = true};
    in_layout(&sum, along_middle(&sum, "abc", 1, 1 << 25, 1), halves_of_the_last_place);
    layout odd_rows = along_middle(&sum, "abc", 32, 50, 1023);
    odd_rows.axes[0] = 0;
    odd_rows.axes[odd_rows.axis_count++] = 2;
    in_layout(&sum, odd_rows, equal_fractions);
}
