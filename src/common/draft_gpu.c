/* Chooses among the GPU schedules, and holds what their drafts share. */
#include "common/draft_gpu.h"

constexpr int DEFAULT_STAGED_BATCH = 4;

int64_t local_memory_size(const draft *d, const variant *v) {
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

/* The bitwise or of the strides that lead from a tile's first vector to another tile's or run's. */
static int64_t outer_strides(const draft *d) {
    return strides_from(&d->form.kept, d->variant.schedule == GPU_COLUMNS) |
           strides_from(&d->form.reduced, d->run_block + 1);
}

/* A block read needs a full sub-group on consecutive words, and pays only if they are aligned. */
bool block_reads_fit(const draft *d, int64_t lanes) {
    int64_t run_stride = d->form.reduces_fastest ? 0 : run_of(d).stride;
    int64_t strides = (outer_strides(d) | run_stride) * d->element_size;
    int64_t block_size = (int64_t)sub_group_size(d->device) * VECTOR_SIZE;
    byte_span span = d->job->src_span;
    return d->tune->block_reads && !d->general && !d->job->desc.batch_invariant &&
           !d->variant.strided && !d->variant.rows_inside && d->variant.vector_words == 4 &&
           d->element_size <= 4 && lanes >= (int64_t)sub_group_size(d->device) &&
           strides % 4 == 0 && fastest_block(d).size * d->element_size >= block_size &&
           span.end - span.begin >= block_size + 4;
}

/* Alignment may depend on the batch, so under batch invariance it must not shape the plan. */
static bool suits_alignment(const draft *d) {
    return d->specialises && !d->job->desc.batch_invariant && !d->variant.strided &&
           !d->variant.block_reads;
}

bool vectors_are_aligned(const draft *d) {
    const shape *form = &d->form;
    const byte_span span = d->job->src_span;
    int64_t strides = form->offset | (step_count(d) > 1 ? d->step_length * run_of(d).stride : 0);
    strides = (strides | outer_strides(d)) * d->element_size | span.begin | span.end;
    return suits_alignment(d) && !d->variant.rows_inside &&
           strides % (INT64_C(4) * d->variant.vector_words) == 0;
}

/* A window may add a step, which a cap on folds would count. */
bool allows_windows(const draft *d) {
    return suits_alignment(d) && !reduces_padding(d) && !d->device->max_fold &&
           d->element_size < INT64_C(4) * d->variant.vector_words;
}

/* A few turns should be full ones. Each number is a program, so only the plainest shapes choose. */
void fit_unroll(draft *d, int64_t lanes) {
    variant *v = &d->variant;
    const int64_t steps = divide_up(step_count(d), lanes);
    const int64_t most = d->tune->max_unroll;
    const bool is_plain = v->aligned && !d->sizes.wide && way_to_runs(d) == ONE_RUN && !v->packed &&
                          v->vector_words == 4;
    if (is_plain && steps <= 3 * most && steps % v->unroll)
        v->unroll = (int)greater(even_part(steps, most), v->unroll - 1);
}

/* Each draft starts from a copy, since one that is not taken leaves its choices behind. */
void draft_for_gpu(draft *d) {
    draft direct = *d;
    bool is_efficient = false;
    if (!d->form.reduces_fastest || has_rows_inside(d))
        is_efficient = draft_gpu_columns(&direct);
    if (d->form.reduces_fastest && !is_efficient) {
        direct = *d;
        is_efficient = draft_gpu_rows(&direct);
    }
    if (is_efficient || !draft_staged(d))
        *d = direct;
}
