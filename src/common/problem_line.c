#include "common/problem_line.h"

#include <inttypes.h>

static const char *type_name(const tenred_memory_desc *md) {
    return tenred_type_get_info(md->type)->name;
}

static void print_numbers(text *out, const int64_t *numbers, int count) {
    if (count == 0)
        text_append(out, "scalar");
    for (int i = 0; i < count; i++)
        text_printf(out, "%s%" PRId64, i > 0 ? "x" : "", numbers[i]);
}

/* A destination or an operand with the source's rank: axes that it dropped come back as 1s. */
static tenred_memory_desc with_kept_axes(const problem *job, const tenred_memory_desc *md) {
    tenred_memory_desc kept = *md;
    if (md->rank == job->desc.src.rank)
        return kept;
    kept.rank = job->desc.src.rank;
    for (int dim = 0, given = 0; dim < kept.rank; dim++) {
        bool dropped = job->reduced_dims >> dim & 1;
        kept.dims[dim] = dropped ? 1 : md->dims[given];
        kept.padded_dims[dim] = dropped ? 1 : md->padded_dims[given];
        kept.strides[dim] = dropped ? 0 : md->strides[given];
        for (int i = 0; i < md->block_count && !dropped; i++)
            if (md->blocks[i].dim == given)
                kept.blocks[i].dim = dim;
        given += !dropped;
    }
    return kept;
}

static bool needs_strides(const tenred_memory_desc *md) {
    return !memory_desc_print_tag(&(text){}, md);
}

static void print_mask_and_tag(text *out, const problem *job, const tenred_memory_desc *operand,
                               char separator) {
    tenred_memory_desc md = with_kept_axes(job, operand);
    unsigned mask = 0;
    for (int dim = 0; dim < md.rank; dim++)
        mask |= (unsigned)(md.dims[dim] != 1) << dim;
    text_printf(out, "%u%c", mask, separator);
    memory_desc_print_tag(out, &md);
}

static void print_post_op(text *out, const problem *job, const tenred_post_op *op) {
    const tenred_post_op_info *info = tenred_post_op_get_info(op->kind);
    text_append(out, info->name);
    if (info->tensor_count > 0) {
        char separator = info->tensor_count == 1 ? ':' : '.';
        text_printf(out, ":%s%c", type_name(&op->operand), separator);
        print_mask_and_tag(out, job, &op->operand, separator);
        if (info->tensor_count == 2) {
            text_append(out, ":");
            print_mask_and_tag(out, job, &op->condition, separator);
        }
        return;
    }
    bool is_sum = op->kind == TENRED_POST_SUM;
    if (is_sum || op->alpha != 0 || op->beta != 0) {
        text_append(out, ":");
        text_append_real(out, op->alpha);
    }
    if (!is_sum && op->beta != 0) {
        text_append(out, ":");
        text_append_real(out, op->beta);
    }
}

/* Each of these writes one result's value of a flag, and tells whether the flag is needed. */
typedef bool value_printer(text *out, const problem *job, const tenred_output_desc *output);

static bool print_alg(text *out, const problem *, const tenred_output_desc *output) {
    text_append(out, tenred_alg_get_info(output->alg)->name);
    return true;
}

static bool print_type(text *out, const problem *, const tenred_output_desc *output) {
    text_append(out, type_name(&output->dst));
    return true;
}

static bool print_tag(text *out, const problem *job, const tenred_output_desc *output) {
    tenred_memory_desc md = with_kept_axes(job, &output->dst);
    memory_desc_print_tag(out, &md);
    return true;
}

static bool print_strides(text *out, const problem *job, const tenred_output_desc *output) {
    tenred_memory_desc md = with_kept_axes(job, &output->dst);
    if (!needs_strides(&md))
        return false;
    print_numbers(out, md.strides, md.rank);
    return true;
}

static bool print_parameter(text *out, bool used, double value, double by_default) {
    text_append_real(out, used ? value : by_default);
    return used && value != by_default;
}

static bool print_p(text *out, const problem *, const tenred_output_desc *output) {
    return print_parameter(out, tenred_alg_get_info(output->alg)->uses_p_and_eps, output->p, 1);
}

static bool print_eps(text *out, const problem *, const tenred_output_desc *output) {
    return print_parameter(out, tenred_alg_get_info(output->alg)->uses_p_and_eps, output->eps, 0);
}

static bool print_correction(text *out, const problem *, const tenred_output_desc *output) {
    bool used = tenred_alg_get_info(output->alg)->uses_correction;
    return print_parameter(out, used, output->correction, 0);
}

static bool print_post_ops(text *out, const problem *job, const tenred_output_desc *output) {
    for (int i = 0; i < output->post_op_count; i++) {
        text_append(out, i > 0 ? "+" : "");
        print_post_op(out, job, &output->post_ops[i]);
    }
    return output->post_op_count > 0;
}

static bool print_values(text *out, const problem *job, value_printer *print,
                         const char *separator) {
    bool needed = false;
    for (int k = 0; k < job->output_count; k++) {
        text_append(out, k > 0 ? separator : "");
        needed |= print(out, job, &job->desc.outputs[k]);
    }
    return needed;
}

static void print_flag(text *out, const problem *job, const char *name, value_printer *print,
                       const char *separator) {
    if (!print_values(&(text){}, job, print, separator))
        return;
    text_printf(out, "--%s=", name);
    print_values(out, job, print, separator);
    text_append(out, " ");
}

static void print_all_strides(text *out, const problem *job) {
    const tenred_memory_desc *src = &job->desc.src;
    bool for_src = needs_strides(src);
    bool for_dst = print_values(&(text){}, job, print_strides, "/");
    if (!for_src && !for_dst)
        return;
    text_append(out, "--strides=");
    if (for_src)
        print_numbers(out, src->strides, src->rank);
    text_append(out, ":");
    if (for_dst)
        print_values(out, job, print_strides, "/");
    text_append(out, " ");
}

/* The command counts an offset from the tensor's lowest element, and not from element zero. */
static int64_t offset_in_elements(tenred_arg arg, const tenred_memory_desc *md, byte_span span) {
    return ((int64_t)arg.offset + span.begin) / tenred_type_get_info(md->type)->size;
}

static void print_offsets(text *out, const problem *job, const tenred_args *args) {
    int64_t src = offset_in_elements(args->src, &job->desc.src, job->src_span);
    int64_t dst[TENRED_MAX_OUTPUTS];
    bool needed = src != 0;
    for (int k = 0; k < job->output_count; k++) {
        dst[k] = offset_in_elements(args->dst[k], job->tensors[k].md, job->tensors[k].span);
        needed |= dst[k] != 0;
    }
    if (!needed)
        return;
    text_printf(out, "--offsets=%" PRId64, src);
    for (int k = 0; k < job->output_count; k++)
        text_printf(out, "%c%" PRId64, k > 0 ? '/' : ':', dst[k]);
    text_append(out, " ");
}

/* The shapes alone name the axes, unless their order or an extent of 1 hides something. */
static void print_axes(text *out, const tenred_reduction_desc *desc) {
    bool implied = true;
    for (int i = 0; i < desc->axis_count; i++)
        implied &=
            desc->src.dims[desc->axes[i]] != 1 && (i == 0 || desc->axes[i - 1] < desc->axes[i]);
    if (implied)
        return;
    for (int i = 0; i < desc->axis_count; i++)
        text_printf(out, "%s%d", i > 0 ? "," : "--axes=", desc->axes[i]);
    text_append(out, " ");
}

static void print_options(text *out, const tenred_reduction_desc *desc) {
    const struct {
        bool is_set;
        const char *flag;
    } options[] = {
        {desc->reducer.source != nullptr, "--reducer=reducer.cl"},
        {desc->nan == TENRED_NAN_SKIP, "--nan=skip"},
        {desc->ties == TENRED_TIES_LAST, "--ties=last"},
        {desc->overflow == TENRED_OVERFLOW_WRAP, "--overflow=wrap"},
        {desc->rounding == TENRED_ROUNDING_TRUNCATE, "--rounding=truncate"},
        {desc->acc_mode == TENRED_ACC_F16, "--attr-acc-mode=f16"},
        {desc->acc_mode == TENRED_ACC_F64, "--attr-acc-mode=f64"},
        {desc->scratchpad == TENRED_SCRATCHPAD_USER, "--attr-scratchpad=user"},
        {desc->batch_invariant, "--attr-batch-invariant=true"},
    };
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        if (options[i].is_set)
            text_printf(out, "%s ", options[i].flag);
}

void print_problem_line(text *out, const problem *job, const tenred_args *args) {
    const tenred_memory_desc *src = &job->desc.src;
    print_flag(out, job, "alg", print_alg, "+");
    text_printf(out, "--sdt=%s ", type_name(src));
    print_flag(out, job, "ddt", print_type, "+");
    text_append(out, "--stag=");
    memory_desc_print_tag(out, src);
    text_append(out, " ");
    print_flag(out, job, "dtag", print_tag, "/");
    print_all_strides(out, job);
    if (args)
        print_offsets(out, job, args);
    print_axes(out, &job->desc);
    print_flag(out, job, "p", print_p, "+");
    print_flag(out, job, "eps", print_eps, "+");
    print_flag(out, job, "correction", print_correction, "+");
    print_flag(out, job, "attr-post-ops", print_post_ops, "/");
    print_options(out, &job->desc);

    tenred_memory_desc dst = with_kept_axes(job, &job->desc.outputs[0].dst);
    print_numbers(out, src->dims, src->rank);
    text_append(out, ":");
    print_numbers(out, dst.dims, dst.rank);
}
