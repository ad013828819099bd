/* Chooses among the GPU schedules, and shapes the work-groups of rows and columns. */
#include "common/draft.h"

#define DEFAULT_STAGED_BATCH 4
/* With fewer waves of work-groups than this, a thin last one shows. */
#define SMOOTH_WAVES 2
#define LANES_PER_LINE (128 / VECTOR_SIZE)

static int64_t vector_length(const draft *d, const variant *v) {
    return INT64_C(4) * v->vector_words / d->element_size;
}

static int64_t local_memory_size(const draft *d, const variant *v) {
    int64_t board = INT64_C(4) * d->words * (v->board_places + v->board_places / 32);
    int64_t stage =
        v->schedule == GPU_STAGED ? (int64_t)v->group_size * v->unroll * VECTOR_SIZE : 0;
    return board + stage + INT64_C(2) * VECTOR_SIZE;
}

variant gpu_variant(const draft *d, schedule kind) {
    variant v = {.schedule = kind, .sizes = d->sizes, .unroll = d->tune->unroll, .vector_words = 4};
    int64_t states_per_lane = 1;
    v.batch = 1;
    if (kind == GPU_ROWS) {
        v.batch = (int)vector_length(d, &v);
    } else if (kind == GPU_COLUMNS) {
        while (vector_length(d, &v) * d->words > d->tune->state_words &&
               v.vector_words > divide_up(d->element_size, 4))
            v.vector_words /= 2;
        /* Narrower vectors take more loads to keep as many bytes in flight. */
        v.unroll *= v.vector_words < 4 ? 2 : 1;
        v.batch = v.unroll;
        v.packed = true;
        states_per_lane = vector_length(d, &v);
    } else if (kind == GPU_STAGED) {
        v.batch = DEFAULT_STAGED_BATCH;
        v.in_pieces = true;
    }
    v.group_size = (int)power_of_two_down(lesser(d->tune->group_size, d->device->max_group_size));
    for (;; v.group_size /= 2) {
        v.board_places = (int)(v.group_size * states_per_lane);
        if (v.group_size == 1 || local_memory_size(d, &v) <= d->device->local_memory_size)
            return v;
    }
}

/* The lanes that are certain to share a sub-group. */
static int64_t shuffle_width(const device_caps *device) {
    return device->backend == TENRED_BACKEND_NVIDIA  ? 32
           : device->backend == TENRED_BACKEND_INTEL ? device->sub_group_size
                                                     : 1;
}

/* The bitwise or of the strides of all blocks but the fastest and the run. */
static int64_t outer_strides(const shape *form) {
    int64_t strides = 0;
    for (int i = !form->reduces_fastest; i < form->kept.count; i++)
        strides |= form->kept.at[i].stride;
    for (int i = 1; i < form->reduced.count; i++)
        strides |= form->reduced.at[i].stride;
    return strides;
}

/* A block read needs a full sub-group on consecutive words, and pays only if they are aligned. */
static bool block_reads_fit(const draft *d, int64_t lanes) {
    int64_t run_stride = d->form.reduces_fastest ? 0 : run_of(d).stride;
    int64_t strides = (outer_strides(&d->form) | run_stride) * d->element_size;
    int64_t block_size = (int64_t)sub_group_size(d->device) * VECTOR_SIZE;
    byte_span span = d->job->src_span;
    return d->tune->block_reads && !d->general && !d->job->desc.batch_invariant &&
           !d->variant.strided && d->variant.vector_words == 4 && d->element_size <= 4 &&
           lanes >= (int64_t)sub_group_size(d->device) && strides % 4 == 0 &&
           fastest_block(d).size * d->element_size >= block_size &&
           span.end - span.begin >= block_size + 4;
}

/* Whether every vector is aligned if the source's lowest element is. That may depend on the batch,
 * so under batch invariance it must not shape the plan. */
static bool vectors_are_aligned(const draft *d) {
    const shape *form = &d->form;
    const byte_span span = d->job->src_span;
    int64_t strides = form->offset | (step_count(d) > 1 ? d->step_length * run_of(d).stride : 0);
    strides = (strides | outer_strides(form)) * d->element_size | span.begin | span.end;
    return d->specialises && !d->job->desc.batch_invariant && !d->variant.strided &&
           !d->variant.block_reads && strides % (INT64_C(4) * d->variant.vector_words) == 0;
}

/* A few turns should be full ones. Only aligned vectors leave the registers for more in flight. */
static void fit_unroll(draft *d, int64_t lanes) {
    variant *v = &d->variant;
    const int64_t steps = divide_up(step_count(d), lanes);
    const int64_t most = v->aligned ? d->tune->max_unroll : v->unroll;
    if (d->specialises && v->vector_words == 4 && steps <= 3 * most && steps % v->unroll)
        v->unroll = (int)greater(even_part(steps, most), v->unroll - 1);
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
           (steps >= 2 * lanes * d->variant.unroll ||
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

static bool has_post_ops(const problem *job) {
    int count = 0;
    for (int k = 0; k < job->output_count; k++)
        count += job->desc.outputs[k].post_op_count;
    return count > 0;
}

static void draft_rows(draft *d) {
    variant *v = &d->variant;
    *v = gpu_variant(d, GPU_ROWS);
    v->strided = fastest_block(d).stride != 1 && !d->general;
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
    /* An epilogue of any length is cheaper in whole sub-groups, from the board. */
    v->in_sub_group =
        d->specialises && d->lanes <= shuffle_width(d->device) && !has_post_ops(d->job);
    v->aligned = vectors_are_aligned(d);
    fit_unroll(d, d->lanes / team);
    d->full_step = team * v->batch;
    d->steps_per_turn = d->lanes / team * v->unroll;
    d->max_steps = d->lanes / team * GPU_CHAIN;
}

/* The rows of a narrow inner block that make whole vectors, or 1 if packing does not apply. */
static int64_t rows_to_pack(const draft *d, const variant *v) {
    const block inner = block_at(&d->form.kept, 0);
    const block run = block_at(&d->form.reduced, 0);
    const int64_t length = vector_length(d, v);
    int64_t rows = aligning_count(inner.size, length);
    int64_t vectors = rows * inner.size / length;
    bool applies = inner.stride == 1 && run.stride == inner.size && run.size >= 4 * rows &&
                   rows <= d->max_fold && vectors <= v->group_size / 2 &&
                   inner.size <= v->group_size;
    return applies ? rows : 1;
}

static void shape_wide_columns(draft *d) {
    variant *v = &d->variant;
    const int64_t length = vector_length(d, v);
    const int64_t vectors = divide_up(d->inner, length);
    const int64_t steps = lesser(step_count(d), d->max_fold);
    const int64_t burst = clamp(d->tune->burst_size / (4 * v->vector_words), 1, v->group_size);

    int64_t lanes =
        clamp(power_of_two_down(steps / d->tune->steps_per_lane), 1, v->group_size / burst);
    while (lanes < v->group_size && steps > lanes * v->unroll * GPU_CHAIN &&
           !outweighs_state(d, lanes * v->unroll * GPU_CHAIN))
        lanes *= 2;
    int64_t most = v->group_size / lanes;
    /* A block read, or else the sectors at a tile's edge, should not be shared between groups. */
    v->block_reads = block_reads_fit(d, most);
    int64_t granule = v->block_reads ? (int64_t)sub_group_size(d->device) : lesser(most, 2);
    d->across =
        vectors <= most && !v->block_reads ? vectors : round_up(even_part(vectors, most), granule);
    d->width = lesser(d->across * length, d->inner);
}

static void draft_columns(draft *d) {
    variant *v = &d->variant;
    *v = gpu_variant(d, GPU_COLUMNS);
    v->strided = fastest_block(d).stride != 1 && !d->general;
    d->inner = d->line = fastest_block(d).size;
    d->step_length = rows_to_pack(d, v);
    v->packed = d->step_length > 1 || !d->specialises;
    if (d->step_length > 1) {
        d->across = d->step_length * d->inner / vector_length(d, v);
        d->width = d->inner;
    } else {
        shape_wide_columns(d);
    }
    d->lanes = clamp(step_count(d), 1, v->group_size / d->across);
    v->aligned = vectors_are_aligned(d);
    /* Large states pay for their update in larger batches. */
    if (v->aligned && vector_length(d, v) * d->words >= d->tune->state_words)
        v->unroll = (int)greater(v->unroll, d->tune->max_unroll);
    fit_unroll(d, d->lanes);
    v->batch = v->unroll;
    d->steps_per_turn = d->lanes * v->unroll;
    d->max_steps = d->steps_per_turn * GPU_CHAIN;
}

static bool rows_are_wasteful(const draft *d) {
    const block row = fastest_block(d);
    const int64_t size = row.size * d->element_size;
    if (row.stride != 1)
        return true;
    if (size % VECTOR_SIZE)
        /* Staging costs by the element, and a part of a vector by the row. */
        return size <= lesser(d->tune->short_row_size,
                              INT64_C(2) * VECTOR_SIZE * d->element_size * d->element_size);
    return d->job->reduced_count * d->element_size < INT64_C(2) * VECTOR_SIZE;
}

static bool columns_are_wasteful(const draft *d) {
    const variant v = gpu_variant(d, GPU_COLUMNS);
    const block inner = fastest_block(d);
    const int64_t size = inner.size * d->element_size;
    const int64_t count = d->job->reduced_count;
    bool has_idle_lanes =
        size % VECTOR_SIZE && size < INT64_C(4) * VECTOR_SIZE && rows_to_pack(d, &v) == 1;
    return inner.stride != 1 || has_idle_lanes || count < v.unroll ||
           size * count < d->tune->min_line_size;
}

void draft_for_gpu(draft *d) {
    bool by_rows = d->form.reduces_fastest;
    if ((by_rows ? rows_are_wasteful(d) : columns_are_wasteful(d)) && draft_staged(d))
        return;
    if (by_rows)
        draft_rows(d);
    else
        draft_columns(d);
}
