#include "driver/request.h"

#include "driver/failure.h"

#include <string.h>

/* Parses each piece of `text` into a PER_RESULT setting. `parse` gets a piece and its place. */
#define PARSE_EACH(setting, text, separator, parse)                                                \
    parse_each(text, separator, parse, (setting).at, sizeof(setting).at[0], &(setting).count)

static bool parse_each(span text, char separator, bool (*parse)(span, void *), void *values,
                       size_t size, int *count) {
    span pieces[TENRED_MAX_OUTPUTS];
    if (!span_split(text, separator, pieces, TENRED_MAX_OUTPUTS, count))
        return false;
    for (int i = 0; i < *count; i++)
        if (!parse(pieces[i], (char *)values + i * size))
            return false;
    return true;
}

bool parse_tag(span text, tag_text tag) {
    static const int64_t ones[TENRED_MAX_DIMS] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    if (!span_copy(text, tag, TAG_CAPACITY))
        return false;
    size_t letters = strcspn(tag, "0123456789");
    int rank = letters < TENRED_MAX_DIMS ? (int)letters : TENRED_MAX_DIMS;
    tenred_memory_desc md;
    return succeeded(tenred_memory_desc_init(&md, TENRED_U8, rank, ones, tag));
}

static bool one_alg(span text, void *alg) {
    return parse_alg(text, alg);
}

static bool one_type(span text, void *type) {
    *(tenred_type *)type = 0;
    return !text.length || parse_type(text, type);
}

static bool one_real(span text, void *real) {
    return parse_real(text, real);
}

static bool one_chain(span text, void *chain) {
    return parse_post_ops(text, chain);
}

static bool one_tag(span text, void *tag) {
    return parse_tag(text.length ? text : span_of("any"), tag);
}

static bool one_stride_list(span text, void *list) {
    stride_list *strides = list;
    strides->count = 0;
    return !text.length || parse_dims(text, INT64_MIN, strides->at, &strides->count);
}

static bool one_offset(span text, void *offset) {
    *(int64_t *)offset = 0;
    return !text.length || parse_integer(text, 0, INT64_MAX / 16, offset);
}

static bool set_algs(void *r, span value) {
    return PARSE_EACH(((request *)r)->algs, value, '+', one_alg);
}

static bool set_dst_types(void *r, span value) {
    return PARSE_EACH(((request *)r)->dst_types, value, '+', one_type);
}

static bool set_p(void *r, span value) {
    return PARSE_EACH(((request *)r)->p, value, '+', one_real);
}

static bool set_eps(void *r, span value) {
    return PARSE_EACH(((request *)r)->eps, value, '+', one_real);
}

static bool set_correction(void *r, span value) {
    return PARSE_EACH(((request *)r)->correction, value, '+', one_real);
}

static bool set_post_ops(void *r, span value) {
    return PARSE_EACH(((request *)r)->post_ops, value, '/', one_chain);
}

static bool set_axes(void *settings, span value) {
    request *r = settings;
    span pieces[TENRED_MAX_DIMS];
    r->axis_count = 0;
    if (value.length && !span_split(value, ',', pieces, TENRED_MAX_DIMS, &r->axis_count))
        return false;
    for (int i = 0; i < r->axis_count; i++) {
        int64_t axis;
        if (!parse_integer(pieces[i], INT_MIN, INT_MAX, &axis))
            return false;
        r->axes[i] = (int)axis;
    }
    return true;
}

#define NAN_CHOICES "propagate|skip"
#define TIES_CHOICES "first|last"
#define OVERFLOW_CHOICES "saturate|wrap"
#define ROUNDING_CHOICES "nearest|truncate"
#define SCRATCHPAD_CHOICES "library|user"

static bool set_nan(void *r, span value) {
    return parse_choice(value, NAN_CHOICES, &((request *)r)->nan);
}

static bool set_ties(void *r, span value) {
    return parse_choice(value, TIES_CHOICES, &((request *)r)->ties);
}

static bool set_overflow(void *r, span value) {
    return parse_choice(value, OVERFLOW_CHOICES, &((request *)r)->overflow);
}

static bool set_rounding(void *r, span value) {
    return parse_choice(value, ROUNDING_CHOICES, &((request *)r)->rounding);
}

static bool set_acc_mode(void *r, span value) {
    int mode;
    if (!parse_choice(value, "strict|f16|f64|relaxed|any|f32|s32", &mode))
        return false;
    ((request *)r)->acc_mode = mode <= TENRED_ACC_F64 ? mode : TENRED_ACC_STRICT;
    return true;
}

static bool set_batch_invariant(void *r, span value) {
    return parse_bool(value, &((request *)r)->batch_invariant);
}

static bool set_reducer(void *r, span value) {
    return span_copy(value, ((request *)r)->reducer_path, PATH_MAX);
}

static bool set_state_size(void *r, span value) {
    return parse_integer(value, 1, TENRED_MAX_STATE_SIZE, &((request *)r)->state_size);
}

static bool set_scalars(void *settings, span value) {
    request *r = settings;
    span pieces[TENRED_MAX_SCALARS];
    int count = 0;
    memset(r->scalars, 0, sizeof r->scalars);
    if (value.length && !span_split(value, ',', pieces, TENRED_MAX_SCALARS, &count))
        return false;
    for (int i = 0; i < count; i++)
        if (!parse_real(pieces[i], &r->scalars[i]))
            return false;
    return true;
}

static bool accept_bool(void *, span value) {
    bool ignored;
    return parse_bool(value, &ignored);
}

static bool accept_fpmath(void *r, span value) {
    span parts[2];
    int count, mode;
    return span_split(value, ':', parts, 2, &count) &&
           parse_choice(parts[0], "strict|bf16|f16|tf32|any", &mode) &&
           (count == 1 || accept_bool(r, parts[1]));
}

const flag reduction_flags[] = {
    {"alg", "NAME[+NAME...]", "sum",
     "sum, mul, prodnz, mean, min, max, absmax, argmin, argmax, and, or, xor,\n"
     "all, any, count_nonzero, l1, l2, sumsquare, norm_lp_max, norm_lp_sum,\n"
     "norm_lp_power_p_max, norm_lp_power_p_sum, logsumexp, var, std, copy or\n"
     "custom; + asks for up to four results from one read",
     .parse = set_algs},
    {"ddt", "TYPE[+TYPE...]", "",
     "each result's type, or one for all: f32, f64, f16, bf16, f8_e4m3,\n"
     "f8_e5m2, s8, s16, s32, s64, u8, u16, u32, u64 or bool",
     .parse = set_dst_types},
    {"axes", "A,B...", "", "the reduced axes, in the order that defines an index; -1 is the last",
     set_axes, .keeps_commas = true},
    {"p", "X[+X...]", "1", "the exponent of the norm_lp algorithms", .parse = set_p},
    {"eps", "X[+X...]", "0", "their epsilon", .parse = set_eps},
    {"correction", "X[+X...]", "0", "var and std divide by the count less this",
     .parse = set_correction},
    {"nan", NAN_CHOICES, "propagate", "whether a NaN spoils the result or is left out",
     .parse = set_nan},
    {"ties", TIES_CHOICES, "first", "which of equal values argmin and argmax name",
     .parse = set_ties},
    {"overflow", OVERFLOW_CHOICES, "saturate", "for an integer that does not fit its destination",
     .parse = set_overflow},
    {"rounding", ROUNDING_CHOICES, "nearest", "for a fraction that goes into an integer",
     .parse = set_rounding},
    {"attr-post-ops", "OP[+OP...]", "",
     "sum[:SCALE], ELTWISE[:A[:B]], BINARY:TYPE[:MASK[:TAG]] or select, as in\n"
     "sum+linear:2:1+add:f32:per_oc; a / separates the results' chains",
     .parse = set_post_ops},
    {"attr-acc-mode", "MODE", "strict", "accumulate in f64, or add pairs in f16",
     .parse = set_acc_mode},
    {"attr-batch-invariant", "BOOL", "false", "a result's bits do not depend on the batch round it",
     .parse = set_batch_invariant},
    {"reducer", "FILE", "",
     "your own reducer, in OpenCL C, for the algorithm custom;\n"
     "in bench and plan it gives every result",
     set_reducer, .keeps_commas = true},
    {"state-size", "BYTES", "16", "at least the size of its state", .parse = set_state_size},
    {"scalars", "X,Y...", "", "its run-time scalars", set_scalars, .keeps_commas = true},
    {"attr-deterministic", "BOOL", "true", .parse = accept_bool},
    {"attr-fpmath", "MODE", "strict", .parse = accept_fpmath},
    {},
};

static bool set_src_type(void *r, span value) {
    return parse_type(value, &((request *)r)->src_type);
}

static bool set_src_tag(void *r, span value) {
    return one_tag(value, ((request *)r)->src_tag);
}

static bool set_dst_tags(void *r, span value) {
    return PARSE_EACH(((request *)r)->dst_tags, value, '/', one_tag);
}

static bool split_sides(span value, span *src, span *dst) {
    span sides[2] = {span_of(""), span_of("")};
    int count;
    bool ok = span_split(value, ':', sides, 2, &count);
    *src = sides[0];
    *dst = sides[1];
    return ok;
}

static bool set_strides(void *settings, span value) {
    request *r = settings;
    span src, dst;
    return split_sides(value, &src, &dst) && one_stride_list(src, &r->src_strides) &&
           PARSE_EACH(r->dst_strides, dst, '/', one_stride_list);
}

static bool set_offsets(void *settings, span value) {
    request *r = settings;
    span src, dst;
    return split_sides(value, &src, &dst) && one_offset(src, &r->src_offset) &&
           PARSE_EACH(r->dst_offsets, dst, '/', one_offset);
}

static bool set_scratchpad(void *r, span value) {
    return parse_choice(value, SCRATCHPAD_CHOICES, &((request *)r)->scratchpad);
}

static bool set_seed(void *r, span value) {
    return parse_integer(value, 0, INT64_MAX, &((request *)r)->seed);
}

const flag layout_flags[] = {
    {"sdt", "TYPE", "f32", "the source's type", .parse = set_src_type},
    {"stag", "TAG", "abx", "the source's layout, such as axb, nhwc or aBx16b",
     .parse = set_src_tag},
    {"dtag", "TAG[/TAG...]", "any", "each result's layout; any keeps the source's",
     .parse = set_dst_tags},
    {"strides", "SRC:DST[/DST...]", "",
     "strides in elements, joined by x, in place of the tag's; a side may be empty",
     .parse = set_strides},
    {"offsets", "SRC:DST[/DST...]", "", "where each tensor starts in its buffer, in elements",
     .parse = set_offsets},
    {"attr-scratchpad", SCRATCHPAD_CHOICES, "library", "who owns the scratchpad",
     .parse = set_scratchpad},
    {"seed", "N", "0", "for the data, and for --random", .parse = set_seed},
    {"allow-enum-tags-only", "BOOL", "true", .parse = accept_bool},
    {},
};

void request_reset(request *r) {
    flags_reset(reduction_flags, r);
    flags_reset(layout_flags, r);
}
