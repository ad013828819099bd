/* `tenred run`. All that can be refused is refused before the elements are read. */
#include "driver/commands.h"
#include "driver/failure.h"
#include "driver/problem.h"
#include "driver/run/input.h"
#include "driver/run/options.h"
#include "driver/run/output.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct job {
    run_options options;
    input src;
    input operands[MAX_OPERANDS];
    output outputs[TENRED_MAX_OUTPUTS];
    result results[TENRED_MAX_OUTPUTS];
    problem problem;
    tenred_engine *engine;
    tenred_stream *stream;
    tenred_primitive_desc *pd;
    tenred_primitive *primitive;
    tenred_arg dst[TENRED_MAX_OUTPUTS];
} job;

static bool open_inputs(job *j) {
    const run_options *options = &j->options;
    if (!input_open(&j->src, options->input, options->tensor, options->src_type))
        return false;
    for (int i = 0; i < options->operand_count; i++)
        if (!input_open(&j->operands[i], options->operands[i], nullptr, 0))
            return false;
    return true;
}

static bool plan_outputs(job *j) {
    for (int k = 0; k < j->options.output_count; k++) {
        output *out = &j->outputs[k];
        if (!output_plan(out, j->options.outputs[k]))
            return false;
        if (output_is_file(out, j->src.in.file))
            return fail("%s is the input, which the result would replace", out->path);
        for (int earlier = 0; earlier < k; earlier++)
            if (outputs_collide(out, &j->outputs[earlier]))
                return fail("%s is named for two results", out->path);
    }
    return true;
}

/* The source as --shape sees it: row-major, with its -1 worked out. */
static bool describe_reshaped(const tensor_header *header, tensor_shape shape,
                              tenred_memory_desc *md) {
    int64_t *unknown = nullptr;
    for (int i = 0; i < shape.rank; i++) {
        if (shape.dims[i] != -1)
            continue;
        if (unknown)
            return fail("only one extent may be -1");
        unknown = &shape.dims[i];
        *unknown = 1;
    }
    uint64_t count = header->size / header->element_size, given;
    if (!shape_size(&shape, 1, &given))
        return false;
    if (unknown ? given == 0 || count % given != 0 : given != count)
        return fail("its extents multiply to %" PRIu64 ", and the tensor has %" PRIu64 " elements",
                    given, count);
    if (unknown)
        *unknown = (int64_t)(count / given);
    return succeeded(tenred_memory_desc_init(md, header->type, shape.rank, shape.dims, nullptr));
}

static bool describe_source(const job *j, tenred_memory_desc *md) {
    if (j->options.shape.rank == 0)
        return input_describe(&j->src, md);
    return describe_reshaped(&j->src.header, j->options.shape, md) || fail_in("--shape");
}

/* Leaves a wrong axis for the library to refuse. */
static tensor_shape reduced_shape(const tenred_memory_desc *src, const run_options *options) {
    const request *r = &options->request;
    tensor_shape shape = {};
    for (int dim = 0; dim < src->rank; dim++) {
        bool reduced = false;
        for (int i = 0; i < r->axis_count; i++)
            reduced |= r->axes[i] == dim || r->axes[i] == dim - src->rank;
        if (!reduced || options->keepdims)
            shape.dims[shape.rank++] = reduced ? 1 : src->dims[dim];
    }
    return shape;
}

/* `md` comes with the type that the post-op names. The file's shape broadcasts as in NumPy. */
static bool describe_operand(input *operand, tenred_memory_desc *md) {
    tensor_shape *shape = &operand->header.shape;
    bool bool_as_s8 = operand->header.type == TENRED_BOOL && md->type == TENRED_S8;
    if (operand->header.type != md->type && !bool_as_s8)
        return fail("%s holds %s, and its post-op reads %s", operand->label,
                    tenred_type_get_info(operand->header.type)->name,
                    tenred_type_get_info(md->type)->name);
    for (; shape->rank < md->rank; shape->rank++) {
        memmove(shape->dims + 1, shape->dims, shape->rank * sizeof *shape->dims);
        shape->dims[0] = 1;
    }
    return input_describe(operand, md);
}

static bool describe_result(job *j, int k, const tensor_shape *shape, input **next_operand) {
    tenred_output_desc *desc = &j->problem.desc.outputs[k];
    result *r = &j->results[k];
    r->name = tenred_alg_get_info(desc->alg)->name;
    r->shape = *shape;
    r->type = FOR_RESULT(j->options.request.dst_types, k);
    if (!r->type)
        r->type = tenred_alg_default_type(desc->alg, j->src.header.type,
                                          tenred_engine_get_device(j->engine)->has_f64);
    for (int i = 0; i < desc->post_op_count; i++) {
        tenred_post_op *op = &j->problem.post_ops[k][i];
        int tensor_count = tenred_post_op_get_info(op->kind)->tensor_count;
        for (int t = 0; t < tensor_count; t++)
            if (!describe_operand((*next_operand)++, t == 0 ? &op->operand : &op->condition))
                return false;
    }
    return (j->options.output_count == 0 || output_holds(&j->outputs[k], r->type)) &&
           shape_size(shape, tenred_type_get_info(r->type)->size, &r->size) &&
           check_fits_device(j->engine, "the result", r->size) &&
           succeeded(
               tenred_memory_desc_init(&desc->dst, r->type, shape->rank, shape->dims, nullptr));
}

static bool describe(job *j) {
    request *r = &j->options.request;
    tenred_memory_desc src;
    if (!describe_source(j, &src))
        return false;
    for (; !j->options.has_axes && r->axis_count < src.rank; r->axis_count++)
        r->axes[r->axis_count] = r->axis_count;
    tensor_shape shape = reduced_shape(&src, &j->options);
    if (!problem_describe(&j->problem, r, &src, shape.rank, shape.dims))
        return false;
    input *next_operand = j->operands;
    for (int k = 0; k < j->problem.result_count; k++)
        if (!describe_result(j, k, &shape, &next_operand))
            return false;
    return succeeded(tenred_primitive_desc_create(&j->pd, j->engine, &j->problem.desc));
}

static bool load_inputs(job *j) {
    if (!succeeded(tenred_stream_create(&j->stream, j->engine, nullptr)) ||
        !input_load(&j->src, j->engine, j->stream) ||
        (j->options.shape.rank > 0 && !input_make_row_major(&j->src, j->engine, j->stream)))
        return false;
    for (int i = 0; i < j->options.operand_count; i++)
        if (!input_load(&j->operands[i], j->engine, j->stream))
            return false;
    return true;
}

static bool allocate_result(result *r, tenred_engine *engine, tenred_memory **memory) {
    constexpr int ALIGNMENT = 4096; /* some drivers share only whole pages with the host */
    if (posix_memalign(&r->elements, ALIGNMENT, r->size ? r->size : 1) != 0)
        return fail("there is no memory for a result of %" PRIu64 " bytes", r->size);
    return succeeded(tenred_memory_wrap(memory, engine, r->elements, r->size, false));
}

static bool compute(job *j) {
    tenred_arg operands[MAX_OPERANDS];
    tenred_args args = {
        .src = j->src.arg, .operands = operands, .operand_count = j->options.operand_count};
    memcpy(args.scalars, j->options.request.scalars, sizeof args.scalars);
    for (int i = 0; i < args.operand_count; i++)
        operands[i] = j->operands[i].arg;
    for (int k = 0; k < j->problem.result_count; k++) {
        if (!allocate_result(&j->results[k], j->engine, &j->dst[k].memory))
            return false;
        args.dst[k] = j->dst[k];
    }
    bool ok = succeeded(tenred_primitive_create(&j->primitive, j->pd)) &&
              succeeded(tenred_primitive_execute(j->primitive, j->stream, &args));
    for (int k = 0; ok && k < j->problem.result_count; k++)
        ok = succeeded(tenred_memory_sync(args.dst[k].memory, j->stream));
    return ok;
}

static bool deliver(const job *j) {
    int count = j->problem.result_count;
    if (j->options.output_count > 0)
        return outputs_write(j->outputs, j->results, count);
    for (int k = 0; k < count; k++) {
        if (count > 1)
            printf("%s:%c", j->results[k].name, j->results[k].shape.rank > 1 ? '\n' : ' ');
        result_print(&j->results[k]);
    }
    return true;
}

static void release(job *j) {
    if (j->stream)
        tenred_stream_wait(j->stream);
    for (int k = 0; k < TENRED_MAX_OUTPUTS; k++) {
        tenred_memory_destroy(j->dst[k].memory);
        free(j->results[k].elements);
    }
    for (int i = 0; i < j->options.operand_count; i++)
        input_close(&j->operands[i]);
    input_close(&j->src);
    tenred_primitive_destroy(j->primitive);
    tenred_primitive_desc_destroy(j->pd);
    tenred_stream_destroy(j->stream);
    tenred_engine_destroy(j->engine);
}

int run_command(int argc, char **argv) {
    static job j; /* too large for the stack */
    if (asks_for_help(argc, argv)) {
        run_print_help();
        return EXIT_DONE;
    }
    if (!run_options_parse(&j.options, argc, argv))
        return failure_report(EXIT_USAGE);
    bool ok = open_inputs(&j) && plan_outputs(&j) && engine_open(&j.options.engine, &j.engine) &&
              describe(&j) && load_inputs(&j) && compute(&j) && deliver(&j);
    release(&j);
    return ok ? EXIT_DONE : failure_report(EXIT_FAILED);
}
