/* Turns a draft of the first phase into a plan: adds the phases that merge its splits, and writes
 * the kernels' arguments. */
#include "common/draft.h"
#include "common/placement.h"

#include <stdlib.h>
#include <string.h>

/* Leaves 32-bit arithmetic room for the lanes and steps that run past an end. */
constexpr int NARROW_COUNT_BITS = 31;
constexpr int NARROW_LIMIT = INT32_MAX - (1 << 24);
/* Lanes of a merge that read neighbouring results, so that they read whole sectors. */
constexpr int MIN_MERGE_WIDTH = 8;
/* Over a wider tile, one group's merge takes longer than a launch for many. */
constexpr int MAX_ARRIVAL_PASSES = 4;
constexpr int PADDING_PER_LANE = 8;
constexpr int SCRATCH_ALIGNMENT = 4;
constexpr int POINTER_SIZE = 8;

const char *schedule_name(schedule kind) {
    static const char *const names[] = {
        [GPU_ROWS] = "gpu_rows",   [GPU_COLUMNS] = "gpu_columns", [GPU_STAGED] = "gpu_staged",
        [GPU_MERGE] = "gpu_merge", [CPU_ROWS] = "cpu_rows",       [CPU_COLUMNS] = "cpu_columns",
        [CPU_MERGE] = "cpu_merge",
    };
    return names[kind];
}

size_t bindings_size(const problem *job) {
    return offsetof(bindings, tensor_offsets) + (size_t)job->tensor_count * sizeof(int64_t);
}

static size_t argument_size(const problem *job, size_t geometry_size) {
    return geometry_size + sizeof(phase) + bindings_size(job) +
           (size_t)(4 + job->tensor_count) * POINTER_SIZE;
}

bool geometry_goes_in_table(const problem *job, const device_caps *device) {
    return argument_size(job, whole_geometry_size(job)) > (size_t)device->max_argument_size;
}

static bool needs_wide_numbers(const problem *job, const device_caps *device, const shape *form) {
    /* Under a cap on folds, each idle tooth of a comb may lie a whole block further on. */
    const int64_t reach = blocks_size(&form->reduced, 0) * (device->max_fold ? MAX_UNROLL : 1);
    int64_t largest = greater(blocks_size(&form->kept, 0), reach);
    largest = greater(largest, job->src_span.end - job->src_span.begin);
    for (int i = 0; i < job->tensor_count; i++)
        largest = greater(largest, job->tensors[i].span.end - job->tensors[i].span.begin);
    return largest > NARROW_LIMIT;
}

static launch make_launch(variant kind, int64_t results, int64_t line, int64_t width,
                          division shares) {
    int64_t tiles_per_line = divide_up(line, width);
    int64_t tiles = results / line * tiles_per_line;
    return (launch){kind, tiles * shares.splits,
                    (phase){.tiles = make_divisor(tiles),
                            .tiles_per_line = make_divisor(tiles_per_line),
                            .line = line,
                            .steps = shares.steps,
                            .split_pitch = shares.split_pitch,
                            .split_span = shares.split_span,
                            .turn_pitch = shares.turn_pitch,
                            .splits = shares.splits,
                            .width = make_divisor(width),
                            .merge_lanes = (int32_t)greater(kind.group_size / width, 1)}};
}

static variant merge_variant(const draft *d) {
    return d->tune->on_cpu ? cpu_variant(d, CPU_MERGE) : gpu_variant(d, GPU_MERGE);
}

static launch merge_launch(const draft *d, int64_t results, int64_t parts) {
    variant kind = merge_variant(d);
    int64_t width = kind.columns;
    int64_t fold = INT64_C(1) << CPU_MERGE_DEPTH;
    if (!d->tune->on_cpu) {
        int64_t lanes = power_of_two_up(divide_up(lesser(parts, d->max_fold), d->tune->unroll));
        width =
            lesser(clamp(kind.group_size / lanes, MIN_MERGE_WIDTH, kind.group_size), d->results);
        fold = kind.group_size / width * GPU_MERGE_CHAIN;
    }
    return make_launch(kind, results, results, width,
                       in_stretches(parts, even_part(parts, lesser(fold, d->max_fold))));
}

/* Only NVIDIA's back end has a fence of device scope that is proven. */
static bool can_merge_on_arrival(const draft *d, const variant *v) {
    return d->device->backend == TENRED_BACKEND_NVIDIA && !d->device->max_fold &&
           !d->tune->on_cpu && v->schedule != GPU_MERGE && !v->one_step;
}

static void give_role(variant *v, const draft *d, bool whole, bool on_arrival) {
    /* Huge tensors would else double the programs. */
    const bool gains_by_knowing = v->one_step || v->in_sub_group || v->banded;
    const bool takes_both = d->general || (d->sizes.wide && !gains_by_knowing);
    v->general = d->general;
    v->folds_whole = whole || takes_both;
    v->folds_part = !whole || takes_both;
    v->merges_on_arrival = takes_both ? can_merge_on_arrival(d, v) : on_arrival;
    v->finishes = v->folds_whole || v->merges_on_arrival;
}

/* Lists the launches, and counts the phases and the words of each scratchpad. */
static void list_launches(plan *p, const draft *d, launch *launches, int64_t pad_words[2]) {
    const int64_t results = p->geometry.result_count;
    launch next =
        make_launch(d->variant, results, d->line ? d->line : results, d->width, divide_steps(d));
    next.phase.across = make_divisor(d->across);
    next.phase.lanes = make_divisor(d->lanes);
    next.phase.in_bundles = d->in_bundles;

    for (int i = 0;; i++) {
        const int64_t splits = next.phase.splits;
        bool on_arrival = splits > 1 && can_merge_on_arrival(d, &next.variant) &&
                          d->width <= MAX_ARRIVAL_PASSES * next.variant.group_size;
        give_role(&next.variant, d, splits == 1, on_arrival);
        if (splits > 1)
            pad_words[i % 2] = greater(pad_words[i % 2], splits * results * d->words);
        next.phase.output = i % 2 * pad_words[0];
        next.phase.input = (i + 1) % 2 * pad_words[0];
        p->info.launch_count = p->info.phase_count = i + 1;
        if (on_arrival) {
            int most = log2_up(power_of_two_down(next.phase.merge_lanes * GPU_MERGE_CHAIN));
            int levels = (int)divide_up(log2_up(splits), most);
            next.phase.arrival_shift = (int32_t)divide_up(log2_up(splits), levels);
            p->info.phase_count += levels;
            p->counter_count = (size_t)next.group_count;
        }
        launches[i] = next;
        if (splits == 1 || on_arrival)
            return;
        next = merge_launch(d, results, splits);
    }
}

/* `runs` are the reduced blocks, with the comb's cut short. */
static list list_run_bounds(table *into, const draft *d, const blocks *runs) {
    run_bound bounds[TENRED_MAX_DIMS];
    int count = 0;
    const block run = run_of(d), cut = block_at(runs, d->comb_block);
    for (int dim = 0; dim < d->job->desc.src.rank; dim++) {
        const bool is_cut = cut.dim == dim && d->comb_block > d->run_block;
        if ((d->form.padded_dims & d->job->reduced_dims) >> dim & 1)
            bounds[count++] =
                (run_bound){coordinate_walk(into, 0, runs, 1, dim), d->job->desc.src.dims[dim],
                            make_divisor(run.dim == dim ? run.weight : 0),
                            is_cut ? d->tooth_pitch * cut.weight : 0};
    }
    return table_append(into, bounds, count, sizeof *bounds);
}

static void describe_source(geometry *g, table *into, const draft *d, const shape *form) {
    const byte_span span = d->job->src_span;
    const int64_t size = d->element_size;
    const block run = run_of(d);
    blocks runs = form->reduced;
    if (d->comb_block > d->run_block)
        runs.at[d->comb_block].size = d->tooth_pitch;
    g->src_size = span.end - span.begin;
    g->element_stride = fastest_block(d).stride * size;
    g->reduced_count = d->job->reduced_count;
    g->result_offset = offset_walk(into, form->offset * size - span.begin, &form->kept, 0, size);
    g->run_offset = offset_walk(into, 0, &runs, d->run_block + 1, size);
    g->run_index = index_walk(into, form->index, &runs, d->run_block + 1);
    g->run_length = run.size;
    g->run_stride = run.stride * size;
    g->index_stride = run.index_stride;
    g->steps_per_run = make_divisor(greater(combed_size(d, d->run_block), 1));
    g->comb = describe_comb(d);
    g->inner = make_divisor(d->inner);
    g->row_length = make_divisor(row_length(d));
    g->row_index_stride = block_at(&d->form.reduced, 0).index_stride;
    g->step_length = (int32_t)d->step_length;
    g->runs = (int32_t)way_to_runs(d);
    g->run_bounds = list_run_bounds(into, d, &runs);
    g->staging = d->staging;
}

/* Groups of their own keep the padding from delaying those that read the source. */
static void add_padding_groups(launch *last, const draft *d, int64_t elements) {
    const int64_t each = d->tune->on_cpu ? d->tune->min_split_size / 4
                                         : (int64_t)last->variant.group_size * PADDING_PER_LANE;
    last->phase.padding_groups = (int32_t)lesser(divide_up(elements, each), 2 * wanted_groups(d));
    last->group_count += last->phase.padding_groups;
}

/* The groups that start first share the head, less what aligning it may skip. */
static void add_head_start(launch *first, const draft *d, int64_t src_size) {
    const int64_t groups = lesser(first->group_count, INT64_C(2) * d->device->compute_units);
    const int64_t head = clamp(src_size - VECTOR_SIZE, 0, d->tune->head_start);
    first->phase.head_size = (int32_t)(head / groups / GPU_CACHE_LINE * GPU_CACHE_LINE);
    first->phase.head_groups = first->phase.head_size ? (int32_t)groups : 0;
}

/* That costs a CPU little; and a batch must not change its state's size as it grows. */
static bool general_is_always_wide(const problem *job, const device_caps *device) {
    return profile_tuning(device->profile)->on_cpu || job->desc.batch_invariant;
}

/* Decides all of a plan but its table. */
static void plan_phases(plan *p, draft *d, shape *form, launch *launches, const problem *job,
                        const device_caps *device) {
    collapse(form, job, choose_reducers(job, device, (extents){}).uses_index);
    extents sizes = {log2_up(job->reduced_count), needs_wide_numbers(job, device, form)};
    if (d->general) {
        sizes.wide |= general_is_always_wide(job, device);
        sizes.count_bits = sizes.wide ? MAX_COUNT_BITS : NARROW_COUNT_BITS;
    }
    /* A batch is planned with room for the wide indices that it may grow to need. */
    const extents planned = {sizes.count_bits, sizes.wide || job->desc.batch_invariant};
    const slots reducers = start_draft(d, job, device, planned);
    d->sizes = sizes;
    for (int k = 0; k < job->output_count; k++)
        memcpy(p->geometry.parameters[k], reducers.reducers[k].parameters,
               sizeof *p->geometry.parameters);
    p->geometry.result_count = blocks_size(&form->kept, 0);

    draft_first_phase(d, form);
    int64_t pad_words[2] = {0, 0};
    list_launches(p, d, launches, pad_words);
    if (pad_words[0])
        p->scratch_size = (size_t)(4 * (pad_words[0] + pad_words[1]) + SCRATCH_ALIGNMENT - 1);
}

tenred_status plan_init(plan *result, const problem *job, const device_caps *device, bool general) {
    *result = (plan){.info = {.schedule = "none", .general = general}};
    if (job->result_count == 0)
        return TENRED_OK;
    const bool in_table = geometry_goes_in_table(job, device);
    result->geometry_size = in_table ? sizeof(int64_t) : whole_geometry_size(job);
    if (argument_size(job, result->geometry_size) > (size_t)device->max_argument_size)
        return FAIL(TENRED_UNSUPPORTED,
                    "%d destinations and operands need %zu bytes of kernel arguments, but the "
                    "device allows %d",
                    job->tensor_count, argument_size(job, result->geometry_size),
                    device->max_argument_size);

    draft d = {.general = general};
    shape form;
    launch launches[MAX_LAUNCHES];
    plan_phases(result, &d, &form, launches, job, device);
    const size_t count = (size_t)result->info.launch_count;
    launch *last = &launches[count - 1];
    result->info.schedule = schedule_name(d.variant.schedule);
    result->info.block_reads = d.variant.block_reads && device->backend == TENRED_BACKEND_INTEL;

    geometry *g = &result->geometry;
    table entries = {};
    geometry_tail tail;
    table_append(&entries, nullptr, 1, whole_geometry_size(job));
    describe_source(g, &entries, &d, &form);
    const int64_t padding = place_results(g, &tail, &entries, job, &form, d.tune->on_cpu);
    add_padding_groups(last, &d, padding);
    add_head_start(&launches[0], &d, g->src_size);
    const bool dense =
        d.specialises && padding == 0 && g->dense_outputs == (1 << job->output_count) - 1;
    for (size_t i = 0; i < count; i++)
        launches[i].variant.dense = dense && launches[i].variant.finishes;
    result->table = entries.data;
    result->table_size = in_table || entries.size > whole_geometry_size(job) ? entries.size : 0;
    result->launches = malloc(count * sizeof *launches);
    if (entries.out_of_memory || !result->launches) {
        plan_release(result);
        return OUT_OF_MEMORY("a plan");
    }
    memcpy(result->launches, launches, count * sizeof *launches);
    write_whole_geometry(result->table, g, &tail, job);
    return TENRED_OK;
}

void plan_release(plan *planned) {
    free(planned->launches);
    free(planned->table);
    *planned = (plan){};
}

size_t plan_scratch_bound(const problem *job, const device_caps *device, bool general) {
    size_t bound_size = 0;
    const tuning *tune = profile_tuning(device->profile);
    device_caps smaller = *device;
    smaller.max_group_size =
        (int)lesser(device->max_group_size, greater(tune->group_size, tune->largest_group));
    for (; job->result_count > 0 && smaller.max_group_size > 0; smaller.max_group_size /= 2) {
        plan p = {};
        draft d = {.general = general};
        shape form;
        launch launches[MAX_LAUNCHES];
        plan_phases(&p, &d, &form, launches, job, &smaller);
        bound_size = p.scratch_size > bound_size ? p.scratch_size : bound_size;
    }
    return bound_size;
}

static int add_general_variants(variant *variants, const problem *job, const device_caps *device,
                                bool wide) {
    draft d = {.general = true};
    start_draft(&d, job, device, (extents){wide ? MAX_COUNT_BITS : NARROW_COUNT_BITS, wide});
    int count = 0;
    if (d.tune->on_cpu) {
        for (int strided = 0; strided < 2; strided++) {
            variant rows = cpu_variant(&d, CPU_ROWS);
            variant columns = cpu_variant(&d, CPU_COLUMNS);
            rows.strided = columns.strided = strided;
            columns.packed = !strided;
            variants[count++] = rows;
            variants[count++] = columns;
        }
    } else {
        variants[count++] = gpu_variant(&d, GPU_ROWS);
        variants[count++] = gpu_variant(&d, GPU_COLUMNS);
        for (int one_step = 0; one_step < 2 && allows_staging(&d); one_step++) {
            variant staged = gpu_variant(&d, GPU_STAGED);
            staged.one_step = one_step;
            staged.board_places = one_step ? 0 : staged.board_places;
            variants[count++] = staged;
        }
    }
    variants[count++] = merge_variant(&d);
    for (int i = 0; i < count; i++)
        give_role(&variants[i], &d, true, true);
    return count;
}

int general_variants(const problem *job, const device_caps *device,
                     variant variants[MAX_GENERAL_VARIANTS]) {
    int count = add_general_variants(variants, job, device, true);
    if (!general_is_always_wide(job, device))
        count += add_general_variants(variants + count, job, device, false);
    return count;
}
