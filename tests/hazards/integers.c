/* Integers that wrap on the way, or pass through a float, lose their low bits. */
#include "hazards/hazards.h"

static void the_highest_s32(line *l) {
    fill(l, INT32_MAX);
    expect(l, TENRED_MEAN, INT32_MAX);
    expect(l, TENRED_SUM, INT32_MAX);
    expect(l, TENRED_MUL, INT32_MAX);
}

static void one_past_f32(line *l) {
    fill(l, 0);
    l->x[l->place] = 1 << 24;
    l->x[l->other] = 1;
    expect(l, TENRED_SUM, (1 << 24) + 1);
    expect(l, TENRED_MUL, l->n == 2 ? 1 << 24 : 0);
}

/* Partial sums leave the range, and the total comes back into it. */
static void saturation_comes_once(line *l) {
    for (int64_t i = 0; i < l->n; i++)
        l->x[i] = i < l->n / 2 ? INT32_MAX : -INT32_MAX;
    l->x[l->n / 2] += l->n % 2 ? INT32_MAX : 0;
    l->x[l->n - 1] += 3;
    expect(l, TENRED_SUM, 3);
}

static void a_product_near_the_limit(line *l) {
    fill(l, 1);
    l->x[l->place] = 46341;
    l->x[l->other] = l->number % 2 ? -46339 : -46341;
    expect(l, TENRED_MUL, l->number % 2 ? -2147395599 : INT32_MIN);
}

/* Its low 32 bits are zero, or just above it. */
static void a_product_that_wraps(line *l) {
    fill(l, 1);
    l->x[l->place] = l->number % 4 < 2 ? 65536 : 641;
    l->x[l->other] = (l->number % 2 ? -1 : 1) * (l->number % 4 < 2 ? 65536 : 6700417);
    expect(l, TENRED_MUL, l->number % 2 ? INT32_MIN : INT32_MAX);
}

/* The mean is 2^30 and a little less or more than a half, or a tie that goes to the even side. */
static void a_mean_near_a_half(line *l) {
    const int64_t higher = l->n / 2 + l->number % 2;
    for (int64_t i = 0; i < l->n; i++)
        l->x[i] = (1 << 30) + (i < higher);
    expect(l, TENRED_MEAN, (1 << 30) + l->number % 2);
}

static void one_past_f64(line *l) {
    fill(l, 0x1p53);
    l->x[l->place] += 1;
    expect(l, TENRED_MAX, 0x1p53L + 1);
    expect(l, TENRED_SUM, fminl(0x1p53L * l->n + 1, INT64_MAX));
    expect(l, TENRED_ARGMIN, l->place == 0);
}

static void large_s64_that_cancel(line *l) {
    fill(l, 1);
    l->x[l->place] = INT64_MAX;
    l->x[l->other] = INT64_MIN;
    expect(l, TENRED_SUM, l->n - 3);
}

void integers_are_exact(void **) {
    at_length(&s32_kit, 2, the_highest_s32);
    at_length(&s32_kit, 2, one_past_f32);
    at_length(&s64_kit, 2, one_past_f64);
    on_every_schedule(&s32_kit, the_highest_s32);
    on_every_schedule(&s32_kit, one_past_f32);
    on_every_schedule(&s32_kit, saturation_comes_once);
    on_every_schedule(&s32_kit, a_product_near_the_limit);
    on_every_schedule(&s32_kit, a_product_that_wraps);
    on_every_schedule(&s32_kit, a_mean_near_a_half);
    on_every_schedule(&s64_kit, one_past_f64);
    on_every_schedule(&s64_kit, large_s64_that_cancel);
}
