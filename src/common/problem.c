/* Checks a reduction descriptor: first what holds for any shape, then the shapes. */
#include "common/problem.h"

#include "common/shapes.h"
#include "common/user_source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr int DEFAULT_STATE_SIZE = 16;
constexpr int REDUCER_SOURCE_BOUND = 1 << 20;

static tenred_status check_choice(const char *name, int value, int last) {
    if (value < 0 || value > last)
        return FAIL(TENRED_INVALID, "`%s` is %d, but its enum goes from 0 to %d", name, value,
                    last);
    return TENRED_OK;
}

static tenred_status check_options(const tenred_reduction_desc *desc) {
    TRY(check_reserved("tenred_reduction_desc", desc->reserved, sizeof desc->reserved));
    TRY(check_choice("nan", (int)desc->nan, TENRED_NAN_SKIP));
    TRY(check_choice("ties", (int)desc->ties, TENRED_TIES_LAST));
    TRY(check_choice("overflow", (int)desc->overflow, TENRED_OVERFLOW_WRAP));
    TRY(check_choice("rounding", (int)desc->rounding, TENRED_ROUNDING_TRUNCATE));
    TRY(check_choice("acc_mode", (int)desc->acc_mode, TENRED_ACC_F64));
    return check_choice("scratchpad", (int)desc->scratchpad, TENRED_SCRATCHPAD_USER);
}

static tenred_status take_type(problem *job, tenred_type type, const char *role) {
    if (!tenred_type_get_info(type))
        return FAIL(TENRED_INVALID, "%s has the type %d, which is not a tenred_type", role, type);
    job->computes_in_f64 |= type == TENRED_F64;
    return TENRED_OK;
}

static tenred_status add_tensor(problem *job, const tenred_memory_desc *md, int output) {
    if (job->tensor_count == MAX_TENSORS)
        return FAIL(TENRED_UNSUPPORTED, "the destinations and post-ops have more than %d tensors",
                    MAX_TENSORS);
    job->tensors[job->tensor_count] = (problem_tensor){.md = md, .output = output};
    return take_type(job, md->type, tensor_role(job, job->tensor_count++).text);
}

static tenred_status check_algorithm(const problem *job, tenred_output_desc *output, int k) {
    const tenred_alg_info *alg = tenred_alg_get_info(output->alg);
    if (!alg)
        return FAIL(TENRED_INVALID, "output %d has the algorithm %d, which is not a tenred_alg", k,
                    output->alg);
    const tenred_type_info *src = tenred_type_get_info(job->desc.src.type);
    if (alg->integers_only && src->is_float)
        return FAIL(TENRED_INVALID, "`%s` is bitwise and needs an integer or bool source, not %s",
                    alg->name, src->name);
    tenred_type dst = output->dst.type;
    if (alg->result == TENRED_RESULT_INDEX && dst != TENRED_S32 && dst != TENRED_S64)
        return FAIL(TENRED_INVALID, "`%s` gives an index, which must be s32 or s64, not %s",
                    alg->name, tenred_type_get_info(dst)->name);

    output->p = alg->uses_p_and_eps && output->p != 0 ? output->p : 1;
    output->eps = alg->uses_p_and_eps ? output->eps : 0;
    output->correction = alg->uses_correction ? output->correction : 0;
    if (!isfinite(output->p) || output->p < 1)
        return FAIL(TENRED_INVALID, "p is %g, but `%s` needs a finite p of at least 1", output->p,
                    alg->name);
    if (!isfinite(output->eps) || output->eps < 0)
        return FAIL(TENRED_INVALID, "eps is %g, but it must be finite and not negative",
                    output->eps);
    if (!isfinite(output->correction))
        return FAIL(TENRED_INVALID, "correction is %g, but it must be finite", output->correction);
    return TENRED_OK;
}

static tenred_status take_post_ops(problem *job, const tenred_output_desc *given, int k) {
    int count = given->post_op_count;
    if (count < 0 || count > TENRED_MAX_POST_OPS)
        return FAIL(TENRED_INVALID, "output %d has %d post-ops, but it may have 0 to %d", k, count,
                    TENRED_MAX_POST_OPS);
    if (count == 0)
        return TENRED_OK;
    if (!given->post_ops)
        return FAIL(TENRED_INVALID, "output %d has %d post-ops, but `post_ops` is NULL", k, count);
    tenred_post_op *post_ops = malloc((size_t)count * sizeof *post_ops);
    if (!post_ops)
        return OUT_OF_MEMORY("post-ops");
    job->desc.outputs[k].post_ops =
        memcpy(post_ops, given->post_ops, (size_t)count * sizeof *post_ops);

    for (int i = 0; i < count; i++) {
        const tenred_post_op *op = &post_ops[i];
        const tenred_post_op_info *info = tenred_post_op_get_info(op->kind);
        if (!info)
            return FAIL(
                TENRED_INVALID,
                "post-op %d of output %d has the kind %d, which is not a tenred_post_op_kind", i, k,
                op->kind);
        TRY(check_reserved("tenred_post_op", op->reserved, sizeof op->reserved));
        if (info->tensor_count > 0)
            TRY(add_tensor(job, &op->operand, k));
        if (info->tensor_count > 1)
            TRY(add_tensor(job, &op->condition, k));
    }
    return TENRED_OK;
}

static bool is_blank(const char *source) {
    return !source[strspn(source, " \t\r\n\f\v")];
}

static tenred_status take_reducer(problem *job, const tenred_reducer *given) {
    bool wanted = false;
    for (int k = 0; k < job->output_count; k++)
        wanted |= job->desc.outputs[k].alg == TENRED_CUSTOM;
    TRY(check_reserved("tenred_reducer", given->reserved, sizeof given->reserved));
    if (wanted && !given->source)
        return FAIL(TENRED_INVALID, "the algorithm `custom` needs a reducer's source");
    if (!wanted && given->source)
        return FAIL(TENRED_INVALID, "there is a reducer, but no output has the algorithm `custom`");
    if (!wanted)
        return TENRED_OK;

    if (given->state_size > TENRED_MAX_STATE_SIZE)
        return FAIL(TENRED_UNSUPPORTED,
                    "the reducer's state_size is %zu, but the limit is %d bytes", given->state_size,
                    TENRED_MAX_STATE_SIZE);
    size_t size = strlen(given->source);
    if (size >= REDUCER_SOURCE_BOUND)
        return FAIL(TENRED_UNSUPPORTED,
                    "the reducer's source has %zu bytes, but it must have fewer than %d", size,
                    REDUCER_SOURCE_BOUND);
    job->desc.reducer.source = isolate_user_source(given->source);
    if (!job->desc.reducer.source)
        return OUT_OF_MEMORY("a reducer's source");
    if (is_blank(job->desc.reducer.source))
        return FAIL(TENRED_INVALID, "the reducer's source is empty, but it must define `state`, "
                                    "`identity`, `lift`, `combine` and `finish`");
    job->desc.reducer.state_size = given->state_size ? given->state_size : DEFAULT_STATE_SIZE;
    return TENRED_OK;
}

static tenred_status take_outputs(problem *job, const tenred_reduction_desc *desc) {
    while (job->output_count < TENRED_MAX_OUTPUTS && desc->outputs[job->output_count].alg)
        job->output_count++;
    if (job->output_count == 0)
        return FAIL(TENRED_INVALID, "output 0 has no algorithm, but a reduction needs one");
    for (int k = job->output_count; k < TENRED_MAX_OUTPUTS; k++) {
        if (desc->outputs[k].alg)
            return FAIL(TENRED_INVALID,
                        "output %d has an algorithm, but output %d before it has none", k,
                        job->output_count);
    }
    for (int k = 0; k < job->output_count; k++) {
        tenred_output_desc *output = &job->desc.outputs[k];
        TRY(check_reserved("tenred_output_desc", output->reserved, sizeof output->reserved));
        TRY(add_tensor(job, &output->dst, k));
        TRY(check_algorithm(job, output, k));
    }
    for (int k = 0; k < job->output_count; k++)
        TRY(take_post_ops(job, &desc->outputs[k], k));
    return TENRED_OK;
}

static tenred_status take_all_but_shapes(problem *job, const tenred_reduction_desc *desc,
                                         const device_caps *device) {
    TRY(check_options(desc));
    job->computes_in_f64 = desc->acc_mode == TENRED_ACC_F64;
    TRY(take_type(job, desc->src.type, "the source"));
    TRY(take_outputs(job, desc));
    TRY(take_reducer(job, &desc->reducer));
    if (job->computes_in_f64 && !device->has_f64)
        return FAIL(TENRED_UNSUPPORTED, "f64 tensors and acc-mode=f64 need a device with fp64");
    return TENRED_OK;
}

tenred_status problem_init_shapeless(problem *job, const tenred_reduction_desc *desc,
                                     const device_caps *device) {
    memset(job, 0, sizeof *job);
    job->desc = *desc;
    job->desc.reducer.source = nullptr;
    for (int k = 0; k < TENRED_MAX_OUTPUTS; k++)
        job->desc.outputs[k].post_ops = nullptr;
    tenred_status status = take_all_but_shapes(job, desc, device);
    if (status != TENRED_OK)
        problem_release(job);
    return status;
}

tenred_status problem_init(problem *job, const tenred_reduction_desc *desc,
                           const device_caps *device) {
    TRY(problem_init_shapeless(job, desc, device));
    tenred_status status = resolve_shapes(job);
    if (status != TENRED_OK)
        problem_release(job);
    return status;
}

void problem_release(problem *job) {
    free((void *)job->desc.reducer.source);
    for (int k = 0; k < TENRED_MAX_OUTPUTS; k++)
        free((void *)job->desc.outputs[k].post_ops);
}

uint64_t real_bits(const problem *job, double number) {
    union {
        double wide;
        float narrow;
        uint64_t wide_bits;
        uint32_t narrow_bits;
    } both = {.wide = number};
    if (job->computes_in_f64)
        return both.wide_bits;
    both.narrow = (float)number;
    return both.narrow_bits;
}
