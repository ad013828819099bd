/* The structs that the host fills in and the kernels read; this file is compiled as C and as
 * OpenCL C. Members are ordered so that neither compiler adds padding.
 *
 * Results are numbered along the source's kept blocks, fastest first. A result's elements form
 * runs along the fastest reduced block, and each run is cut into steps: what a lane reads at once.
 */
#ifndef TENRED_COMMON_GEOMETRY_H
#define TENRED_COMMON_GEOMETRY_H

#ifdef ON_CPU /* defined, as 0 or 1, in every kernel */
#define int32_t int
#define uint32_t uint
#define int64_t long
#define uint64_t ulong
#else
#include <stdint.h>
#endif

#define MAX_SLOTS 4
#define SLOT_PARAMETERS 4

/* For n below 2^31, n / value is n * multiplier >> shift, in 64 bits. */
typedef struct divisor {
    int64_t value;
    uint32_t multiplier;
    uint32_t shift;
} divisor;

/* An array in the plan's table. */
typedef struct list {
    int32_t offset; /* in bytes */
    int32_t count;
} list;

typedef struct walk_term {
    divisor below;
    int64_t factor;
} walk_term;

/* Weighs the digits of a mixed-radix number n: base + n * factor + the sum over the terms of
 * (n / below) * factor, modulo the index width. Each factor takes back what the digit before it
 * overshot, so no remainders are needed, and digits that continue one another leave no term. */
typedef struct walk {
    int64_t base;
    int64_t factor;
    walk_term second;
    list further; /* of walk_term */
} walk;

/* Where a padded dimension ends that is reduced. */
typedef struct run_bound {
    walk coordinate;
    int64_t extent;
    divisor weight;       /* what a move along the run adds to the coordinate; may be 0 */
    int64_t tooth_weight; /* and what the next tooth of a comb does */
} run_bound;

/* And one that is kept. Only the last place of its heaviest block holds padding, so no result does
 * whose number, modulo `period`, is from `clear_begin` up to `clear_end`. */
typedef struct result_bound {
    walk coordinate;
    int64_t extent;
    divisor period;
    int64_t clear_begin;
    int64_t clear_end;
} result_bound;

/* A GPU's lane reads several steps in each turn: the teeth of a comb. They are equally far apart,
 * so only the first has to be found. In a single run, the other lanes' steps lie between them.
 * Else one digit of the steps' number is cut into as many parts as there are teeth, and "steps"
 * counts only the combs that start in the first part. */
typedef struct comb {
    divisor below;  /* what the digits below that one count to */
    divisor pitch;  /* of the teeth, in that digit or in steps */
    int64_t extent; /* of the whole digit */
    /* From a tooth to the next. */
    int64_t start;
    int64_t offset;
    int64_t index;
} comb;

/* A dimension whose blocks in some tensor do not line up with the source's. */
typedef struct reblocking {
    walk coordinate; /* of a result */
    walk offset;     /* of that coordinate */
} reblocking;

/* Part of a destination's padding: `count` stretches of `length` elements. */
typedef struct padding_box {
    walk offset;
    int64_t count;
    int64_t length;
} padding_box;

/* Where each result lies in a destination or an operand, in elements. */
typedef struct placement {
    walk offset;
    list reblockings;
    list padding; /* of padding_box */
} placement;

/* One of the two directions in which the staged schedule crosses a result's elements. */
typedef struct staged_axis {
    int64_t index_stride;
    int32_t stride; /* in elements of local memory */
    int32_t length; /* 0: as much of the run as this step holds */
} staged_axis;

/* The staged schedule copies a step, as a grid of contiguous pieces, into local memory. */
typedef struct staging {
    divisor piece_lanes; /* that copy one */
    divisor grid_width;
    int64_t grid_strides[2]; /* in bytes of the source */
    int64_t reach;           /* of a step's vectors, in bytes from its first element */
    int32_t grid_pitches[2]; /* in bytes of local memory */
    int32_t piece_size;      /* in bytes */
    int32_t piece_count;
    int32_t kept_strides[2]; /* in elements of local memory */
    divisor batches_along;
    staged_axis along;
    staged_axis beside;
} staging;

/* Source offsets are in bytes, from its lowest element. */
typedef struct geometry {
    int64_t src_size;
    int64_t element_stride; /* of the fastest block */
    int64_t result_count;   /* padding included */
    int64_t reduced_count;  /* padding left out */
    walk result_offset;
    walk run_offset;
    walk run_index;
    int64_t run_length;
    int64_t run_stride;
    int64_t index_stride;
    divisor steps_per_run;
    comb comb;
    divisor inner;      /* the results that lie side by side */
    divisor row_length; /* columns: a result's neighbouring elements at each place of a run */
    int64_t row_index_stride;
    int32_t step_length;
    int32_t runs; /* the shortest way to find one that would do */
    list run_bounds;
    list result_bounds;
    int64_t dense_outputs; /* a bit for each destination in which result n is element n */
    uint64_t parameters[MAX_SLOTS][SLOT_PARAMETERS];
    staging staging;
#ifdef ON_CPU /* The host appends these, whose lengths vary. */
    placement placements[TENSOR_COUNT];
#if POST_OP_COUNT
    uint64_t post_op_parameters[2 * POST_OP_COUNT]; /* alpha and beta, as the bits of reals */
#endif
#endif
} geometry;

/* Results form lines, and lines are cut into tiles. A work-group folds one split of the steps, or
 * of the previous phase's splits, for one tile. */
typedef struct phase {
    divisor tiles;
    divisor tiles_per_line;
    divisor width;  /* results in a tile */
    divisor across; /* lanes that lie side by side in memory */
    divisor lanes;  /* that share a result's steps */
    int64_t line;
    int64_t steps;
    int64_t split_pitch; /* in steps, from one split's first to the next's */
    int64_t split_span;  /* the steps from its first on that a split takes its turns in */
    int64_t turn_pitch;  /* GPU: from one of its turns to the next */
    int64_t splits;
    int64_t input; /* in words of scratch */
    int64_t output;
    int32_t merge_lanes;    /* the most that can share a result's splits */
    int32_t arrival_shift;  /* a merge on arrival takes 2^this splits at a time */
    int32_t padding_groups; /* the first ones, which have no tile and zero the padding */
    int32_t in_bundles;     /* CPU columns: a tile may have several times `inner` results */
    int32_t head_groups;    /* the first ones each ask for `head_size` bytes of the source */
    int32_t head_size;
} phase;

#endif
