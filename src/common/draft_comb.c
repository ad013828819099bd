/* Lays out the steps that a GPU's lane reads in one turn; `comb` in geometry.h explains them. */
#include "common/draft_gpu.h"

/* What a sub-group's load costs if its lanes lie in stretches shorter than a cache line, in 16ths.
 */
constexpr int SCATTER_COST = 4;

static int64_t cost_of_cutting(const draft *d, int place, int64_t teeth) {
    const int64_t size = digit_size(d, place);
    const int64_t pitch = divide_up(size, teeth);
    const bool steps_adjoin = d->variant.schedule == GPU_ROWS || d->step_length > 1;
    const bool scatters =
        place == d->run_block && steps_adjoin && pitch * d->across < LANES_PER_LINE;
    /* Teeth past the digit's end are idle. */
    return 16 * pitch * teeth / size + (scatters ? SCATTER_COST : 0);
}

void draft_comb(draft *d) {
    const variant *v = &d->variant;
    const int64_t lanes = d->steps_per_turn / v->unroll;
    d->comb_block = d->run_block;
    d->tooth_pitch = lanes;
    if ((d->general ? way_to_runs(d) : v->runs) == ONE_RUN || step_count(d) == 0)
        return;
    d->teeth = lesser(v->unroll, step_cap(d));
    /* Among equals the fastest block, so that a turn's loads lie close together. */
    for (int place = d->run_block + 1; place < d->form.reduced.count; place++) {
        if (cost_of_cutting(d, place, d->teeth) < cost_of_cutting(d, d->comb_block, d->teeth))
            d->comb_block = place;
    }
    d->tooth_pitch = combed_size(d, d->comb_block);
    d->steps_per_turn = lanes;
    d->max_steps /= v->unroll;
}

int64_t comb_count(const draft *d) {
    return d->teeth == 1 ? step_count(d)
                         : step_count(d) / digit_size(d, d->comb_block) * d->tooth_pitch;
}

comb describe_comb(const draft *d) {
    const bool along_run = d->comb_block == d->run_block;
    const block cut = block_at(&d->form.reduced, d->comb_block);
    const int64_t places = d->tooth_pitch * (along_run ? d->step_length : 1);
    int64_t below = 1;
    for (int place = d->run_block; place < d->comb_block; place++)
        below *= digit_size(d, place);
    return (comb){.below = make_divisor(below),
                  .pitch = make_divisor(d->tooth_pitch),
                  .extent = digit_size(d, d->comb_block),
                  .start = along_run ? places : 0,
                  .offset = places * cut.stride * d->element_size,
                  .index = places * cut.index_stride};
}
