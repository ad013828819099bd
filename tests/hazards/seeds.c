/* A seed that is not the identity shows when every element is worse than it. */
#include "hazards/hazards.h"

static void all_minus_infinity(line *l) {
    fill(l, -INFINITY);
    expect(l, TENRED_MAX, -INFINITY);
    expect(l, TENRED_ARGMAX, 0);
}

static void all_plus_infinity(line *l) {
    fill(l, INFINITY);
    expect(l, TENRED_MIN, INFINITY);
}

static void all_minus_infinity_and_the_last_tie(line *l) {
    fill(l, -INFINITY);
    expect(l, TENRED_ARGMAX, l->n - 1);
    expect(l, TENRED_LOGSUMEXP, -INFINITY);
}

static void all_lowest_s32(line *l) {
    fill(l, INT32_MIN);
    expect(l, TENRED_ARGMAX, 0);
}

static void all_at_a_limit_of_s64(line *l) {
    fill(l, l->number % 2 ? INT64_MIN : INT64_MAX);
    expect(l, TENRED_MAX, l->x[0]);
    expect(l, TENRED_ARGMIN, 0);
}

void no_seed_is_finite(void **) {
    at_length(&f32_order, 5, all_minus_infinity);
    at_length(&s32_kit, 5, all_lowest_s32);
    on_every_schedule(&f32_order, all_minus_infinity);
    on_every_schedule(&f32_order, all_plus_infinity);
    on_every_schedule(&f32_norms, all_minus_infinity_and_the_last_tie);
    on_every_schedule(&s32_kit, all_lowest_s32);
    on_every_schedule(&s64_kit, all_at_a_limit_of_s64);
}

static void small_fractions(line *l) {
    fill(l, 1.5);
    l->x[l->place] = 0.5;
    expect(l, TENRED_MIN, 0.5);
    expect(l, TENRED_MAX, 1.5);
    expect(l, TENRED_ARGMIN, l->place);
}

static void all_at_a_limit_of_e4m3(line *l) {
    fill(l, l->number % 2 ? -448 : 448);
    expect(l, TENRED_MIN, l->x[0]);
    expect(l, TENRED_MAX, l->x[0]);
    expect(l, TENRED_ABSMAX, 448);
    expect(l, TENRED_ARGMIN, 0);
}

void types_without_infinity_have_seeds(void **) {
    at_length(&e4m3_kit, 2, small_fractions);
    on_every_schedule(&e4m3_kit, small_fractions);
    on_every_schedule(&e4m3_kit, all_at_a_limit_of_e4m3);
}

static void no_floats(line *l) {
    expect(l, TENRED_SUM, 0);
    expect(l, TENRED_MEAN, NAN);
    expect(l, TENRED_VAR, NAN);
    expect(l, TENRED_SUMSQUARE, 0);
}

static void no_halves(line *l) {
    expect(l, TENRED_MAX, -INFINITY);
    expect(l, TENRED_MIN, INFINITY);
}

void empty_lines_give_identities(void **) {
    at_length(&f32_sums, 0, no_floats);
    at_length(&f16_kit, 0, no_halves);
}
