/* What drafts of all schedules share: what their programs may assume, and how they are split. */
#include "common/draft.h"

#include <stdlib.h>

/* Splitting for speed takes no more scratch than this, or than 1% of the source. */
constexpr int SCRATCH_ALLOWANCE = 3 << 20;
/* A split of fewer elements for each result writes too much for what it reads. */
constexpr int MIN_SPLIT_COUNT = 16;
/* Beyond this many waves of work-groups, how full the last one is hardly matters. */
constexpr int MAX_WAVES = 4;
/* What merging a split costs, as so many times a profile's min_split_size. */
constexpr int CPU_MERGE_COST = 1;
constexpr int GPU_MERGE_COST = 2;
/* A profile's groups_per_unit is for lanes with at most this many registers. */
constexpr int FULL_OCCUPANCY_REGISTERS = 64;

slots start_draft(draft *d, const problem *job, const device_caps *device, extents sizes) {
    slots reducers = choose_reducers(job, device, sizes);
    d->job = job;
    d->device = device;
    d->tune = profile_tuning(device->profile);
    d->sizes = sizes;
    d->words = reducers.words;
    d->element_size = tenred_type_get_info(job->desc.src.type)->size;
    d->max_fold = device->max_fold ? device->max_fold : MAX_TENSOR_SIZE;
    return reducers;
}

static void leave_out_batch(shape *form) {
    const block slowest = block_at(&form->reduced, (int)greater(form->reduced.count - 1, 0));
    for (; form->kept.count > 0 && form->reduced.count > 0; form->kept.count--) {
        int64_t stride = form->kept.at[form->kept.count - 1].stride;
        if (stride != 0 && stride < llabs(slowest.stride))
            break;
    }
    form->reduces_fastest |= form->kept.count == 0;
}

run_search way_to_runs(const draft *d) {
    const int count = d->form.reduced.count - d->run_block - 1;
    return reduces_padding(d) || count > 2 ? ANY_RUNS : count > 0 ? GRID_OF_RUNS : ONE_RUN;
}

/* Tells the compiler what it can know of the way from a step to its elements. */
static void specialise_steps(draft *d) {
    variant *v = &d->variant;
    const block run = run_of(d);
    v->runs = way_to_runs(d);
    /* Unaligned results of few elements are staged. */
    const bool may_be_short = v->aligned || v->one_step;
    v->streams =
        d->tune->stream_ratio && (!may_be_short || d->job->reduced_count >= d->tune->stream_ratio);
    if (v->schedule == GPU_STAGED) {
        v->runs = v->one_step ? ONE_RUN : ANY_RUNS; /* a step is too large for that to matter */
        return;
    }
    v->unit_run_stride = d->full_step && run.stride == 1;
    if (d->step_length == (d->full_step ? d->full_step : 1)) {
        v->step_length = (int)d->step_length;
        v->whole_steps = !reduces_padding(d) && run.size % d->step_length == 0;
    }
    v->whole_steps |= v->windows;
}

void draft_first_phase(draft *d, const shape *form) {
    d->form = *form;
    if (d->job->desc.batch_invariant)
        leave_out_batch(&d->form);
    d->results = blocks_size(&d->form.kept, 0);
    int64_t size = d->results * d->job->reduced_count;
    d->specialises = !d->general && (size >= d->tune->small_size / d->element_size ||
                                     d->job->desc.batch_invariant);
    d->step_length = d->inner = d->lanes = d->across = d->steps_per_turn = d->teeth =
        d->tooth_pitch = 1;
    if (d->tune->on_cpu)
        draft_for_cpu(d);
    else
        draft_for_gpu(d);

    /* A GPU that gathers waits for memory, whatever its program knows. */
    if (d->specialises && (d->tune->on_cpu || !d->variant.strided))
        specialise_steps(d);
    if (d->variant.schedule == GPU_ROWS || d->variant.schedule == GPU_COLUMNS)
        draft_comb(d);
}

int64_t wave_size(const draft *d) {
    const variant *v = &d->variant;
    if (d->tune->on_cpu)
        return wanted_groups(d);
    int64_t state_words = (int64_t)d->words * greater(v->board_places / v->group_size, 1);
    const bool is_crowded =
        d->words > 1 && v->schedule == GPU_COLUMNS && (v->packed || reads_words(v));
    int64_t registers = 28 + state_words * 5 / 4 + (d->general ? 16 : 0) + (is_crowded ? 8 : 0) +
                        v->vector_words * v->unroll;
    int64_t groups =
        (int64_t)d->tune->groups_per_unit * FULL_OCCUPANCY_REGISTERS / round_up(registers, 8);
    groups = lesser(groups, d->tune->groups_per_unit) * d->tune->group_size /
             greater(v->group_size, d->tune->group_size);
    return d->device->compute_units * greater(groups, 1);
}

/* The time, in bytes that a work-group could have read, of splitting each tile so. */
static int64_t split_cost(const draft *d, int64_t tiles, int64_t tile_size, int64_t splits) {
    const int64_t wave = wave_size(d);
    const int64_t last_wave = tiles * splits % wave;
    /* A thin wave has the memory to itself, which makes it faster, but not in proportion. */
    const int64_t groups = tiles * splits + (last_wave ? (wave - last_wave) / 2 : 0);
    const int64_t merge = splits > 1 ? (d->tune->on_cpu ? CPU_MERGE_COST : GPU_MERGE_COST) : 0;
    const int64_t overhead = d->tune->min_split_size / 2 + d->tune->min_split_size * merge;
    return (tile_size / splits + overhead) * groups;
}

static int64_t choose_splits(const draft *d) {
    const int64_t steps = comb_count(d);
    const int64_t line = d->line ? d->line : d->results;
    const int64_t tiles = d->results / line * divide_up(line, d->width);
    const int64_t result_size = d->job->reduced_count * d->element_size;
    const int64_t tile_size = result_size * lesser(d->width, line);
    const int64_t allowance = d->job->desc.batch_invariant ? 0 : SCRATCH_ALLOWANCE;
    const int64_t scratch = greater(allowance / d->results, result_size / SOURCE_PER_SCRATCH);
    const int64_t most =
        lesser(lesser(tile_size / d->tune->min_split_size, d->job->reduced_count / MIN_SPLIT_COUNT),
               scratch / (INT64_C(4) * d->words));
    const int64_t fewest = divide_up(steps, d->max_steps);

    int64_t splits = fewest;
    for (int waves = 1; waves <= MAX_WAVES && tiles * fewest < MAX_WAVES * wave_size(d); waves++) {
        int64_t filling = greater(lesser(waves * wave_size(d) / tiles, most), fewest);
        if (split_cost(d, tiles, tile_size, filling) < split_cost(d, tiles, tile_size, splits))
            splits = filling;
    }
    return splits;
}

division in_stretches(int64_t steps, int64_t each) {
    return (division){steps, greater(divide_up(steps, each), 1), each, each, each};
}

division divide_steps(const draft *d) {
    const int64_t steps = comb_count(d);
    if (steps == 0 || d->variant.one_step)
        return in_stretches(steps, greater(steps, 1));
    const int64_t turn = d->steps_per_turn;
    const int64_t splits = lesser(choose_splits(d), divide_up(steps, turn));
    const int64_t each = round_up(divide_up(steps, splits), turn);
    const int64_t cap = step_cap(d) / d->teeth;
    /* A GPU's memory is fastest when all groups read one stretch of it together, so splits take
     * turns. */
    if (!d->tune->on_cpu && each <= cap)
        return (division){steps, splits, turn, steps, splits * turn};
    division stretches = in_stretches(steps, lesser(each, cap));
    stretches.turn_pitch = turn;
    return stretches;
}
