/* The first phase of a plan while it is being chosen. Each family of schedules fills one in. */
#ifndef TENRED_COMMON_DRAFT_H
#define TENRED_COMMON_DRAFT_H

#include "common/integers.h"
#include "common/plan.h"
#include "common/profile.h"
#include "common/table.h"

/* The longest chains of additions into one float. Each may err by 2^-24 of the sum, and the bound
 * is 168 of those. A CPU has two levels of chains, and merges in trees. */
constexpr int GPU_CHAIN = 128;
constexpr int CPU_CHAIN = 64;
constexpr int GPU_MERGE_CHAIN = 32;
/* A CPU merges up to 2^this splits at once. */
constexpr int CPU_MERGE_DEPTH = 10;

/* Bytes of source for each byte of scratch, beyond a fixed allowance. A chain that is just too
 * long makes two splits, so this is twice what 1% asks for. */
constexpr int SOURCE_PER_SCRATCH = 256;

constexpr int CPU_LANES = 16;
constexpr int VECTOR_SIZE = 16;
constexpr int GPU_CACHE_LINE = 128;
/* No variant of any profile has more. */
constexpr int MAX_UNROLL = 8;
/* Results that a staged lane works on together, where each has few elements. */
constexpr int STAGED_STRIP = 4;

typedef struct draft {
    /* Given. */
    const problem *job;
    const device_caps *device;
    const tuning *tune;
    extents sizes;
    int words; /* of a state */
    int64_t element_size;
    int64_t max_fold;
    bool general;
    bool specialises; /* a program of its own pays */
    /* Whatever decides the order of a result's arithmetic may depend only on these two. For batch
     * invariance, they leave out the batch. */
    shape form;
    int64_t results;

    /* Chosen. */
    variant variant;
    int run_block; /* the reduced blocks before it lie within a step */
    int64_t step_length;
    int64_t slack;     /* places by which a window may start before its run */
    int64_t full_step; /* the length that rows are built for; 0 in other schedules */
    int64_t inner;
    int64_t line; /* 0: all results */
    int64_t width;
    int64_t lanes;
    int64_t across;
    int64_t steps_per_turn; /* of the schedule's loop */
    int64_t max_steps;      /* in a split */
    bool in_bundles;        /* see cpu_columns.cl */
    staging staging;
    /* The comb of a GPU's rows and columns. Its teeth lie along a reduced block from `run_block`
     * on, `tooth_pitch` places apart, or as many steps if that is the run. */
    int comb_block;
    int64_t tooth_pitch;
    int64_t teeth; /* that count as one step; 1 if there is no comb, or a single run */
} draft;

/* How a phase's steps are shared out. `phase` explains the members. */
typedef struct division {
    int64_t steps;
    int64_t splits;
    int64_t split_pitch;
    int64_t split_span;
    int64_t turn_pitch;
} division;

/* The lanes that share a block read; any number will do where plain loads stand in for it. */
static inline int sub_group_size(const device_caps *device) {
    return device->sub_group_size ? device->sub_group_size : 16;
}

static inline block run_of(const draft *d) {
    return block_at(&d->form.reduced, d->run_block);
}

static inline block fastest_block(const draft *d) {
    block fastest = block_at(d->form.reduces_fastest ? &d->form.reduced : &d->form.kept, 0);
    fastest.stride = fastest.size > 1 ? fastest.stride : 1;
    return fastest;
}

/* The elements of a result at each place of a run. */
static inline int64_t row_length(const draft *d) {
    return d->run_block ? block_at(&d->form.reduced, 0).size : 1;
}

static inline int64_t steps_per_run(const draft *d) {
    return divide_up(run_of(d).size + d->slack, d->step_length);
}

static inline int64_t step_count(const draft *d) {
    return steps_per_run(d) * blocks_size(&d->form.reduced, d->run_block + 1);
}

/* The places, or in a run the steps, of a reduced block. */
static inline int64_t digit_size(const draft *d, int place) {
    return place == d->run_block ? steps_per_run(d) : block_at(&d->form.reduced, place).size;
}

/* What is left of them for the first tooth of a comb. */
static inline int64_t combed_size(const draft *d, int place) {
    return divide_up(digit_size(d, place), place == d->comb_block ? d->teeth : 1);
}

/* Whether a GPU's lanes may have to read word by word, which takes registers and time. */
static inline bool reads_words(const variant *v) {
    return v->schedule != GPU_STAGED && !v->aligned && !v->windows;
}

static inline bool reduces_padding(const draft *d) {
    return (d->form.padded_dims & d->job->reduced_dims) != 0;
}

/* Whether a split of this many elements keeps its state under 1% of their size. */
static inline bool outweighs_state(const draft *d, int64_t elements) {
    return elements * d->element_size >= INT64_C(4) * d->words * SOURCE_PER_SCRATCH;
}

/* How staged lanes share a result depends on the batch; and the general programs are to be few. */
static inline bool allows_staging(const draft *d) {
    return !d->job->desc.batch_invariant && !(d->general && d->sizes.wide);
}

static inline int64_t wanted_groups(const draft *d) {
    return (int64_t)d->device->compute_units * d->tune->groups_per_unit;
}

/* Fills in what a draft needs to know before it sees a shape. */
slots start_draft(draft *d, const problem *job, const device_caps *device, extents sizes);
void draft_first_phase(draft *d, const shape *form);
run_search way_to_runs(const draft *d);
/* The work-groups that run at once. Registers limit them, and this guesses how many the compiler
 * will use. */
int64_t wave_size(const draft *d);
/* Into enough splits to fill the device, and to keep within the error bounds and the cap on folds.
 */
division divide_steps(const draft *d);
division in_stretches(int64_t steps, int64_t each);

void draft_for_cpu(draft *d);
void draft_for_gpu(draft *d);
/* For a GPU's rows and columns, once their variant is settled. */
void draft_comb(draft *d);
comb describe_comb(const draft *d);
/* The steps that splits and lanes share out. */
int64_t comb_count(const draft *d);
/* The most steps that a cap on folds allows. */
static inline int64_t step_cap(const draft *d) {
    return greater(d->max_fold / (d->step_length * row_length(d)), 1);
}

/* A schedule's variant that serves any shape, before its role in a plan is set. */
variant cpu_variant(const draft *d, schedule kind);
variant gpu_variant(const draft *d, schedule kind);

#endif
