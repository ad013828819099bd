/* A sum in f16 stops counting at 2048, and overflows above 65504. */
#include "hazards/hazards.h"

static void ones(line *l) {
    fill(l, 1);
    expect(l, TENRED_MEAN, 1);
    expect(l, TENRED_SUM, l->n);
}

static void ones_beside_2048(line *l) {
    fill(l, 1);
    l->x[l->place] = 2048;
    expect(l, TENRED_SUM, 2047 + l->n);
}

static void the_largest_halves(line *l) {
    fill(l, 65504);
    expect(l, TENRED_MEAN, 65504);
    expect_near(l, TENRED_SUM, 65504.0L * l->n, SUM_BOUND);
}

void narrow_sources_accumulate_widely(void **) {
    layout images = along_middle(&f16_kit, "abc", 16, 257, 256);
    images.axes[images.axis_count++] = 2;
    in_layout(&f16_kit, images, ones);
    on_every_schedule(&f16_kit, ones);
    on_every_schedule(&f16_kit, ones_beside_2048);
    on_every_schedule(&f16_kit, the_largest_halves);
}
