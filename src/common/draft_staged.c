/* Shapes the box that the staged schedule copies into local memory. Its sides are parts of the
 * two fastest kept blocks, the whole of a short reduced one if there is one, and part of the next.
 */
#include "common/draft_gpu.h"

#include <stdlib.h>

/* Memory comes in sectors of this many bytes, so a smaller gap is read anyway. */
constexpr int SECTOR_SIZE = 32;
constexpr int MAX_BATCH = 8;
/* Bytes of a result up to which a box has enough results to keep most lanes busy with strips. */
constexpr int MAX_SIZE_IN_STRIPS = 32;
constexpr int WIDEST_SUB_GROUP = 32;
/* What finding a batch costs, where a whole element costs 2 and a masked one 4. */
constexpr int BATCH_COST = 10;
/* Leaving all but one of this many lanes idle costs less than sharing a result among them. */
constexpr int LANES_PER_RESULT = 8;

enum {
    NEAR,
    FAR,
    ROW,
    RUN,
    SIDES
};
constexpr int MAX_GRID_SIDES = 2;

typedef struct box {
    block blocks[SIDES];
    int order[SIDES]; /* by stride */
    int64_t lengths[SIDES];
    int64_t capacity; /* in vectors */
    int64_t unroll;
    int64_t element_size;
    bool fold_is_capped; /* then whole steps should add up to the cap */

    /* From lay_out(). */
    int64_t local_strides[SIDES];
    int64_t piece_size;
    int64_t piece_vectors; /* that it may touch, at the worst alignment */
    int grid[SIDES];       /* the sides that do not lie within a piece */
    int grid_count;
    int64_t piece_count;
    int64_t vectors; /* of local memory, or that its lanes could copy if those are more */
} box;

static void sort_sides(box *b) {
    for (int side = 0; side < SIDES; side++) {
        int place = side;
        for (; place > 0 && b->blocks[side].stride < b->blocks[b->order[place - 1]].stride; place--)
            b->order[place] = b->order[place - 1];
        b->order[place] = side;
    }
}

static void lay_out(box *b) {
    int64_t span = 1;
    b->grid_count = 0;
    for (int i = 0; i < SIDES; i++) {
        int side = b->order[i];
        int64_t stride = b->blocks[side].stride;
        b->local_strides[side] = b->lengths[side] > 1 ? stride : 0;
        if (stride <= span + greater(span / 8, SECTOR_SIZE / b->element_size - 1) && !b->grid_count)
            span += (b->lengths[side] - 1) * stride;
        else if (b->lengths[side] > 1)
            b->grid[b->grid_count++] = side;
    }
    b->piece_size = span * b->element_size;
    b->piece_vectors = divide_up(b->piece_size - b->element_size, VECTOR_SIZE) + 1;
    b->vectors = b->piece_vectors;
    b->piece_count = 1;
    for (int i = 0; i < b->grid_count; i++) {
        int side = b->grid[i];
        int64_t skew = b->blocks[side].stride * b->element_size % VECTOR_SIZE;
        /* An odd pitch spreads the pieces over the banks. */
        int64_t pitch = (b->vectors | (side != RUN)) * VECTOR_SIZE + skew;
        b->local_strides[side] = pitch / b->element_size;
        b->vectors = divide_up(pitch * b->lengths[side], VECTOR_SIZE);
        b->piece_count *= b->lengths[side];
    }
    b->vectors = greater(b->vectors, b->piece_count * round_up(b->piece_vectors, b->unroll));
}

/* The longest of even parts up to `most`. Long ones are whole batches, or whole sub-groups. */
static int64_t cut(const box *b, int side, int64_t most) {
    const int64_t whole = b->blocks[side].size;
    if (most >= whole)
        return whole;
    if (side == RUN && b->fold_is_capped)
        return power_of_two_down(most);
    int64_t granule = side == RUN ? MAX_BATCH : side == NEAR ? WIDEST_SUB_GROUP : 1;
    while (granule > 1 && most < (side == RUN ? 2 : 4) * granule)
        granule /= 2;
    return round_up(even_part(whole, most - most % granule), granule);
}

/* A tile's results are consecutive: part of the near block, or all of it and part of the far. */
static void take_results(box *b, int64_t most) {
    b->lengths[NEAR] = cut(b, NEAR, most);
    b->lengths[FAR] = cut(b, FAR, greater(most / b->blocks[NEAR].size, 1));
    lay_out(b);
    if (b->grid_count > MAX_GRID_SIDES) {
        b->lengths[FAR] = 1;
        lay_out(b);
    }
}

static int64_t results_in(const box *b) {
    return b->lengths[NEAR] * b->lengths[FAR];
}

static int64_t shrunk(const box *b, int64_t length) {
    return lesser(length - 1, length * b->capacity / b->vectors);
}

[[nodiscard]] static bool fit_results(box *b, int64_t most) {
    for (; most > 0; most = shrunk(b, results_in(b))) {
        take_results(b, most);
        if (b->vectors <= b->capacity)
            return true;
    }
    return false;
}

[[nodiscard]] static bool fit_run(box *b, int64_t results, int64_t most) {
    for (; most > 0; most = shrunk(b, b->lengths[RUN])) {
        b->lengths[RUN] = cut(b, RUN, most);
        take_results(b, results);
        if (b->vectors <= b->capacity)
            return true;
    }
    return false;
}

static int64_t element_capacity(const box *b) {
    return (b->capacity - 1) * VECTOR_SIZE / b->element_size;
}

/* Whole results, if that gives enough lanes one. */
static bool fit_in_one_step(const draft *d, box *b, int64_t group) {
    int64_t count = d->job->reduced_count;
    if (count != b->lengths[ROW] * b->blocks[RUN].size || count > d->max_fold)
        return false;
    int64_t most =
        lesser(element_capacity(b) / count, greater(d->results / wanted_groups(d), group));
    b->lengths[RUN] = b->blocks[RUN].size;
    return fit_results(b, most) && LANES_PER_RESULT * results_in(b) > group;
}

/* As many results as leave the pieces long enough; the other lanes share them. */
static bool fit_in_steps(const draft *d, box *b, int64_t group) {
    /* Narrow tiles fill the device more cheaply than splits do, but should not share bursts. */
    const block far = b->blocks[FAR];
    const int64_t burst = INT64_C(2) * d->tune->burst_size / d->element_size;
    const bool far_is_inside = far.stride < llabs(b->blocks[RUN].stride);
    const int64_t lines =
        far_is_inside ? lesser(divide_up(burst, greater(far.stride, 1)), far.size) : 1;
    int64_t widest = clamp(d->results / wanted_groups(d), b->blocks[NEAR].size * lines, group);
    for (int64_t results = widest; results > 0; results = results_in(b) / 2) {
        b->lengths[RUN] = 1;
        if (!fit_results(b, results))
            return false;
        int64_t most = element_capacity(b) / results_in(b);
        if (!fit_run(b, results_in(b), greater(lesser(most, d->max_fold) / b->lengths[ROW], 1)))
            return false;
        bool in_own_pieces = b->lengths[NEAR] > 1 && b->blocks[NEAR].stride > b->blocks[RUN].stride;
        bool could_be_longer = ((b->lengths[FAR] > 1 && !far_is_inside) || in_own_pieces) &&
                               b->lengths[RUN] < b->blocks[RUN].size;
        if (!could_be_longer || b->piece_size >= INT64_C(2) * d->tune->burst_size)
            return true;
    }
    return false;
}

/* Whether a program is to be made for the very shape of a box. That multiplies the programs, so it
 * is only for where it matters most. */
static bool fits_closely(const draft *d) {
    return d->specialises && d->variant.one_step && !d->sizes.wide && fastest_block(d).stride == 1;
}

/* Picks the axis that batches lie along, and their size, for the least work in each lane. */
static void choose_batches(draft *d, const box *b) {
    const staged_axis axes[2] = {
        {b->blocks[ROW].index_stride, (int32_t)b->local_strides[ROW], (int32_t)b->lengths[ROW]},
        {b->blocks[RUN].index_stride, (int32_t)b->local_strides[RUN], 0},
    };
    const int64_t lengths[2] = {b->lengths[ROW], b->lengths[RUN]};
    const int granule = fits_closely(d) ? 1 : d->variant.batch;
    const int largest = d->specialises ? MAX_BATCH : d->variant.batch;
    int64_t least_cost = INT64_MAX;
    int64_t batches = 1;
    for (int along = 0; along < 2; along++) {
        for (int batch = granule; batch <= largest; batch += granule) {
            int64_t gap = divide_up(lengths[along], batch);
            /* A lane on its own masks only its last batch. */
            int64_t masked = gap * batch == lengths[along] ? 0 : d->variant.one_step ? 1 : gap;
            int64_t each = 2 * batch + BATCH_COST + 2 * masked * batch / gap;
            int64_t cost = divide_up(gap * lengths[!along], d->lanes) * each;
            if (cost >= least_cost)
                continue;
            least_cost = cost;
            batches = gap * lengths[!along];
            d->variant.batch = batch;
            d->staging.batches_along.value = gap;
            d->staging.along = axes[along];
            d->staging.beside = axes[!along];
        }
    }
    d->staging.batches_along = make_divisor(d->staging.batches_along.value);
    d->lanes = lesser(d->lanes, batches);
    if (!fits_closely(d))
        return;
    variant *v = &d->variant;
    v->in_strips = d->job->reduced_count * d->element_size <= MAX_SIZE_IN_STRIPS;
    v->one_batch = v->batch == d->job->reduced_count && batches == 1;
    v->unit_run_stride = !v->in_pieces && b->lengths[FAR] == 1 && d->staging.along.stride == 1;
    v->flat_results = v->unit_run_stride || (v->one_batch && b->lengths[FAR] == 1);
    v->in_pieces |= !v->flat_results;
}

static void describe_box(draft *d, const box *b) {
    staging *s = &d->staging;
    s->piece_lanes = make_divisor(divide_up(b->piece_vectors, b->unroll));
    s->piece_size = (int32_t)b->piece_size;
    s->reach = b->piece_size + VECTOR_SIZE;
    s->piece_count = (int32_t)b->piece_count;
    s->grid_width = make_divisor(b->grid_count ? b->lengths[b->grid[0]] : 1);
    s->kept_strides[0] = (int32_t)b->local_strides[NEAR];
    s->kept_strides[1] = (int32_t)b->local_strides[FAR];
    for (int i = 0; i < b->grid_count; i++) {
        s->grid_strides[i] = b->blocks[b->grid[i]].stride * b->element_size;
        s->grid_pitches[i] = (int32_t)(b->local_strides[b->grid[i]] * b->element_size);
        s->reach += s->grid_strides[i] * (b->lengths[b->grid[i]] - 1);
    }
    bool crosses_far = b->lengths[NEAR] == b->blocks[NEAR].size;
    d->inner = b->lengths[NEAR];
    d->line = b->blocks[NEAR].size * (crosses_far ? b->blocks[FAR].size : 1);
    d->width = d->across = results_in(b);
    d->step_length = b->lengths[RUN];
}

/* A short reduced block next to a narrow inner one is a row too: a step of it alone is tiny. So is
 * one that lets a result be a single step. */
static bool has_row(const draft *d) {
    const block first = block_at(&d->form.reduced, 0);
    const int64_t size = first.size * first.stride * d->element_size;
    const bool fits_one_step = d->form.reduced.count == 2 &&
                               d->job->reduced_count * d->element_size <= INT64_C(4) * VECTOR_SIZE;
    return d->form.reduces_fastest || (d->form.reduced.count > 1 && first.size <= d->max_fold &&
                                       (fits_one_step || size <= INT64_C(4) * d->tune->burst_size));
}

bool draft_staged(draft *d) {
    const int run_block = has_row(d);
    const block row = run_block ? block_at(&d->form.reduced, 0) : (block){.size = 1};
    variant v = gpu_variant(d, GPU_STAGED);
    box b = {
        .blocks = {block_at(&d->form.kept, 0), block_at(&d->form.kept, 1), row,
                   block_at(&d->form.reduced, run_block)},
        .lengths[ROW] = row.size,
        .capacity = (int64_t)v.group_size * v.unroll,
        .unroll = v.unroll,
        .element_size = d->element_size,
        .fold_is_capped = d->device->max_fold != 0,
    };
    /* Padding would need masks. */
    if (!allows_staging(d) || reduces_padding(d) || d->job->reduced_count == 0 ||
        row.size > lesser(d->max_fold, element_capacity(&b)) ||
        fastest_block(d).stride * d->element_size > SECTOR_SIZE)
        return false;
    sort_sides(&b);
    v.one_step = fit_in_one_step(d, &b, v.group_size);
    if (!v.one_step && !fit_in_steps(d, &b, v.group_size))
        return false;
    const int64_t step_fold = row.size * b.lengths[RUN];
    if (b.grid_count > MAX_GRID_SIDES || (d->job->reduced_count > step_fold * GPU_CHAIN &&
                                          !outweighs_state(d, step_fold * GPU_CHAIN)))
        return false;

    /* Every step costs two barriers, however little its box holds. */
    if (!v.one_step && d->specialises && !b.fold_is_capped && 4 * b.vectors < b.capacity)
        return false;

    v.in_pieces = b.grid_count > 0 || !d->specialises || d->sizes.wide;
    v.board_places = v.one_step ? 0 : v.board_places;
    d->variant = v;
    d->run_block = run_block;
    describe_box(d, &b);
    d->lanes = v.one_step ? 1 : v.group_size / d->width;
    choose_batches(d, &b);
    d->max_steps = GPU_CHAIN;
    return true;
}
