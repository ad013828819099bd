/* Float comparisons may flush subnormals, and do not order the zeros. */
#include "hazards/hazards.h"

static void the_least_subnormal(line *l) {
    fill(l, 0);
    l->x[l->place] = 0x1p-149;
    expect(l, TENRED_ARGMAX, l->place);
    expect(l, TENRED_MAX, 0x1p-149);
}

static void one_zero_of_the_other_sign(line *l) {
    fill(l, l->number % 2 ? 0.0 : -0.0);
    l->x[l->place] = -l->x[l->place];
    expect(l, TENRED_MAX, 0.0);
    expect(l, TENRED_MIN, -0.0);
}

static void zeros_tie(line *l) {
    one_zero_of_the_other_sign(l);
    expect(l, TENRED_ARGMAX, 0);
}

static void subnormal_halves(line *l) {
    fill(l, 0);
    l->x[l->place] = 0x1p-24;
    l->x[l->other] = -0x1p-24;
    expect(l, TENRED_MAX, 0x1p-24);
    expect(l, TENRED_MIN, -0x1p-24);
}

void subnormals_and_zeros_keep_their_order(void **) {
    at_length(&f32_order, 2, the_least_subnormal);
    on_every_schedule(&f32_order, the_least_subnormal);
    on_every_schedule(&f32_order, zeros_tie);
    on_every_schedule(&f16_kit, one_zero_of_the_other_sign);
    on_every_schedule(&f16_kit, subnormal_halves);
    on_every_schedule(&e4m3_kit, one_zero_of_the_other_sign);
}
