/* Powers overflow or vanish although the norm fits; the cure, rescaling, rounds each time. */
#include "hazards/hazards.h"

static void three_four_five(line *l) {
    static const long double units[] = {1e20L, 1e-30L, 3e37L, 1e-37L};
    const long double unit = units[l->number % COUNT_OF(units)];
    fill(l, 0);
    l->x[l->place] = 3 * unit;
    l->x[l->other] = -4 * unit;
    expect_near(l, TENRED_L2, 5 * unit, NORM_BOUND);
    expect_near(l, TENRED_NORM_LP_SUM, powl(powl(3, 1.5L) + 8, 1 / 1.5L) * unit, NORM_BOUND);
}

static void one_giant_among_dwarfs(line *l) {
    fill(l, 1e-30L);
    l->x[l->place] = 1e30L;
    expect_near(l, TENRED_L2, 1e30L, NORM_BOUND);
    expect_near(l, TENRED_NORM_LP_SUM, 1e30L, NORM_BOUND);
}

void squares_stay_in_range(void **state) {
    (void)state;
    at_length(&f32_norms, 2, three_four_five);
    on_every_schedule(&f32_norms, three_four_five);
    on_every_schedule(&f32_norms, one_giant_among_dwarfs);
}

/* Each element is the largest so far, by so little that all the earlier ones still count. The
 * shift of -log(n) brings logsumexp near 1, where its bound is tightest. */
static void a_slow_ramp(line *l) {
    const double start = -log((double)l->n), step = 0x1p-20 * (double)(1 + l->number % 3);
    double exponentials = 0, squares = 0, powers = 0;
    for (int64_t i = 0; i < l->n; i++) {
        const double x =
            (float)(l->number % 2 ? start + 1 + step * (double)i : 1 + step * (double)i);
        l->x[i] = x;
        exponentials += exp(x);
        squares += x * x;
        powers += fabs(x) * sqrt(fabs(x));
    }
    expect_near(l, TENRED_LOGSUMEXP, log(exponentials), LOGSUMEXP_BOUND);
    expect_near(l, TENRED_L2, sqrt(squares), NORM_BOUND);
    expect_near(l, TENRED_NORM_LP_SUM, pow(powers, 1 / 1.5), NORM_BOUND);
}

void rescaling_at_every_step_loses_nothing(void **state) {
    (void)state;
    on_every_schedule(&f32_norms, a_slow_ramp);
    on_every_schedule_at_length(&f32_norms, a_slow_ramp);
}
