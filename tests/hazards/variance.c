/* A variance cancels when its sums are about zero, or about an element far from the mean. */
#include "hazards/hazards.h"

/* Of a line in which `higher` elements are 1 above the rest. */
static void expect_two_levels(line *l, int64_t higher) {
    const long double share = (long double)higher / l->n;
    expect_near(l, TENRED_VAR, share * (1 - share), VARIANCE_BOUND);
}

static void alternating(line *l) {
    const long double low = l->uses->desc.src.type == TENRED_S64 ? 0x1p62L : 4000;
    for (int64_t i = 0; i < l->n; i++)
        l->x[i] = low + i % 2;
    expect_two_levels(l, l->n / 2);
}

void variance_survives_a_large_mean(void **state) {
    (void)state;
    at_length(&f32_sums, 1024, alternating);
    on_every_schedule(&f32_sums, alternating);
    on_every_schedule(&s64_kit, alternating);
}

static void an_outlier(line *l) {
    fill(l, 1);
    l->x[l->place] = 1e4;
    expect_near(l, TENRED_VAR, 9999.0L * 9999 * (l->n - 1) / l->n / l->n, VARIANCE_BOUND);
}

static void two_halves(line *l) {
    for (int64_t i = 0; i < l->n; i++)
        l->x[i] = i < l->n / 2 ? 4000 : 4001;
    expect_two_levels(l, l->n / 2);
}

void variance_survives_a_poor_pivot(void **state) {
    (void)state;
    hazard *const kinds[] = {an_outlier, two_halves};
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        at_length(&f32_sums, 1 << 20, kinds[i]);
        on_every_schedule(&f32_sums, kinds[i]);
        on_every_schedule_at_length(&f32_sums, kinds[i]);
    }
}
