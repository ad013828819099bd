/* The table of algorithms. A row names the function that picks its reducer from the types. */
#include "common/algorithms.h"

#include "common/integers.h"
#include "common/profile.h"

#include <math.h>

/* Up to this p, the power of the smallest subnormal over the smallest normal float is normal. Above
 * it, rescaling errs by p times as much, and keeps the bound only if a root divides that again. */
constexpr int MAX_LOW_POWER = 5;

typedef struct use {
    const problem *job;
    const device_caps *device;
    const tenred_output_desc *output;
    const tenred_type_info *src;
    extents sizes;
    unsigned flags;
    int real_words;
    int value_words;
    bool stays_integer; /* no float comes between the source and the destination */
} use;

static reducer in_floats(const use *u, const char *file, unsigned flags, int reals) {
    return (reducer){.file = file, .flags = flags, .words = reals * u->real_words};
}

static bool is_of_bools(const use *u) {
    return u->job->desc.src.type == TENRED_BOOL;
}

static reducer integer_sum(const use *u, unsigned flags) {
    int bits = 8 * u->src->size;
    int term_bits = flags & OF_NONZEROS || is_of_bools(u) ? 1
                    : flags & OF_POWERS                   ? 65
                    : flags & OF_SQUARES                  ? 2 * bits
                                                          : bits;
    int total_bits = term_bits + u->sizes.count_bits + 1;
    return (reducer){.file = "integer_sum",
                     .flags = flags,
                     .words = total_bits <= 32   ? 1
                              : total_bits <= 64 ? 2
                                                 : 4,
                     .term_bits = term_bits};
}

/* A mean or an eps may leave a fraction, which a bool must not lose to rounding. */
static unsigned exact_if_rounded(const use *u) {
    return u->stays_integer && u->output->dst.type != TENRED_BOOL ? EXACT : 0;
}

static reducer choose_sum(const use *u) {
    if (!u->src->is_float)
        return integer_sum(u, u->flags | (u->flags & AVERAGED ? exact_if_rounded(u) : 0));
    bool in_pairs = u->job->desc.acc_mode == TENRED_ACC_F16 &&
                    u->job->desc.src.type == TENRED_F16 &&
                    (u->device->has_f16 || u->device->compute_capability);
    return in_floats(u, "sum", u->flags | (in_pairs ? IN_HALF_PAIRS : 0), 1);
}

static reducer choose_count(const use *u) {
    return integer_sum(u, u->flags);
}

static reducer choose_and(const use *u) {
    return is_of_bools(u) ? (reducer){.file = "truth", .flags = OF_ALL, .words = 1}
                          : (reducer){.file = "bitwise", .flags = BY_AND, .words = u->value_words};
}

static reducer choose_product(const use *u) {
    if (is_of_bools(u) && !(u->flags & OF_NONZEROS))
        return choose_and(u);
    const int low_words = (int)divide_up(tenred_type_get_info(u->output->dst.type)->size, 4);
    if (u->stays_integer)
        return (reducer){.file = "integer_product", .flags = u->flags, .words = low_words + 1};
    return in_floats(u, "product", u->flags, 1);
}

static uint64_t saturated(double whole) {
    return whole < 0x1p64 ? (uint64_t)whole : UINT64_MAX;
}

/* The sum of an integer power of integers, with eps split up so that it is rounded exactly. */
static reducer exact_power_sum(const use *u, unsigned flags, double p, double added,
                               double lowest) {
    bool nearest = u->job->desc.rounding == TENRED_ROUNDING_NEAREST;
    double fraction = added - floor(added);
    double rounded_lowest = nearest ? lowest - remainder(lowest, 1) : floor(lowest);
    reducer chosen = integer_sum(u, flags | EXACT);
    chosen.parameters[0] = (uint64_t)fmin(p, 64); /* a higher power of 2 saturates too */
    chosen.parameters[1] = saturated(floor(added));
    chosen.parameters[2] = saturated(rounded_lowest);
    chosen.parameters[3] = !nearest || fraction < 0.5 ? 0 : fraction == 0.5 ? 1 : 2;
    return chosen;
}

static bool powers_stay_in_range(const use *u, double p) {
    tenred_type type = u->job->desc.src.type;
    if (u->job->computes_in_f64)
        return type != TENRED_F64;
    if (u->output->eps != 0 && !isnormal((float)u->output->eps))
        return false; /* its root may still be a float */
    return type != TENRED_F32 && type != TENRED_BF16 && u->src->size < (p == 2 ? 8 : 4);
}

/* A power by logarithms errs in proportion to its own logarithm. A root takes that back. */
static bool needs_rescaling(const use *u, double p, bool multiplied, bool rooted) {
    if (multiplied)
        return rooted && !powers_stay_in_range(u, p);
    if (p > MAX_LOW_POWER)
        return rooted;
    const bool is_byte = u->src->size == 1 && !u->src->is_float;
    return !(rooted || is_byte) || u->src->size > 2 || !powers_stay_in_range(u, p);
}

static reducer inexact_power_sum(const use *u, double p, unsigned flags, bool *rescales) {
    const int halves = p == 1 || p == 1.5 || p == 2 || p == 3 ? (int)(2 * p) : 0;
    *rescales = needs_rescaling(u, p, halves != 0, flags & ROOTED);
    if (!*rescales && !u->src->is_float && (p == 1 || (p == 2 && u->src->size == 1)))
        return integer_sum(u, flags);
    /* `sum` always applies eps. */
    const unsigned of_sum = (flags & ROOTED) | OF_POWERS | (p > MAX_LOW_POWER ? HIGH_POWER : 0);
    reducer chosen = *rescales
                         ? in_floats(u, p <= MAX_LOW_POWER ? "low_norm" : "high_norm", flags, 2)
                         : in_floats(u, "sum", of_sum, 1);
    chosen.halves = halves;
    return chosen;
}

/* max(sum(|x|^p) + added, lowest), and under ROOTED its p-th root. */
static reducer power_sum(const use *u, double p, double added, double lowest) {
    unsigned flags = u->flags & (p == 1 ? WITH_EPS : WITH_EPS | ROOTED);
    flags |= p == 1 ? OF_MAGNITUDES : p == 2 ? OF_SQUARES : OF_POWERS;
    if (!(flags & ROOTED) && p == floor(p) && exact_if_rounded(u))
        return exact_power_sum(u, flags, p, added, lowest);

    bool rescales = false;
    reducer chosen = inexact_power_sum(u, p, flags, &rescales);
    double root = rescales && flags & ROOTED ? 1 / p : 1;
    chosen.parameters[0] = real_bits(u->job, fmin(p, 0x1p100));
    chosen.parameters[1] = real_bits(u->job, pow(added, root));
    chosen.parameters[2] = real_bits(u->job, pow(lowest, root));
    return chosen;
}

static reducer choose_fixed_power(const use *u) {
    return power_sum(u, u->flags & OF_SQUARES ? 2 : 1, 0, 0);
}

static reducer choose_norm_plus_eps(const use *u) {
    return power_sum(u, u->output->p, u->output->eps, 0);
}

static reducer choose_norm_above_eps(const use *u) {
    return power_sum(u, u->output->p, 0, u->output->eps);
}

/* The words of a sum of squares that is precise enough for a variance; 0 if there is none. */
static int moment_words(const use *u) {
    if (u->src->size > 2)
        return 0;
    /* A CPU's planes of words suit doubles badly. */
    const bool has_doubles =
        u->device->has_quick_f64 && !profile_tuning(u->device->profile)->on_cpu;
    if (u->src->is_float)
        return has_doubles && !u->job->computes_in_f64 ? 2 : 0;
    const int words = integer_sum(u, OF_SQUARES).words;
    /* One size for huge tensors keeps their programs few. */
    return words > 2 ? 0 : u->sizes.wide ? 2 : words;
}

static reducer choose_variance(const use *u) {
    const int sum_words = moment_words(u);
    double whole = floor(fmin(fmax(u->output->correction, -0x1p60), 0x1p60));
    return (reducer){
        .file = sum_words ? "moments" : "variance",
        .flags = u->flags,
        .words = sum_words ? 2 * sum_words : u->value_words + 3 * u->real_words,
        .parameters = {real_bits(u->job, u->output->correction - whole), (uint64_t)(int64_t)whole}};
}

static reducer choose_logsumexp(const use *u) {
    return in_floats(u, "logsumexp", 0, 2);
}

static reducer choose_argument(const use *u) {
    const bool is_short = u->src->size < 4 && 8 * u->src->size + u->sizes.count_bits <= 32;
    return (reducer){.file = is_short ? "short_argument" : "argument",
                     .flags = u->flags,
                     .words = is_short ? 1 : u->value_words + 1 + u->sizes.wide,
                     .uses_index = true};
}

static reducer choose_custom(const use *u) {
    return (reducer){.words = (int)divide_up((int64_t)u->job->desc.reducer.state_size, 4),
                     .uses_index = true};
}

typedef struct algorithm {
    tenred_alg_info info;
    unsigned flags;
    reducer (*choose)(const use *u);
    const char *file; /* instead, for a reducer whose state is one value whatever the types */
} algorithm;

#define ELEMENT .result = TENRED_RESULT_ELEMENT
#define TOTAL .result = TENRED_RESULT_TOTAL
#define FRACTION .result = TENRED_RESULT_FRACTION
#define INDEX .result = TENRED_RESULT_INDEX
#define TRUTH .result = TENRED_RESULT_TRUTH
#define BITWISE ELEMENT, .integers_only = true
#define NORM FRACTION, .uses_p_and_eps = true

/* clang-format off */
static const algorithm algorithms[] = {
    [TENRED_SUM]       = {{"sum", TOTAL}, .choose = choose_sum},
    [TENRED_MUL]       = {{"mul", "prod", TOTAL}, .choose = choose_product},
    [TENRED_PRODNZ]    = {{"prodnz", TOTAL}, OF_NONZEROS, .choose = choose_product},
    [TENRED_MEAN]      = {{"mean", FRACTION}, AVERAGED, .choose = choose_sum},
    [TENRED_MIN]       = {{"min", ELEMENT}, SMALLEST, .file = "extremum"},
    [TENRED_MAX]       = {{"max", ELEMENT}, .file = "extremum"},
    [TENRED_ABSMAX]    = {{"absmax", ELEMENT}, .file = "absmax"},
    [TENRED_ARGMIN]    = {{"argmin", INDEX}, SMALLEST, .choose = choose_argument},
    [TENRED_ARGMAX]    = {{"argmax", INDEX}, .choose = choose_argument},
    [TENRED_AND]       = {{"and", BITWISE}, .choose = choose_and},
    [TENRED_OR]        = {{"or", BITWISE}, .file = "bitwise"},
    [TENRED_XOR]       = {{"xor", BITWISE}, BY_XOR, .file = "bitwise"},
    [TENRED_ALL]       = {{"all", TRUTH}, OF_ALL, .file = "truth"},
    [TENRED_ANY]       = {{"any", TRUTH}, .file = "truth"},
    [TENRED_COUNT_NONZERO] =
        {{"count_nonzero", .result = TENRED_RESULT_COUNT}, OF_NONZEROS, .choose = choose_count},
    [TENRED_L1]        = {{"l1", TOTAL}, .choose = choose_fixed_power},
    [TENRED_L2]        = {{"l2", FRACTION}, OF_SQUARES | ROOTED, .choose = choose_fixed_power},
    [TENRED_SUMSQUARE] = {{"sumsquare", TOTAL}, OF_SQUARES, .choose = choose_fixed_power},
    [TENRED_NORM_LP_MAX] =
        {{"norm_lp_max", NORM}, WITH_EPS | ROOTED, .choose = choose_norm_above_eps},
    [TENRED_NORM_LP_SUM] =
        {{"norm_lp_sum", NORM}, WITH_EPS | ROOTED, .choose = choose_norm_plus_eps},
    [TENRED_NORM_LP_POWER_P_MAX] =
        {{"norm_lp_power_p_max", NORM}, WITH_EPS, .choose = choose_norm_above_eps},
    [TENRED_NORM_LP_POWER_P_SUM] =
        {{"norm_lp_power_p_sum", NORM}, WITH_EPS, .choose = choose_norm_plus_eps},
    [TENRED_LOGSUMEXP] = {{"logsumexp", FRACTION}, .choose = choose_logsumexp},
    [TENRED_VAR]       = {{"var", FRACTION, .uses_correction = true}, .choose = choose_variance},
    [TENRED_STD] =
        {{"std", FRACTION, .uses_correction = true}, ROOTED, .choose = choose_variance},
    [TENRED_COPY]      = {{"copy", ELEMENT}, AS_COPY, .file = "bitwise"},
    [TENRED_CUSTOM]    = {{"custom", FRACTION}, .choose = choose_custom},
};
/* clang-format on */

const tenred_alg_info *tenred_alg_get_info(tenred_alg alg) {
    bool known = alg >= TENRED_SUM && (size_t)alg < sizeof algorithms / sizeof *algorithms;
    return known ? &algorithms[alg].info : nullptr;
}

static reducer choose_reducer(const problem *job, const device_caps *device, extents sizes,
                              const tenred_output_desc *output) {
    const algorithm *row = &algorithms[output->alg];
    const tenred_type_info *src = tenred_type_get_info(job->desc.src.type);
    int real_words = job->computes_in_f64 ? 2 : 1;
    use u = {
        .job = job,
        .device = device,
        .output = output,
        .src = src,
        .sizes = sizes,
        .flags = row->flags,
        .real_words = real_words,
        .value_words = src->is_float ? real_words : (int)divide_up(src->size, 4),
        .stays_integer = !src->is_float && !tenred_type_get_info(output->dst.type)->is_float &&
                         output->post_op_count == 0,
    };
    if (row->choose)
        return row->choose(&u);
    return (reducer){.file = row->file, .flags = row->flags, .words = u.value_words};
}

slots choose_reducers(const problem *job, const device_caps *device, extents sizes) {
    slots all = {.custom = -1};
    all.skips_nan =
        job->desc.nan == TENRED_NAN_SKIP && tenred_type_get_info(job->desc.src.type)->is_float;
    all.words = all.skips_nan ? 1 + sizes.wide : 0;
    for (int k = 0; k < job->output_count; k++) {
        const tenred_output_desc *output = &job->desc.outputs[k];
        if (output->alg == TENRED_CUSTOM && all.custom >= 0)
            continue;
        if (output->alg == TENRED_CUSTOM)
            all.custom = k;
        all.reducers[k] = choose_reducer(job, device, sizes, output);
        all.words += all.reducers[k].words;
        all.uses_index |= all.reducers[k].uses_index;
    }
    return all;
}
