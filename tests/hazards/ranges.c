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

void squares_stay_in_range(void **) {
    at_length(&f32_norms, 2, three_four_five);
    on_every_schedule(&f32_norms, three_four_five);
    on_every_schedule(&f32_norms, one_giant_among_dwarfs);
}

static void zeros_beside_eps(line *l) {
    fill(l, 0);
    expect_near(l, TENRED_NORM_LP_SUM, 1e-30L, NORM_BOUND);
    expect_near(l, TENRED_NORM_LP_MAX, 1e20L, NORM_BOUND);
}

void eps_may_lie_beyond_the_accumulator(void **) {
    const kit beyond = {.desc = {.src.type = TENRED_F16,
                                 .outputs = {{OUTPUT(NORM_LP_SUM, F32), .p = 2, .eps = 1e-60},
                                             {OUTPUT(NORM_LP_MAX, F32), .p = 3, .eps = 1e60}}}};
    at_length(&beyond, 5, zeros_beside_eps);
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

/* A power multiplies the error of each rescaling. These take each kind of arithmetic for it. */
static const kit high_powers = {.desc = {.src.type = TENRED_F32,
                                         .outputs = {{OUTPUT(NORM_LP_MAX, F32), .p = 3},
                                                     {OUTPUT(NORM_LP_SUM, F32), .p = 40.5},
                                                     {OUTPUT(NORM_LP_POWER_P_MAX, F32), .p = 5},
                                                     {OUTPUT(NORM_LP_POWER_P_SUM, F32), .p = 16}}}};

static void a_slow_ramp_of_high_powers(line *l) {
    const double start = 1 + 0.37 * (double)(l->number % 7), rise = l->number % 2 ? 0.02 : 0.2;
    for (int64_t i = 0; i < l->n; i++)
        l->x[i] = (float)(start + rise * (double)i / (double)l->n);
    for (int k = 0; k < TENRED_MAX_OUTPUTS; k++) {
        const tenred_output_desc *output = &high_powers.desc.outputs[k];
        double sum = 0;
        for (int64_t i = 0; i < l->n; i++)
            sum += pow((double)l->x[i], output->p);
        expect_near(l, output->alg, k < 2 ? pow(sum, 1 / output->p) : sum, NORM_BOUND);
    }
}

void rescaling_at_every_step_loses_nothing(void **) {
    on_every_schedule(&f32_norms, a_slow_ramp);
    on_every_schedule_at_length(&f32_norms, a_slow_ramp);
    if (runs_full_matrix()) {
        in_layout(&high_powers, along_middle(&high_powers, "abc", 301, 16411, 1),
                  a_slow_ramp_of_high_powers);
        in_layout(&high_powers, along_middle(&high_powers, "abc", 1, 1031, 2051),
                  a_slow_ramp_of_high_powers);
    }
}
