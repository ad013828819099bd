/* Compensation, pivots and shifts subtract an infinity from itself. */
#include "hazards/hazards.h"

static void one_infinity(line *l) {
    fill(l, 1);
    l->x[l->place] = l->number % 2 ? -INFINITY : INFINITY;
    expect(l, TENRED_SUM, l->x[l->place]);
    expect(l, TENRED_MEAN, l->x[l->place]);
    expect(l, TENRED_SUMSQUARE, INFINITY);
    expect(l, TENRED_VAR, NAN);
}

static void two_infinities_in_norms(line *l) {
    fill(l, 1);
    l->x[l->other] = l->number % 2 ? -INFINITY : INFINITY;
    l->x[l->place] = INFINITY;
    expect(l, TENRED_L2, INFINITY);
    expect(l, TENRED_NORM_LP_SUM, INFINITY);
    expect(l, TENRED_LOGSUMEXP, INFINITY);
}

void infinity_stays_infinite(void **) {
    at_length(&f32_sums, 3, one_infinity);
    on_every_schedule(&f32_sums, one_infinity);
    on_every_schedule(&f32_norms, two_infinities_in_norms);
}

static void all_masked_but_one(line *l) {
    fill(l, -INFINITY);
    l->x[l->place] = 2;
    expect_near(l, TENRED_LOGSUMEXP, 2, LOGSUMEXP_BOUND);
}

static void beyond_the_range_of_exp(line *l) {
    static const long double levels[] = {100, -200, 3e38L, -3e38L};
    fill(l, levels[l->number % COUNT_OF(levels)]);
    expect_near(l, TENRED_LOGSUMEXP, l->x[0] + logl(l->n), LOGSUMEXP_BOUND);
}

void logsumexp_shifts_safely(void **) {
    at_length(&f32_norms, 8192, all_masked_but_one);
    at_length(&f32_norms, 2, beyond_the_range_of_exp);
    on_every_schedule(&f32_norms, all_masked_but_one);
    on_every_schedule(&f32_norms, beyond_the_range_of_exp);
}
