/* Padding is read as data, or counted in a mean. It holds NaN, zero and a huge number in turn. */
#include "hazards/hazards.h"

static void minus_ones(line *l) {
    fill(l, -1);
    expect(l, TENRED_MAX, -1);
    expect(l, TENRED_ARGMAX, 0);
    expect(l, TENRED_MUL, l->n % 2 ? -1 : 1);
}

static void the_mean_of_minus_ones(line *l) {
    fill(l, -1);
    expect(l, TENRED_MEAN, -1);
    expect(l, TENRED_VAR, 0);
}

void padding_is_not_counted(void **) {
    layout channels = {.axes = {1}, .axis_count = 1};
    const int64_t dims[] = {1, 17, 2, 2};
    assert_ok(tenred_memory_desc_init(&channels.src, TENRED_F32, 4, dims, "aBcd16b"));
    in_layout(&f32_order, channels, minus_ones);
    in_layout(&f32_sums, channels, the_mean_of_minus_ones);
    on_every_padded_schedule(&f32_order, minus_ones);
    on_every_padded_schedule(&f32_sums, the_mean_of_minus_ones);
}
