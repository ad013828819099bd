#include "driver/problem.h"

#include "driver/failure.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool parse_shape(span text, int64_t *dims, int *rank) {
    *rank = 0;
    return span_is(text, "scalar") || parse_dims(text, 0, dims, rank);
}

/* Cuts n"NAME" or _n"NAME" off the end of `dims`. A shell may have taken the quotes. */
static bool cut_name(span *dims, char *name) {
    const char *mark = memchr(dims->at, 'n', dims->length);
    *name = '\0';
    if (!mark)
        return true;
    span text = span_of(mark + 1);
    if (text.length >= 2 && text.at[0] == '"' && text.at[text.length - 1] == '"')
        text = (span){text.at + 1, text.length - 2};
    dims->length = mark - dims->at;
    if (dims->length && mark[-1] == '_')
        dims->length--;
    for (size_t i = 0; i < text.length; i++)
        if (iscntrl((unsigned char)text.at[i]) && text.at[i] != '\t')
            return fail("a name cannot hold a line break or other control character");
    return span_copy(text, name, MAX_NAME_LENGTH + 1);
}

static bool parse_both_shapes(const char *word, shapes *out) {
    span dims = span_of(word), sides[2];
    int side_count, dst_rank;
    if (!strchr(word, ':'))
        return fail("a problem is SRC:DST, as in 8x16x7:8x1x7");
    if (!cut_name(&dims, out->name) || !span_split(dims, ':', sides, 2, &side_count))
        return false;
    if (side_count != 2)
        return fail("a problem is SRC:DST, as in 8x16x7:8x1x7");
    if (!parse_shape(sides[0], out->src, &out->rank) || !parse_shape(sides[1], out->dst, &dst_rank))
        return false;
    if (dst_rank > out->rank)
        return fail("DST has %d dimensions, and SRC only %d", dst_rank, out->rank);
    while (dst_rank < out->rank)
        out->dst[dst_rank++] = 1;
    return true;
}

bool parse_shapes(const char *word, shapes *out) {
    return parse_both_shapes(word, out) || fail_in("problem '%.80s'", word);
}

void format_shapes(const shapes *s, char text[SHAPES_TEXT_CAPACITY]) {
    int length = snprintf(text, SHAPES_TEXT_CAPACITY, "%s", s->rank ? "" : "scalar:scalar");
    for (int i = 0; i < 2 * s->rank; i++)
        length += snprintf(text + length, SHAPES_TEXT_CAPACITY - length, "%s%" PRId64,
                           i == 0         ? ""
                           : i == s->rank ? ":"
                                          : "x",
                           i < s->rank ? s->src[i] : s->dst[i - s->rank]);
}

static bool describe_tensor(tenred_memory_desc *md, tenred_type type, int rank, const int64_t *dims,
                            const char *tag, const stride_list *strides) {
    if (strides->count && strcmp(tag, "any") == 0)
        tag = "abx";
    if (!succeeded(tenred_memory_desc_init(md, type, rank, dims, tag)))
        return false;
    if (strides->count && strides->count != rank)
        return fail("--strides gives %d strides for %d dimensions", strides->count, rank);
    memcpy(md->strides, strides->at, strides->count * sizeof *strides->at);
    return true;
}

static bool describe_operand(tenred_memory_desc *md, const operand_request *operand,
                             const tenred_memory_desc *dst) {
    int64_t dims[TENRED_MAX_DIMS];
    for (int i = 0; i < dst->rank; i++)
        dims[i] = operand->mask >> i & 1 ? dst->dims[i] : 1;
    return describe_tensor(md, operand->type, dst->rank, dims, operand->tag, &(stride_list){});
}

static bool describe_post_op(tenred_post_op *op, const post_op_request *wanted,
                             const tenred_memory_desc *dst) {
    int tensor_count = tenred_post_op_get_info(wanted->kind)->tensor_count;
    *op = (tenred_post_op){.kind = wanted->kind, .alpha = wanted->alpha, .beta = wanted->beta};
    return (tensor_count < 1 || describe_operand(&op->operand, &wanted->operand, dst)) &&
           (tensor_count < 2 || describe_operand(&op->condition, &wanted->condition, dst));
}

static bool describe_result(problem *out, const request *r, int k, int rank, const int64_t *dims) {
    const post_op_chain *chain = &FOR_RESULT(r->post_ops, k);
    tenred_output_desc *output = &out->desc.outputs[k];
    *output = (tenred_output_desc){
        .alg = r->algs.at[k],
        .p = FOR_RESULT(r->p, k),
        .eps = FOR_RESULT(r->eps, k),
        .correction = FOR_RESULT(r->correction, k),
        .post_ops = out->post_ops[k],
        .post_op_count = chain->count,
    };
    tenred_type type = FOR_RESULT(r->dst_types, k);
    if (!type)
        type = tenred_alg_get_info(r->algs.at[k])->result == TENRED_RESULT_INDEX ? TENRED_S64
                                                                                 : TENRED_F32;
    if (!describe_tensor(&output->dst, type, rank, dims, FOR_RESULT(r->dst_tags, k),
                         &FOR_RESULT(r->dst_strides, k)))
        return false;
    for (int i = 0; i < chain->count; i++)
        if (!describe_post_op(&out->post_ops[k][i], &chain->ops[i], &output->dst))
            return false;
    return true;
}

static bool check_value_counts(const request *r) {
    const struct {
        const char *flag;
        int count;
    } settings[] = {
        {"ddt", r->dst_types.count},
        {"p", r->p.count},
        {"eps", r->eps.count},
        {"correction", r->correction.count},
        {"attr-post-ops", r->post_ops.count},
        {"dtag", r->dst_tags.count},
        {"strides", r->dst_strides.count},
        {"offsets", r->dst_offsets.count},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (settings[i].count > 1 && settings[i].count != r->algs.count)
            return fail("--%s has values for %d results, but --alg asks for %d", settings[i].flag,
                        settings[i].count, r->algs.count);
    return true;
}

static bool read_reducer(problem *out, const request *r) {
    const char *path = r->reducer_path;
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail("--reducer=%s: %s", path, strerror(errno));
    char *source = out->reducer_source;
    size_t size = fread(source, 1, MAX_REDUCER_SIZE + 1, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        return fail("--reducer=%s: %s", path, strerror(error));
    if (size > MAX_REDUCER_SIZE)
        return fail("--reducer=%s: a reducer has %d bytes at most", path, MAX_REDUCER_SIZE);
    if (memchr(source, '\0', size))
        return fail("--reducer=%s: the file is not text in UTF-8", path);
    source[size] = '\0';
    span text = {source, size};
    span_drop_prefix(&text, BYTE_ORDER_MARK);
    out->desc.reducer = (tenred_reducer){.source = text.at, .state_size = r->state_size};
    return true;
}

bool problem_describe(problem *out, const request *r, const tenred_memory_desc *src, int dst_rank,
                      const int64_t *dst_dims) {
    out->result_count = r->algs.count;
    out->desc = (tenred_reduction_desc){
        .src = *src,
        .axis_count = r->axis_count,
        .nan = r->nan,
        .ties = r->ties,
        .overflow = r->overflow,
        .rounding = r->rounding,
        .acc_mode = r->acc_mode,
        .scratchpad = r->scratchpad,
        .batch_invariant = r->batch_invariant,
    };
    memcpy(out->desc.axes, r->axes, r->axis_count * sizeof *r->axes);
    if (!check_value_counts(r) || (*r->reducer_path && !read_reducer(out, r)))
        return false;
    for (int k = 0; k < out->result_count; k++)
        if (!describe_result(out, r, k, dst_rank, dst_dims))
            return false;
    return true;
}

bool problem_from_shapes(problem *out, const request *r, const shapes *s) {
    tenred_memory_desc src;
    if (!describe_tensor(&src, r->src_type, s->rank, s->src, r->src_tag, &r->src_strides) ||
        !problem_describe(out, r, &src, s->rank, s->dst))
        return false;
    for (int k = 0; *r->reducer_path && k < out->result_count; k++)
        out->desc.outputs[k].alg = TENRED_CUSTOM;
    return true;
}
