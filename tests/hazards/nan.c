/* A comparison drops a NaN on one of its sides, so the result depends on where it stands. */
#include "hazards/hazards.h"

/* Of either sign, beside an infinity. */
static void hide_a_nan(line *l) {
    for (int64_t i = 0; i < l->n; i++)
        l->x[i] = i % 7 - 3;
    l->x[l->other] = l->number % 4 < 2 ? INFINITY : -INFINITY;
    l->x[l->place] = l->number % 2 ? NAN : -NAN;
}

static void one_nan(line *l) {
    hide_a_nan(l);
    expect(l, TENRED_MAX, NAN);
    expect(l, TENRED_MIN, NAN);
}

static void the_first_of_two_nans(line *l) {
    one_nan(l);
    l->x[l->other] = -l->x[l->place];
    expect(l, TENRED_ARGMAX, fminl(l->place, l->other));
}

static void one_nan_in_norms(line *l) {
    hide_a_nan(l);
    expect(l, TENRED_LOGSUMEXP, NAN);
    expect(l, TENRED_L2, NAN);
    expect(l, TENRED_NORM_LP_SUM, NAN);
    expect(l, TENRED_ARGMAX, l->place);
}

void nan_wins_at_every_place(void **) {
    for (int n = 1; n <= 70; n++)
        in_layout(&f32_order, along_middle(&f32_order, "abc", n, n, 1), one_nan);
    on_every_schedule(&f32_order, one_nan);
    on_every_schedule(&f32_order, the_first_of_two_nans);
    on_every_schedule(&f32_norms, one_nan_in_norms);
    on_every_schedule(&f16_kit, one_nan);
    on_every_schedule(&e4m3_kit, one_nan);
}
