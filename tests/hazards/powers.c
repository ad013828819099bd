/* A power is skipped in a tail or where nothing is reduced, or is cut to an integer. */
#include "hazards/hazards.h"

static void minus_threes(line *l) {
    fill(l, -3);
    expect(l, TENRED_SUMSQUARE, 9 * l->n);
}

static void lone_elements(line *l) {
    l->x[0] = l->number % 2 ? 2 : -3;
    expect(l, TENRED_SUMSQUARE, l->number % 2 ? 4 : 9);
    expect(l, TENRED_MEAN, l->x[0]);
    expect(l, TENRED_VAR, 0);
}

void every_element_is_squared(void **) {
    static const int lengths[] = {5, 7, 771};
    for (int i = 0; i < COUNT_OF(lengths); i++)
        at_length(&f32_sums, lengths[i], minus_threes);
    layout no_axes = along_middle(&f32_sums, "abc", 1, 2, 1);
    no_axes.axis_count = 0;
    in_layout(&f32_sums, no_axes, lone_elements);
    on_every_schedule(&f32_sums, minus_threes);
}

/* To the power 1.5, 4 is 8 and 9 is 27. */
static void fours_and_a_nine(line *l) {
    fill(l, -4);
    l->x[l->place] = 9;
    expect_near(l, TENRED_NORM_LP_SUM, powl(8 * (l->n - 1) + 27, 1 / 1.5L), NORM_BOUND);
}

void p_may_be_a_fraction(void **) {
    at_length(&f32_norms, 2, fours_and_a_nine);
    on_every_schedule(&f32_norms, fours_and_a_nine);
}
