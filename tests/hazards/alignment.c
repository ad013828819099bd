/* A wide read of bytes starts at an odd address, or ends past a row. */
#include "hazards/hazards.h"

static void random_bytes(line *l) {
    uint64_t seed = (uint64_t)l->number;
    int64_t sum = 0, bits = 0, best = 0;
    for (int64_t i = 0; i < l->n; i++) {
        const int64_t x = random_below(&seed, 256) - 128;
        l->x[i] = x;
        sum += x;
        bits ^= x;
        best = x > l->x[best] ? i : best;
    }
    expect(l, TENRED_SUM, sum);
    expect(l, TENRED_XOR, bits);
    expect(l, TENRED_ARGMAX, best);
}

void reads_may_be_misaligned_or_partial(void **) {
    in_layout(&s8_kit, along_middle(&s8_kit, "abc", 2, 33, 1), random_bytes);
    in_layout(&s8_kit, along_middle(&s8_kit, "abc", 2, 8, 33), random_bytes);
    in_layout(&s8_kit, along_middle(&s8_kit, "abc", 2, 8, 17), random_bytes);
    on_every_schedule(&s8_kit, random_bytes);
}
