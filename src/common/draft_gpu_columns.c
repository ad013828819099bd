/* Shapes the work-groups of a GPU's columns. A line is the results of the fastest kept block, and a
 * tile is part of one line, or several whole ones. */
#include "common/draft_gpu.h"

/* Runs that pay for folding the elements of each short row on the board. */
constexpr int MIN_RUNS_FOR_ROWS_INSIDE = 16;

bool has_rows_inside(const draft *d) {
    const block row = block_at(&d->form.reduced, 0);
    const int64_t size = row.size * d->element_size;
    return d->specialises && !d->job->desc.batch_invariant && !reduces_padding(d) &&
           row.stride == 1 && block_at(&d->form.kept, 0).stride == row.size &&
           row.size <= d->max_fold && size % VECTOR_SIZE && size < d->tune->burst_size &&
           blocks_size(&d->form.reduced, 1) >= MIN_RUNS_FOR_ROWS_INSIDE;
}

/* The adjacent elements of a line. */
static int64_t line_span(const draft *d) {
    return d->inner * row_length(d);
}

/* The places of a run that make whole vectors, if the run is one narrow stream; else 0. */
static int64_t places_to_pack(const draft *d) {
    const variant *v = &d->variant;
    const block run = run_of(d);
    const int64_t length = vector_length(d, v);
    const int64_t places = aligning_count(line_span(d), length);
    const int64_t vectors = places * line_span(d) / length;
    const bool applies = fastest_block(d).stride == 1 && run.stride == line_span(d) &&
                         run.size >= 4 * places && places * row_length(d) <= d->max_fold &&
                         vectors <= v->group_size / 2 && d->inner <= v->group_size;
    return applies ? places : 0;
}

/* The steps after which the source's alignment repeats, if windows can use that; else 0. */
static int64_t window_period(const draft *d) {
    const int64_t length = vector_length(d, &d->variant);
    const int64_t period = aligning_count(d->step_length * run_of(d).stride, length);
    const bool repeats =
        way_to_runs(d) == ONE_RUN ||
        (period == 1 && strides_from(&d->form.reduced, d->run_block + 1) % length == 0);
    const bool pays = step_count(d) >= period * d->tune->steps_per_lane &&
                      period * LANES_PER_LINE <= d->variant.group_size;
    return allows_windows(d) && repeats && pays ? period : 0;
}

static int64_t wanted_lanes(const draft *d) {
    /* Each word of a lane's states must pass the board, where packed steps and rows leave many more
     * copies of a result. */
    const variant *v = &d->variant;
    const int64_t least = (int64_t)d->tune->steps_per_lane << (v->packed || v->rows_inside);
    const int64_t steps_per_lane =
        vector_length(d, v) * d->words > d->tune->steps_per_lane ? 2 * least : least;
    return power_of_two_down(lesser(step_count(d), d->max_fold) / steps_per_lane);
}

/* Returns the number of which the lanes down must be a multiple. */
static int64_t shape_packed(draft *d) {
    variant *v = &d->variant;
    const int64_t length = vector_length(d, v);
    d->across = d->step_length * line_span(d) / length;
    d->width = d->inner;
    v->windows =
        window_period(d) && (!vectors_are_aligned(d) || step_count(d) * d->across >= LONG_RUN);
    d->slack = v->windows ? divide_up(length - 1, line_span(d)) : 0;
    /* A turn of whole cache lines keeps each sub-group's load on as few as can be. */
    const int64_t whole_lines = aligning_count(d->across, LANES_PER_LINE);
    return 4 * whole_lines * d->across <= v->group_size ? whole_lines : 1;
}

/* One wave of tiles twice as large is faster than a full one and a part. */
static bool spills_over(const draft *d, int64_t tiles) {
    const int64_t wave = wave_size(d);
    return tiles > wave && tiles < wave * 7 / 4;
}

/* The lanes down a wide tile, before windows have their say. */
static int64_t wide_lanes(const draft *d) {
    const variant *v = &d->variant;
    /* A tile that is not aligned shares a sector at each end, so it should be wider. But few tiles
     * are split many times, and then their width is what the merge pays for. */
    const bool is_wider =
        !vectors_are_aligned(d) && d->results * row_length(d) * d->element_size >=
                                       (int64_t)d->tune->burst_size * d->device->compute_units;
    const int64_t burst_size = (int64_t)d->tune->burst_size << is_wider;
    const int64_t burst = clamp(burst_size / (INT64_C(4) * v->vector_words), 1, v->group_size);
    int64_t lanes = clamp(wanted_lanes(d), 1, v->group_size / burst);

    const int64_t tile_span = v->group_size / lanes * vector_length(d, v);
    const int64_t tiles = d->results / d->inner * divide_up(line_span(d), tile_span);
    if (lanes > 1 && spills_over(d, tiles))
        lanes /= 2;

    /* Where splitting a long chain would take too much scratch, more lanes share it. */
    const int64_t steps = lesser(step_count(d), d->max_fold);
    while (lanes < v->group_size && steps > lanes * v->unroll * GPU_CHAIN &&
           !outweighs_state(d, lanes * v->unroll * GPU_CHAIN * row_length(d)))
        lanes *= 2;
    return lanes;
}

/* Returns the number of which the lanes down must be a multiple, or 0 if a group is too small for
 * one result. */
static int64_t shape_wide(draft *d) {
    variant *v = &d->variant;
    const int64_t length = vector_length(d, v);
    int64_t most = v->group_size / wide_lanes(d);
    v->block_reads = block_reads_fit(d, most);
    const int64_t period = vectors_are_aligned(d) ? 0 : window_period(d);
    v->windows = period && most >= LANES_PER_LINE;
    if (v->windows)
        most = lesser(most, v->group_size / period);

    /* A window may start up to a vector before its tile. */
    const int64_t spare = v->windows ? length - 1 : 0;
    const int64_t most_results = (most * length - spare) / row_length(d);
    if (most_results == 0)
        return 0;
    d->width = even_part(d->inner, most_results);
    /* A block read, or else the sectors at a tile's edge, should not be shared between groups. */
    const int64_t granule = v->block_reads ? sub_group_size(d->device) : lesser(most, 2);
    d->across = divide_up(d->width * row_length(d) + spare, length);
    if (v->block_reads || (d->width < d->inner && !v->windows && !v->rows_inside)) {
        d->across = round_up(d->across, granule);
        d->width = lesser(d->across * length, d->inner);
    }
    return v->windows ? period : 1;
}

/* Where a line has too little for a whole group, and there are enough to fill the device. */
static int64_t lines_per_tile(const draft *d, int64_t lane_granule) {
    if (d->width < d->inner || d->job->desc.batch_invariant)
        return 1;
    const int64_t fewest = d->variant.packed ? divide_up(LANES_PER_LINE, d->across) : 1;
    const int64_t lanes = round_up(greater(wanted_lanes(d), fewest), lane_granule);
    const int64_t lines = d->results / d->inner;
    if (spills_over(d, lines) && 2 * lane_granule * d->across <= d->variant.group_size)
        return 2;
    const int64_t spare_lines = lines * 7 / 4 / wanted_groups(d);
    return clamp(d->variant.group_size / (lanes * d->across), 1, greater(spare_lines, 1));
}

static bool columns_are_wasteful(const draft *d) {
    const int64_t count = d->job->reduced_count;
    const int64_t step_size = lesser(d->width, d->inner) * row_length(d) * d->step_length;
    const bool has_idle_lanes = 3 * step_size < 2 * d->across * vector_length(d, &d->variant);
    /* Results of a few vectors' size do not pay for cutting the vectors to shape. */
    const int64_t vectors = d->width <= d->inner ? 4 : 1;
    const int64_t fewest =
        d->specialises && !d->variant.aligned ? vectors * VECTOR_SIZE / d->element_size : 0;
    /* Word by word, a sub-group that is spread over many cache lines visits each too often. */
    const bool is_scattered = d->specialises && reads_words(&d->variant) && !d->variant.packed &&
                              d->across <= LANES_PER_LINE / 2 && d->element_size < 8;
    return fastest_block(d).stride != 1 || has_idle_lanes || is_scattered ||
           count < greater(fewest, d->tune->unroll) ||
           greater(d->width, d->inner) * count * d->element_size < d->tune->min_line_size;
}

bool draft_gpu_columns(draft *d) {
    variant *v = &d->variant;
    *v = gpu_variant(d, GPU_COLUMNS);
    v->strided = fastest_block(d).stride != 1 && !d->general;
    v->rows_inside = d->form.reduces_fastest;
    d->run_block = v->rows_inside;
    d->inner = d->line = block_at(&d->form.kept, 0).size;

    const int64_t places = places_to_pack(d);
    d->step_length = greater(places, 1);
    /* Whole vectors need packing only so that windows can wrap round from one step to the next. */
    v->packed = places > 1 || (places && !vectors_are_aligned(d) && window_period(d) &&
                               !block_reads_fit(d, v->group_size));
    const int64_t lane_granule = v->packed ? shape_packed(d) : shape_wide(d);
    if (lane_granule == 0)
        return false;
    const int64_t lines = lines_per_tile(d, lane_granule);
    if (lines > 1) {
        d->line = 0;
        d->width *= lines;
    }
    d->lanes = clamp(round_up(step_count(d), lane_granule), 1,
                     v->group_size / (lines * d->across) / lane_granule * lane_granule);
    v->packed |= !d->specialises;
    v->aligned = !v->windows && vectors_are_aligned(d);

    /* Large states pay for their update in larger batches. */
    if (!reads_words(v) && vector_length(d, v) * d->words >= d->tune->state_words)
        v->unroll = (int)greater(v->unroll, d->tune->max_unroll);
    fit_unroll(d, d->lanes);
    v->batch = v->unroll;
    d->steps_per_turn = d->lanes * v->unroll;
    d->max_steps = d->steps_per_turn * GPU_CHAIN;
    return !columns_are_wasteful(d);
}
