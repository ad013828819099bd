/* Work is lost past a limit of the grid, or at the edge of a power of two. */
#include "hazards/hazards.h"

static void marked_ones(line *l) {
    const int64_t mark = l->number % 1000;
    fill(l, 1);
    l->x[l->place] += mark;
    expect(l, TENRED_SUM, l->n + mark);
}

void any_length_launches(void **) {
    in_layout(&f32_sums, along_middle(&f32_sums, "abc", 524281, 1, 1), marked_ones);
    const int last_power = runs_full_matrix() ? 18 : 13;
    for (int k = 1; k <= last_power; k++) {
        for (int64_t n = (1 << k) - 1; n <= (1 << k) + 1; n++) {
            at_length(&f32_sums, n, marked_ones);
            in_layout(&f32_sums, along_middle(&f32_sums, "abc", 1, 2, n), marked_ones);
        }
    }
    on_every_schedule(&f32_sums, marked_ones);
}
