#include "common/defines.h"

#include "common/draft.h"

/* The kernels' name for a type; `bool` is taken in OpenCL C. */
static const char *type_token(tenred_type type) {
    return type == TENRED_BOOL ? "boolean" : tenred_type_get_info(type)->name;
}

static void define(text *out, const char *name, int value) {
    text_printf(out, "#define %s %d\n", name, value);
}

/* A macro that applies another to the number of each set bit. */
static void define_each(text *out, const char *name, int count, unsigned left_out) {
    text_printf(out, "#define %s(X)", name);
    for (int i = 0; i < count; i++) {
        if (i >= MAX_SLOTS || !(left_out >> i & 1))
            text_printf(out, " X(%d)", i);
    }
    text_append(out, "\n");
}

static void print_problem_defines(text *out, const problem *job, const slots *all) {
    const tenred_reduction_desc *desc = &job->desc;
    const tenred_type_info *src = tenred_type_get_info(desc->src.type);
    text_printf(out, "#define SRC %s\n#define SRC_IS_%s\n", type_token(desc->src.type),
                type_token(desc->src.type));
    define(out, "ELEMENT_SIZE", src->size);
    define(out, "SRC_IS_FLOAT", src->is_float);
    define(out, "SRC_IS_SIGNED", src->is_signed);
    define(out, "IN_F64", job->computes_in_f64);
    define(out, "SKIPS_NAN", all->skips_nan);
    define(out, "TIES_LAST", desc->ties == TENRED_TIES_LAST);
    define(out, "WRAPS", desc->overflow == TENRED_OVERFLOW_WRAP);
    define(out, "TRUNCATES", desc->rounding == TENRED_ROUNDING_TRUNCATE);
    define(out, "USES_INDEX", all->uses_index);
    define(out, "CUSTOM_SLOT", all->custom);
    define(out, "TENSOR_COUNT", job->tensor_count);
    define(out, "POST_OP_COUNT", post_op_count(job));
    unsigned without_slot = 0;
    for (int k = 0; k < job->output_count; k++)
        without_slot |= (unsigned)(all->reducers[k].words == 0) << k;
    define_each(out, "EACH_SLOT", job->output_count, without_slot);
    define_each(out, "EACH_OUTPUT", job->output_count, 0);
}

/* The tensors that post-ops read, with their types. */
static void define_reads(text *out, const problem *job) {
    text_append(out, "#define EACH_READ(X)");
    for (int i = 0; i < job->tensor_count; i++) {
        const tenred_output_desc *output = &job->desc.outputs[job->tensors[i].output];
        bool is_read = i >= job->output_count;
        for (int k = 0; k < output->post_op_count; k++)
            is_read |= output->post_ops[k].kind == TENRED_POST_SUM;
        if (is_read)
            text_printf(out, " X(%d, %s)", i, type_token(job->tensors[i].md->type));
    }
    text_append(out, "\n");
}

static void print_gpu_defines(text *out, const device_caps *device, const variant *kind) {
    define(out, "UNROLL", kind->unroll);
    define(out, "VECTOR_WORDS", kind->vector_words);
    define(out, "BOARD_PLACES", kind->board_places);
    define(out, "STAGE_VECTORS",
           kind->schedule == GPU_STAGED ? kind->group_size * kind->unroll : 0);
    define(out, "SUB_GROUP_SIZE", sub_group_size(device));
    define(out, "BLOCK_READS", kind->block_reads);
    define(out, "MERGES_ON_ARRIVAL", kind->merges_on_arrival);
    define(out, "ALIGNED", kind->aligned);
    define(out, "WINDOWS", kind->windows);
    define(out, "IN_SUB_GROUP", kind->in_sub_group);
    define(out, "STREAMS", kind->streams);
    define(out, "FLAT_RESULTS", kind->flat_results);
    define(out, "IN_PIECES", kind->in_pieces);
    define(out, "STRIP", kind->in_strips ? STAGED_STRIP : 1);
    define(out, "ONE_BATCH", kind->one_batch);
}

static void print_cpu_defines(text *out, const variant *kind) {
    define(out, "COLUMNS", kind->columns);
    define(out, "CHAIN_STEPS", CPU_CHAIN);
    define(out, "SHORT_ROWS", kind->short_rows);
    define(out, "BANDED", kind->banded);
}

void print_defines(text *out, const problem *job, const device_caps *device, const variant *kind) {
    static const char *const run_names[] = {"ANY_RUNS", "GRID_OF_RUNS", "ONE_RUN"};
    const slots all = choose_reducers(job, device, kind->sizes);
    const bool on_cpu = profile_tuning(device->profile)->on_cpu;
    print_problem_defines(out, job, &all);
    define_each(out, "EACH_TENSOR", kind->finishes ? job->tensor_count : 0, 0);
    if (kind->finishes)
        define_reads(out, job);
    define(out, "GEOMETRY_IN_TABLE", geometry_goes_in_table(job, device));
    define(out, "ON_CPU", on_cpu);
    define(out, "PTX", device->compute_capability);
    define(out, "WIDE", kind->sizes.wide);
    define(out, "GROUP_SIZE", kind->group_size);
    define(out, "BATCH", kind->batch);
    text_printf(out, "#define RUNS %s\n", run_names[kind->runs]);
    define(out, "GENERAL", kind->general);
    define(out, "FOLDS_WHOLE", kind->folds_whole);
    define(out, "FOLDS_PART", kind->folds_part);
    define(out, "FINISHES", kind->finishes);
    define(out, "DENSE", kind->dense);
    define(out, "STRIDED", kind->strided);
    define(out, "RAGGED", !kind->whole_steps);
    define(out, "STEP_LENGTH", kind->step_length);
    define(out, "UNIT_RUN_STRIDE", kind->unit_run_stride);
    define(out, "ROWS_INSIDE", kind->rows_inside);
    define(out, "PACKED", kind->packed);
    define(out, "ONE_STEP", kind->one_step);
    if (on_cpu)
        print_cpu_defines(out, kind);
    else
        print_gpu_defines(out, device, kind);
}

static void set_or_unset(text *out, const char *name, int value, bool set) {
    if (set)
        define(out, name, value);
    else
        text_printf(out, "#undef %s\n", name);
}

void print_slot_defines(text *out, const slots *all, int slot, bool set) {
#define FLAG_NAME(name) #name,
    static const char *const flag_names[] = {REDUCER_FLAGS(FLAG_NAME)};
    const reducer *chosen = &all->reducers[slot];
    set_or_unset(out, "SLOT", slot, set);
    set_or_unset(out, "SLOT_WORDS", chosen->words, set);
    if (chosen->term_bits)
        set_or_unset(out, "TERM_BITS", chosen->term_bits, set);
    if (slot == all->custom)
        return;
    set_or_unset(out, "POWER_HALVES", chosen->halves, set);
    for (int i = 0; i < REDUCER_FLAG_COUNT; i++)
        set_or_unset(out, flag_names[i], chosen->flags >> i & 1, set);
}

static void print_post_ops(text *out, const problem *job, int output) {
    int number = 0;
    int tensor = job->output_count;
    for (int k = 0; k < output; k++)
        number += job->desc.outputs[k].post_op_count;
    while (tensor < job->tensor_count && job->tensors[tensor].output < output)
        tensor++;

    const tenred_output_desc *desc = &job->desc.outputs[output];
    text_printf(out, "#define POST_OP_TYPE %s\n#define POST_OPS",
                desc->dst.type == TENRED_F64 ? "double" : "float");
    for (int i = 0; i < desc->post_op_count; i++, number++) {
        const tenred_post_op *op = &desc->post_ops[i];
        const tenred_post_op_info *info = tenred_post_op_get_info(op->kind);
        if (op->kind == TENRED_POST_SUM)
            text_printf(out, " ACCUMULATE(%d)", number);
        else if (op->kind == TENRED_POST_SELECT)
            text_printf(out, " SELECT(%s, %d, %s)", type_token(op->operand.type), tensor,
                        type_token(op->condition.type));
        else if (info->tensor_count)
            text_printf(out, " BINARY(%s, %s, %d)", info->name, type_token(op->operand.type),
                        tensor);
        else
            text_printf(out, " ELTWISE(%s, %d)", info->name, number);
        tensor += info->tensor_count;
    }
    text_append(out, "\n");
}

void print_output_defines(text *out, const problem *job, const slots *all, int output, bool set) {
    const tenred_output_desc *desc = &job->desc.outputs[output];
    const bool custom = desc->alg == TENRED_CUSTOM;
    int result = 0;
    for (int k = 0; k < output && custom; k++)
        result += job->desc.outputs[k].alg == TENRED_CUSTOM;
    set_or_unset(out, "OUTPUT", output, set);
    set_or_unset(out, "SLOT", custom ? all->custom : output, set);
    set_or_unset(out, "RESULT", result, set);
    if (!set) {
        text_append(out, "#undef DST\n#undef POST_OPS\n#undef POST_OP_TYPE\n");
        return;
    }
    text_printf(out, "#define DST %s\n", type_token(desc->dst.type));
    if (desc->post_op_count)
        print_post_ops(out, job, output);
}
