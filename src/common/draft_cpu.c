/* Chooses between the CPU schedules, and shapes their tiles. */
#include "common/draft.h"

#include <stdlib.h>

/* Words in a row of accumulators: a third of a first-level cache. */
constexpr int ROW_WORDS = 4096;
constexpr int MIN_COLUMNS = 256;
static_assert(MIN_COLUMNS >= (CPU_MERGE_DEPTH + 1) * CPU_LANES, "a row holds the stack of a merge");
/* Steps that stream at once. More would outrun the hardware's prefetchers. */
constexpr int MAX_BATCH = 8;
constexpr int DEFAULT_BATCH = 4;
/* Compilers de-interleave up to this many elements. */
constexpr int MAX_SHORT_ROW = 8;
/* Below this many elements, finding a run takes longer than folding it. */
constexpr int SHORT_RUN = 64;
/* This many runs pay for folding a long row's columns at the end. */
constexpr int MANY_RUNS = 32;
/* Fewer lines of short rows in a step gain nothing. */
constexpr int MIN_PACKED_LINES = 4;
/* Fewer streams of stores than this fill their cache lines without a band. */
constexpr int MIN_BAND_WIDTH = 12;
/* Results in a band of short lines, so that it fills several cache lines of each stream. */
constexpr int MIN_BAND_SIZE = 1024;
/* Results in each of a band's tiles, which pay for that tile's idle work-group. */
constexpr int MIN_BAND_TILE = 32;
/* Results in a row, below which the jumps between a band's lines cost more than it saves. */
constexpr int MIN_BAND_PART = 128;
/* Beside more bytes of source than this, a result's scattered store hardly counts. */
constexpr int MAX_BAND_RESULT = 1024;

variant cpu_variant(const draft *d, schedule kind) {
    return (variant){
        .schedule = kind,
        .sizes = d->sizes,
        .group_size = 1,
        .batch = kind == CPU_MERGE ? 1 : DEFAULT_BATCH,
        .columns = (int)greater(power_of_two_down(ROW_WORDS / d->words), MIN_COLUMNS),
        .packed = kind == CPU_COLUMNS,
    };
}

/* As wide as `most`, unless that would leave cores idle that splitting cannot use. */
static int64_t tile_width(const draft *d, int64_t line, int64_t most) {
    int64_t result_size = greater(d->job->reduced_count, 1) * d->element_size;
    int64_t worthwhile = divide_up(d->tune->min_split_size, result_size);
    if (d->variant.schedule == CPU_ROWS || step_count(d) < (int64_t)MANY_RUNS * MAX_BATCH)
        most = lesser(most, greater(divide_up(d->results, wanted_groups(d)), worthwhile));
    int64_t width = even_part(line, most);
    return lesser(most >= CPU_LANES ? round_up(width, CPU_LANES) : width, lesser(line, most));
}

static void draft_rows(draft *d) {
    variant *v = &d->variant;
    const block row = fastest_block(d);
    *v = cpu_variant(d, CPU_ROWS);
    v->strided = row.stride != 1;
    if (d->specialises)
        v->batch = (int)clamp(power_of_two_up(divide_up(row.size, CPU_LANES)), 1, MAX_BATCH);
    d->full_step = (int64_t)v->batch * CPU_LANES;
    d->step_length = lesser(d->full_step, d->max_fold);
    v->one_step = d->specialises && step_count(d) == 1;
    d->width = tile_width(d, d->job->desc.batch_invariant ? INT32_MAX : d->results,
                          v->columns / CPU_LANES);
    d->max_steps = (int64_t)CPU_CHAIN * CPU_CHAIN;
}

/* Such a tile can be no more or less than a line. */
static bool packs_whole_lines(const draft *d) {
    return d->variant.schedule == CPU_COLUMNS && d->step_length > 1 && !d->in_bundles;
}

/* Sets what all the kinds of columns share. A result has step_length * row_length() of them. */
static void finish_columns(draft *d) {
    variant *v = &d->variant;
    const int64_t steps = step_count(d);
    if (d->specialises && !v->short_rows) {
        /* The largest batch that divides a short reduction leaves nothing to mask. */
        v->batch = MAX_BATCH;
        while (steps < (int64_t)4 * MAX_BATCH && v->batch > 3 && steps % v->batch)
            v->batch--;
        if (steps <= MAX_BATCH || (v->batch == 3 && steps % 3))
            v->batch = (int)lesser(steps, steps <= MAX_BATCH ? MAX_BATCH : DEFAULT_BATCH);
    }
    v->packed = !v->strided && (d->step_length > 1 || !d->specialises);
    v->one_step = d->specialises && steps == v->batch &&
                  d->max_fold >= steps * d->step_length * row_length(d);
    int64_t line = d->line ? d->line : d->results;
    d->width = packs_whole_lines(d) ? line : tile_width(d, line, v->columns / d->step_length);
    if (d->in_bundles)
        d->width = greater(d->width / d->inner, 1) * d->inner;
    d->steps_per_turn = v->batch;
    d->max_steps = (int64_t)CPU_CHAIN * CPU_CHAIN * v->batch;
}

/* The places of the run that one step takes, so that it is long and whole lanes. Each is `span`
 * neighbouring elements. */
static int64_t places_to_pack(const draft *d, int64_t span) {
    const block run = run_of(d);
    if (run.stride != span || span > d->variant.columns / 4)
        return 1;
    /* Folding the copies costs as much as a batch, so there should be several. */
    int64_t places = lesser(d->variant.columns / 2 / span,
                            d->job->reduced_count / row_length(d) / (4 * MAX_BATCH));
    places = lesser(greater(places, CPU_LANES / span), d->max_fold / row_length(d));
    if (places >= run.size)
        return run.size;
    int64_t granule = aligning_count(span, CPU_LANES);
    granule = places >= granule ? granule : 1;
    return round_up(even_part(run.size, greater(places - places % granule, 1)), granule);
}

/* Whether many runs of each bundle of `inner` results lie between those of the bundles in `next`,
 * so that all should stream together. */
static bool interleaves(const draft *d, int64_t inner, block next) {
    const block run = run_of(d);
    const int64_t runs = blocks_size(&d->form.reduced, 1), span = inner * run.size;
    /* A row by itself has a good schedule too; a bundle of several results would be a tiny tile. */
    const int64_t enough_runs = inner > 1 ? 2 : span < SHORT_RUN ? DEFAULT_BATCH : MANY_RUNS;
    return d->specialises && d->job->reduced_count > 0 && run.stride == inner &&
           next.stride == span && run.size <= d->max_fold && span <= d->variant.columns / 4 &&
           runs >= enough_runs;
}

static void draft_bundles(draft *d, int64_t inner, block next) {
    d->in_bundles = true;
    d->inner = inner;
    d->step_length = run_of(d).size;
    d->line = inner * next.size;
    finish_columns(d);
}

/* A line of rows may be too short for a step, and then be packed with those that follow it. */
static bool draft_rows_inside(draft *d, block next) {
    const int64_t span = run_of(d).size * next.size;
    d->run_block = 1;
    const int64_t places = reduces_padding(d) ? 1 : places_to_pack(d, span);
    if (places < MIN_PACKED_LINES) {
        d->run_block = 0;
        return false;
    }
    d->variant.rows_inside = true;
    d->inner = d->line = next.size;
    d->step_length = places;
    finish_columns(d);
    return true;
}

static void draft_gathered(draft *d) {
    d->variant.strided = true;
    finish_columns(d);
}

static void draft_kept_fastest(draft *d) {
    const block inner = fastest_block(d);
    const block next = block_at(&d->form.kept, 1);
    if (inner.stride == 1 && inner.size < SHORT_RUN && interleaves(d, inner.size, next)) {
        draft_bundles(d, inner.size, next);
        return;
    }
    const int64_t places = places_to_pack(d, inner.size);
    bool fills_lanes = inner.size * places >= CPU_LANES / 2 &&
                       inner.size * d->job->reduced_count >= (int64_t)CPU_LANES * MAX_BATCH;
    if (inner.stride != 1 || (d->specialises && !fills_lanes && d->results > 2 * inner.size)) {
        draft_gathered(d);
        return;
    }
    d->inner = d->line = inner.size;
    d->step_length = places;
    finish_columns(d);
}

static void draft_reduced_fastest(draft *d) {
    const block row = fastest_block(d);
    const block next = block_at(&d->form.kept, 0);
    const int64_t runs = blocks_size(&d->form.reduced, 1);
    const bool adjacent = row.stride == 1 && next.stride == row.size && row.size <= d->max_fold;
    const bool has_choice = d->specialises && d->job->reduced_count > 0;
    const bool is_tiny = has_choice && row.size <= MAX_SHORT_ROW;
    if (is_tiny && adjacent && runs < DEFAULT_BATCH && next.size >= CPU_LANES &&
        d->max_fold >= d->job->reduced_count) {
        d->variant.short_rows = true;
        d->variant.batch = (int)row.size;
        d->line = next.size;
        finish_columns(d);
    } else if (interleaves(d, 1, next)) {
        if (!draft_rows_inside(d, next))
            draft_bundles(d, 1, next);
    } else if (is_tiny && d->results >= CPU_LANES) {
        draft_gathered(d);
    } else {
        draft_rows(d);
    }
}

/* How many results lie between neighbours in a destination; 0 if it has no neighbours. */
static int64_t results_between_neighbours(const draft *d, const tenred_memory_desc *dst) {
    for (int dim = 0; dim < dst->rank; dim++) {
        blocks levels = {};
        add_blocks(&levels, dst, dim, dst->dims[dim]);
        if (levels.count == 0 || llabs(levels.at[0].stride) != 1)
            continue;
        int64_t between = 1;
        for (int i = 0; i < d->form.digits.count; between *= d->form.digits.at[i++].size) {
            const block digit = d->form.digits.at[i];
            if (digit.dim == source_dim(d->job, dst, dim) && llabs(digit.weight) == 1)
                return between;
        }
    }
    return 0;
}

/* Gathers tiles into the bands of cpu_tiles.cl, if all destinations are transposed alike. Bands
 * cannot be split, so they must be many, and each result's steps few. */
static void draft_bands(draft *d) {
    const int64_t across = results_between_neighbours(d, d->job->tensors[0].md);
    for (int k = 1; k < d->job->output_count; k++) {
        if (results_between_neighbours(d, d->job->tensors[k].md) != across)
            return;
    }
    const bool would_cut_bundles = d->in_bundles && d->inner > 1;
    if (would_cut_bundles || !d->specialises || d->job->desc.batch_invariant ||
        d->device->max_fold || d->job->reduced_count * d->element_size > MAX_BAND_RESULT ||
        step_count(d) > d->max_steps || d->words > ROW_WORDS / MIN_COLUMNS ||
        across < MIN_BAND_WIDTH || d->results / across < CPU_LANES)
        return;
    const int64_t most =
        lesser(d->variant.columns / 2, d->results / (CPU_LANES * wanted_groups(d)));
    const int64_t line = d->line ? d->line : d->results;
    const int64_t stretch = lesser(line, across);
    const int64_t width = even_part(stretch, greater(most, 1));
    /* Parts of lines stream by themselves, so they must be long. */
    const bool streams_well =
        width == across || (width >= MIN_BAND_PART && width >= lesser(stretch, d->width / 2));
    /* Such a band lies within a line of the source, so no work-group need be idle. */
    const bool is_one_tile = width == across && line % across == 0 && line >= CPU_LANES * across;
    if (!streams_well || (packs_whole_lines(d) && width != line) ||
        (!is_one_tile && width < MIN_BAND_TILE))
        return;
    const int64_t size = lesser(greater(d->width, MIN_BAND_SIZE), CPU_LANES * most);
    const int64_t height = greater(size / across / CPU_LANES, 1) * CPU_LANES;
    d->variant.banded = true;
    d->steps_per_turn = greater(step_count(d), 1); /* which leaves nothing to split */
    d->across = across;
    d->lanes = d->width;
    d->line = stretch > most ? stretch : line;
    d->width = is_one_tile ? height * across : width;
}

void draft_for_cpu(draft *d) {
    d->variant = cpu_variant(d, CPU_COLUMNS);
    if (d->form.reduces_fastest)
        draft_reduced_fastest(d);
    else
        draft_kept_fastest(d);
    draft_bands(d);
}
