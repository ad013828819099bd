/* An early phase divides by the count, takes a root or runs the post-ops. */
#include "hazards/hazards.h"

static void a_mean_with_post_ops(line *l) {
    const int64_t mean = l->number % 9 - 4;
    fill(l, mean);
    l->x[l->place] += 100;
    l->x[l->other] -= 100;
    expect(l, TENRED_MEAN, (2 * mean + 1) * (2 * mean + 1));
}

static void roots_and_logarithms(line *l) {
    fill(l, 4);
    expect_near(l, TENRED_L2, 4 * sqrtl(l->n), NORM_BOUND);
    expect_near(l, TENRED_LOGSUMEXP, 4 + logl(l->n), LOGSUMEXP_BOUND);
}

void only_the_last_phase_finishes(void **) {
    on_every_schedule(&s8_kit, a_mean_with_post_ops);
    on_every_schedule(&f32_norms, roots_and_logarithms);
}
