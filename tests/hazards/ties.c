/* A tree that prefers its lower lane does not prefer the lower index. */
#include "hazards/hazards.h"

static bool takes_last(const line *l) {
    return l->uses->desc.ties == TENRED_TIES_LAST;
}

static void three_ones(line *l) {
    fill(l, 0);
    l->x[3] = l->x[256] = l->x[2049] = 1;
    expect(l, TENRED_ARGMAX, takes_last(l) ? 2049 : 3);
}

static void two_ones(line *l) {
    fill(l, 0);
    l->x[l->place] = l->x[l->other] = 1;
    expect(l, TENRED_ARGMAX, (takes_last(l) ? fmaxl : fminl)(l->place, l->other));
}

static void a_plateau(line *l) {
    for (int64_t i = 0; i < l->n; i++)
        l->x[i] = takes_last(l) ? i <= l->place : i >= l->place;
    expect(l, TENRED_ARGMAX, l->place);
}

static void check_ties(const kit *uses) {
    at_length(uses, 4096, three_ones);
    on_every_schedule(uses, two_ones);
    on_every_schedule(uses, a_plateau);
}

void ties_go_by_the_logical_index(void **) {
    check_ties(&f32_order);
    check_ties(&f32_norms);
    check_ties(&s32_kit);
    check_ties(&s8_kit);
}

static void extremes_at_the_ends(line *l) {
    fill(l, 1);
    l->x[l->n - 1] = l->number % 2 ? 1 : 2;
    expect(l, TENRED_ARGMAX, l->number % 2 ? 0 : l->n - 1);
}

/* Up to these lengths, an element and its index share a word. */
void an_index_may_fill_its_bits(void **) {
    const kit halves = {.desc = {.src.type = TENRED_F16, .outputs = {{OUTPUT(ARGMAX, S32)}}}};
    const kit bytes = {.desc = {.src.type = TENRED_U8, .outputs = {{OUTPUT(ARGMAX, S32)}}}};
    for (int more = 0; more < 2; more++) {
        at_length(&halves, (1 << 16) + more, extremes_at_the_ends);
        if (runs_full_matrix())
            at_length(&bytes, (1 << 24) + more, extremes_at_the_ends);
    }
}
