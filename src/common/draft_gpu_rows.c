/* Shapes the work-groups of a GPU's rows. */
#include "common/draft_gpu.h"

/* The vectors in a run from which the extra step of a window is cheaper than loads of words. */
constexpr int FEWEST_WINDOWS = 8;
/* With fewer waves of work-groups than this, a thin last one shows. */
constexpr int SMOOTH_WAVES = 2;
/* The vectors of each lane that hide a chain of post-ops. */
constexpr int STEPS_FOR_POST_OPS = 6;

/* The lanes that are certain to share a sub-group. */
static int64_t shuffle_width(const device_caps *device) {
    return device->backend == TENRED_BACKEND_NVIDIA  ? 32
           : device->backend == TENRED_BACKEND_INTEL ? device->sub_group_size
                                                     : 1;
}

static int64_t lanes_per_row(const draft *d) {
    const int64_t group = d->variant.group_size;
    const int64_t steps = lesser(step_count(d), d->max_fold / d->step_length);
    const int64_t run_size = run_of(d).size * d->element_size;
    /* Where runs are short, neighbouring results must share a group to fill its bursts. */
    int64_t neighbours = lesser(divide_up(d->tune->burst_size, greater(run_size, 1)), d->results);
    int64_t most = power_of_two_down(group / neighbours);
    /* Fewer lanes than read a cache line at once would leave its rest for a later turn. */
    int64_t fewest = lesser(power_of_two_up(divide_up(steps, d->variant.unroll)), LANES_PER_LINE);
    int64_t lanes = clamp(power_of_two_down(steps / d->tune->steps_per_lane), fewest, most);
    while (lanes < most && lanes < steps &&
           d->results * lanes < SMOOTH_WAVES * wanted_groups(d) * group &&
           (steps >= 3 * lanes * d->variant.unroll ||
            d->results * lanes < d->device->compute_units * group))
        lanes *= 2;
    return lanes;
}

/* A few long rows need fewer splits, or none, in a larger group. */
static void widen_group(draft *d) {
    variant wider = d->variant;
    wider.group_size = wider.board_places = 2 * d->variant.group_size;
    if (wider.group_size <= lesser(d->tune->largest_group, d->device->max_group_size) &&
        local_memory_size(d, &wider) <= d->device->local_memory_size &&
        lesser(step_count(d), d->max_fold) >= (int64_t)wider.group_size * wider.unroll) {
        d->variant = wider;
        d->lanes = wider.group_size;
    }
}

static bool rows_are_wasteful(const draft *d) {
    const block row = fastest_block(d);
    const int64_t size = row.size * d->element_size;
    if (row.stride != 1)
        return true;
    if (size % VECTOR_SIZE)
        /* Staging costs by the element, and a part of a vector by the row. */
        return size <= lesser(d->tune->short_row_size,
                              2 * VECTOR_SIZE * greater(d->element_size * d->element_size, 2));
    return d->job->reduced_count * d->element_size < INT64_C(2) * VECTOR_SIZE;
}

/* Padded blocks cannot be staged, and these would leave half of each vector empty. */
static bool has_tiny_blocks(const draft *d) {
    return d->specialises && reduces_padding(d) && d->element_size <= 4 && !d->variant.strided &&
           2 * run_of(d).size * d->element_size <= VECTOR_SIZE;
}

/* Without the board, each sub-group runs the whole epilogue, however little it has read. */
static bool stays_in_sub_group(const draft *d) {
    return d->specialises && d->lanes <= shuffle_width(d->device) &&
           (post_op_count(d->job) == 0 || step_count(d) >= d->lanes * STEPS_FOR_POST_OPS);
}

static bool windows_pay(const draft *d) {
    const int64_t vectors = run_of(d).size / d->step_length;
    return vectors >= (vectors_are_aligned(d) ? LONG_RUN : FEWEST_WINDOWS);
}

bool draft_gpu_rows(draft *d) {
    variant *v = &d->variant;
    *v = gpu_variant(d, GPU_ROWS);
    v->strided = fastest_block(d).stride != 1 && !d->general;
    if (has_tiny_blocks(d)) {
        v->vector_words /= 2;
        v->batch /= 2;
    }
    d->step_length = lesser(v->batch, d->max_fold);
    d->lanes = lanes_per_row(d);
    if (d->specialises && d->lanes == v->group_size && 2 * d->results <= wanted_groups(d))
        widen_group(d);
    d->width = v->group_size / d->lanes;

    int64_t team = 1;
    if (block_reads_fit(d, d->lanes) &&
        d->max_fold >= (int64_t)sub_group_size(d->device) * v->batch) {
        v->block_reads = true;
        team = (int64_t)sub_group_size(d->device);
        d->step_length *= team;
    }
    v->in_sub_group = stays_in_sub_group(d);
    v->windows = allows_windows(d) && windows_pay(d);
    v->aligned = !v->windows && vectors_are_aligned(d);
    d->slack = v->windows ? d->step_length - 1 : 0;
    fit_unroll(d, d->lanes / team);
    d->full_step = team * v->batch;
    d->steps_per_turn = d->lanes / team * v->unroll;
    d->max_steps = d->lanes / team * GPU_CHAIN;
    return !rows_are_wasteful(d);
}
