/* Narrow elements share a word: one of them is lost, or an odd last element. */
#include "hazards/hazards.h"

#include "driver/values.h"

static void extremes(line *l) {
    const number_format *format = format_of(l->uses->desc.src.type);
    const int middle =
        format->lowest < 0 ? 0 : 1 << (8 * format->size - 1); /* where the top bit turns */
    for (int64_t i = 0; i < l->n; i++)
        l->x[i] = middle + i % 5 - 2;
    l->x[l->place] = l->number % 2 ? format->highest : middle + 3;
    l->x[l->other] = l->number % 4 < 2 ? format->lowest : middle - 3;
    expect(l, TENRED_MAX, l->x[l->place]);
    expect(l, TENRED_MIN, l->x[l->other]);
    expect(l, TENRED_ARGMIN, l->other);
    expect(l, TENRED_ABSMAX, fmaxl(l->x[l->place], -l->x[l->other]));
}

static void one_nan_or_zero(line *l) {
    const bool nan = l->number % 4 < 2;
    fill(l, l->number % 2 ? 0.0 : -0.0);
    l->x[l->place] = -copysignl(nan ? NAN : 0, l->x[0]);
    expect(l, TENRED_MAX, nan ? NAN : 0.0);
    expect(l, TENRED_MIN, nan ? NAN : -0.0);
    expect(l, TENRED_ARGMIN, nan ? l->place : 0);
    expect(l, TENRED_ABSMAX, nan ? NAN : 0.0);
}

void pairs_take_the_odd_element(void **) {
    static const tenred_type types[] = {TENRED_BF16, TENRED_F16, TENRED_S16,
                                        TENRED_U16,  TENRED_S8,  TENRED_U8};
    for (int i = 0; i < (runs_full_matrix() ? COUNT_OF(types) : 1); i++) {
        const kit pairs = {.desc = {.src.type = types[i],
                                    .outputs = {{OUTPUT(MAX, F32)},
                                                {OUTPUT(MIN, F32)},
                                                {OUTPUT(ABSMAX, F32)},
                                                {OUTPUT(ARGMIN, S32)}}}};
        on_gpu_rows(&pairs, extremes);
        if (format_of(types[i])->is_float)
            on_gpu_rows(&pairs, one_nan_or_zero);
    }
}

static void small_integers(line *l) {
    fill(l, 1);
    l->x[l->place] = 100;
    expect(l, TENRED_SUM, l->n + 99);
}

/* Each element passes two roundings to 11 bits, and equal ones all err the same way. */
static void fractions(line *l) {
    long double sum = 0;
    for (int64_t i = 0; i < l->n; i++) {
        l->x[i] = i % 8 < 2 ? 1 : 0x1p-11 * (1 + l->number % 3);
        sum += l->x[i];
    }
    expect_near(l, TENRED_SUM, sum, 0x1p-10L + SUM_BOUND);
}

/* Four of these fit f16; all of them do not. */
static void large_halves(line *l) {
    fill(l, 16376);
    expect_near(l, TENRED_SUM, 16376.0L * l->n, SUM_BOUND);
}

void f16_sums_in_pairs_keep_their_bound(void **) {
    const kit in_pairs = {.desc = {.src.type = TENRED_F16,
                                   .outputs = {{OUTPUT(SUM, F32)}},
                                   .acc_mode = TENRED_ACC_F16}};
    on_gpu_rows(&in_pairs, small_integers);
    on_gpu_rows(&in_pairs, fractions);
    on_gpu_rows(&in_pairs, large_halves);
}
