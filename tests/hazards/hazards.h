/* The kinds of fault that reduction libraries have shipped: a file and a few tests for each. */
#ifndef TENRED_TESTS_HAZARDS_H
#define TENRED_TESTS_HAZARDS_H

#include "hazards/schedules.h"

/* The manual's error bounds. */
constexpr long double SUM_BOUND = 1e-5L;
constexpr long double NORM_BOUND = 1e-5L;
constexpr long double VARIANCE_BOUND = 1e-4L;
constexpr long double LOGSUMEXP_BOUND = 1e-5L;

#define OUTPUT(algorithm, dst_type) .alg = TENRED_##algorithm, .dst.type = TENRED_##dst_type

extern const kit f32_order; /* max, argmax, min, mul */
extern const kit f32_sums;  /* sum, mean, var, sumsquare */
extern const kit f32_norms; /* logsumexp, l2, norm_lp_sum with p = 1.5, argmax with ties=last */
extern const kit f16_kit;   /* mean, sum into f32, max, min */
extern const kit e4m3_kit;  /* min, max, absmax, argmin */
extern const kit s8_kit;    /* sum into s32, xor, argmax, (2 mean + 1)^2 into f32 */
extern const kit s32_kit;   /* mean, sum, argmax, mul */
extern const kit s64_kit;   /* max, sum, argmin, var into f32 */

#define HAZARDS(X)                                                                                 \
    X(no_seed_is_finite)                                                                           \
    X(types_without_infinity_have_seeds)                                                           \
    X(empty_lines_give_identities)                                                                 \
    X(nan_wins_at_every_place)                                                                     \
    X(ties_go_by_the_logical_index)                                                                \
    X(an_index_may_fill_its_bits)                                                                  \
    X(subnormals_and_zeros_keep_their_order)                                                       \
    X(narrow_sources_accumulate_widely)                                                            \
    X(long_sums_do_not_stall)                                                                      \
    X(integers_are_exact)                                                                          \
    X(squares_stay_in_range)                                                                       \
    X(eps_may_lie_beyond_the_accumulator)                                                          \
    X(rescaling_at_every_step_loses_nothing)                                                       \
    X(variance_survives_a_large_mean)                                                              \
    X(variance_survives_a_poor_pivot)                                                              \
    X(infinity_stays_infinite)                                                                     \
    X(logsumexp_shifts_safely)                                                                     \
    X(every_element_is_squared)                                                                    \
    X(p_may_be_a_fraction)                                                                         \
    X(padding_is_not_counted)                                                                      \
    X(neutral_elements_leave_no_trace)                                                             \
    X(offsets_and_strides_are_kept)                                                                \
    X(an_index_is_logical)                                                                         \
    X(any_length_launches)                                                                         \
    X(reads_may_be_misaligned_or_partial)                                                          \
    X(only_the_last_phase_finishes)                                                                \
    X(pairs_take_the_odd_element)                                                                  \
    X(f16_sums_in_pairs_keep_their_bound)                                                          \
    X(a_users_reducer_runs_everywhere)                                                             \
    X(a_users_names_are_their_own)                                                                 \
    X(a_users_state_may_be_large)                                                                  \
    X(a_users_mistakes_are_named)                                                                  \
    X(a_batch_changes_no_bits)                                                                     \
    X(runs_repeat_their_bits)

#define DECLARE_HAZARD(name) void name(void **state);
HAZARDS(DECLARE_HAZARD)

#endif
