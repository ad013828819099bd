/* The grammar of --attr-post-ops. */
#include "driver/failure.h"
#include "driver/request.h"

#include <ctype.h>
#include <string.h>

constexpr int MAX_FIELDS = 4;

static const struct {
    const char *name;
    uint64_t mask;
} named_masks[] = {
    {"common", 0},     {"per_dim_0", 1}, {"per_oc", 2},    {"per_dim_1", 2},
    {"per_dim_01", 3}, {"per_dim_2", 4}, {"per_dim_3", 8}, {"per_tensor", UINT64_MAX},
};

static const char *mask_name(int index) {
    return (size_t)index < COUNT_OF(named_masks) ? named_masks[index].name : nullptr;
}

static bool parse_mask(span text, uint64_t *mask) {
    int index;
    int64_t bits;
    if (text.length && !isalpha((unsigned char)*text.at)) {
        if (!parse_integer(text, 0, INT64_MAX, &bits))
            return false;
        *mask = (uint64_t)bits;
    } else {
        if (!parse_name(text, mask_name, &index))
            return false;
        *mask = named_masks[index].mask;
    }
    return true;
}

/* [MASK [TAG]] */
static bool parse_mask_and_tag(const span *fields, int count, operand_request *operand) {
    return (count < 1 || parse_mask(fields[0], &operand->mask)) &&
           (count < 2 || parse_tag(fields[1], operand->tag));
}

/* TYPE [MASK [TAG]] */
static bool parse_operand(const span *fields, int count, operand_request *operand) {
    if (count == 0)
        return fail("the operand's type is missing, as in add:f32");
    return parse_type(fields[0], &operand->type) &&
           parse_mask_and_tag(fields + 1, count - 1, operand);
}

/* TYPE[.MASK[.TAG]] [MASK[.TAG]] */
static bool parse_select(const span *fields, int count, post_op_request *op) {
    span parts[3];
    int part_count = 0;
    if (count > 2)
        return fail("select takes TYPE[.MASK[.TAG]][:MASK[.TAG]]");
    if ((count > 0 && !span_split(fields[0], '.', parts, 3, &part_count)) ||
        !parse_operand(parts, part_count, &op->operand))
        return false;
    return count < 2 || (span_split(fields[1], '.', parts, 2, &part_count) &&
                         parse_mask_and_tag(parts, part_count, &op->condition));
}

/* benchdnn allows one more number, a sum's zero point or an eltwise's scale; here it must be idle.
 */
static bool parse_parameters(const span *fields, int count, post_op_request *op) {
    bool is_sum = op->kind == TENRED_POST_SUM;
    int own = is_sum ? 1 : 2;
    double idle = !is_sum, extra = idle;
    if (count > own && !parse_real(fields[own], &extra))
        return false;
    if (count > own + 1 || extra != idle)
        return fail(is_sum ? "sum takes a scale, but no zero point or type"
                           : "an eltwise takes two numbers at most; scale it with linear");
    op->alpha = is_sum;
    return (count < 1 || parse_real(fields[0], &op->alpha)) &&
           (count < 2 || is_sum || parse_real(fields[1], &op->beta));
}

/* The forms in _dst differ only in oneDNN's backward pass. */
static span bare_name(span name) {
    size_t suffix = strlen("_dst");
    if (!span_drop_prefix(&name, "eltwise_"))
        span_drop_prefix(&name, "binary_");
    if (name.length > suffix && span_is((span){name.at + name.length - suffix, suffix}, "_dst"))
        name.length -= suffix;
    return name;
}

static const char *post_op_name(int index) {
    const tenred_post_op_info *info = tenred_post_op_get_info(index + 1);
    return info ? info->name : nullptr;
}

static bool parse_post_op(span text, post_op_request *op) {
    span fields[MAX_FIELDS];
    int count, index;
    if (!span_split(text, ':', fields, MAX_FIELDS, &count))
        return false;
    if (!parse_name(bare_name(fields[0]), post_op_name, &index))
        return false;
    *op = (post_op_request){
        .kind = index + 1,
        .operand = {.tag = "any"},
        .condition = {.type = TENRED_S8, .mask = UINT64_MAX, .tag = "any"},
    };
    switch (tenred_post_op_get_info(op->kind)->tensor_count) {
    case 0: return parse_parameters(fields + 1, count - 1, op);
    case 1: return parse_operand(fields + 1, count - 1, &op->operand);
    default: return parse_select(fields + 1, count - 1, op);
    }
}

bool parse_post_ops(span text, post_op_chain *chain) {
    chain->count = 0;
    if (!text.length)
        return true;
    for (span rest = text, piece; span_next(&rest, '+', &piece); chain->count++) {
        if (chain->count == TENRED_MAX_POST_OPS)
            return fail("a chain has %d post-ops at most", TENRED_MAX_POST_OPS);
        if (!parse_post_op(piece, &chain->ops[chain->count]))
            return false;
    }
    return true;
}
