/* Where all outputs agree on a neutral element, a GPU puts it in the places that it read too many.
 * It must change no result, and never be the one that an index names. */
#include "hazards/hazards.h"

static const kit lowest_kit = {
    {.src.type = TENRED_BF16,
     .outputs = {{OUTPUT(MAX, F32)}, {OUTPUT(ARGMAX, S32)}, {OUTPUT(LOGSUMEXP, F32)}}},
    .turn = 2};

static const kit highest_kit = {{.src.type = TENRED_F8_E4M3,
                                 .outputs = {{OUTPUT(MIN, F32)}, {OUTPUT(ARGMIN, S32)}},
                                 .ties = TENRED_TIES_LAST},
                                .turn = 7};

static const kit zero_kit = {
    {.src.type = TENRED_U8, .outputs = {{OUTPUT(SUM, S32)}, {OUTPUT(COUNT_NONZERO, S32)}}},
    .turn = 2};

static const kit one_kit = {
    {.src.type = TENRED_F16, .outputs = {{OUTPUT(MUL, F32)}, {OUTPUT(ALL, BOOL)}}}, .turn = 1};

/* By turns: none above the lowest value, two ties, and two NaNs among infinities. */
static void near_the_lowest(line *l) {
    const int64_t kind = l->number % 3;
    fill(l, kind == 2 ? INFINITY : -INFINITY);
    if (kind)
        l->x[l->place] = l->x[l->other] = kind == 1 ? -0x1p127 : NAN;
    expect(l, TENRED_MAX, l->x[l->place]);
    expect(l, TENRED_ARGMAX, kind ? fminl(l->place, l->other) : 0);
    expect_near(l, TENRED_LOGSUMEXP, l->x[l->place], LOGSUMEXP_BOUND);
}

static void near_the_highest(line *l) {
    fill(l, 448);
    l->x[l->place] = l->number % 2 ? 416 : 448;
    expect(l, TENRED_MIN, l->x[l->place]);
    expect(l, TENRED_ARGMIN, l->number % 2 ? l->place : l->n - 1);
}

static void none_is_zero(line *l) {
    fill(l, 1);
    l->x[l->place] = 255;
    expect(l, TENRED_SUM, l->n + 254);
    expect(l, TENRED_COUNT_NONZERO, l->n);
}

static void none_is_one(line *l) {
    fill(l, -1);
    l->x[l->place] = -3;
    expect(l, TENRED_MUL, l->n % 2 ? -3 : 3);
    expect(l, TENRED_ALL, 1);
}

static void everywhere(const kit *uses, hazard *write) {
    on_every_schedule(uses, write);
    on_every_padded_schedule(uses, write);
}

void neutral_elements_leave_no_trace(void **) {
    everywhere(&lowest_kit, near_the_lowest);
    everywhere(&highest_kit, near_the_highest);
    everywhere(&zero_kit, none_is_zero);
    everywhere(&one_kit, none_is_one);
}
