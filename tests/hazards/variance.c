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

/* At the top of each type's range: by turns, all equal and one a step lower. */
static void nearly_constant(line *l) {
    const bool is_float = l->uses->desc.src.type == TENRED_F16;
    const long double step = l->number % 2 * (is_float ? 32 : 1);
    fill(l, is_float ? 65504 : 65535);
    l->x[l->place] -= step;
    expect_near(l, TENRED_VAR, step * step * (l->n - 1) / l->n / l->n, VARIANCE_BOUND);
}

void variance_survives_a_large_mean(void **) {
    const kit halves = {.desc = {.src.type = TENRED_F16, .outputs = {{OUTPUT(VAR, F32)}}}};
    const kit shorts = {.desc = {.src.type = TENRED_U16, .outputs = {{OUTPUT(VAR, F32)}}}};
    on_gpu_rows(&halves, nearly_constant);
    on_gpu_rows(&shorts, nearly_constant);
    at_length(&shorts, 1 << 20, nearly_constant);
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

void variance_survives_a_poor_pivot(void **) {
    hazard *const kinds[] = {an_outlier, two_halves};
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        at_length(&f32_sums, 1 << 20, kinds[i]);
        on_every_schedule(&f32_sums, kinds[i]);
        on_every_schedule_at_length(&f32_sums, kinds[i]);
    }
}
