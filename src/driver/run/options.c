#include "driver/run/options.h"

#include "driver/failure.h"

#include <string.h>

static bool set_keepdims(void *options, span value) {
    return parse_bool(value, &((run_options *)options)->keepdims);
}

static bool set_shape(void *options, span value) {
    tensor_shape *shape = &((run_options *)options)->shape;
    shape->rank = 0;
    return !value.length || parse_dims(value, -1, shape->dims, &shape->rank);
}

static bool set_tensor(void *options, span value) {
    ((run_options *)options)->tensor = value.length ? value.at : nullptr;
    return true;
}

static bool set_src_type(void *options, span value) {
    tenred_type *type = &((run_options *)options)->src_type;
    *type = 0;
    return !value.length || parse_type(value, type);
}

static bool add_operand(void *settings, span value) {
    run_options *options = settings;
    if (!value.length)
        return fail("the file's name is missing");
    if (options->operand_count == MAX_OPERANDS)
        return fail("post-ops read %d tensors at most", MAX_OPERANDS);
    options->operands[options->operand_count++] = value.at;
    return true;
}

static const flag file_flags[] = {
    {"keepdims", nullptr, "false", "keep the reduced axes, as 1s", .parse = set_keepdims},
    {"shape", "AxB...", "", "see the tensor in this shape, as reshape would; one extent may be -1",
     .parse = set_shape},
    {"tensor", "NAME", "", "the tensor to read from a .safetensors file of several",
     .parse = set_tensor},
    {"sdt", "TYPE", "", "bf16, f8_e4m3 or f8_e5m2, for a file that holds only their bits",
     .parse = set_src_type},
    {"operand", "FILE", "",
     "a tensor for a binary post-op or select, which broadcasts to the result;\n"
     "give the flag once for each, in their order",
     .parse = add_operand},
    {},
};

void run_print_help() {
    fputs("usage: tenred run [flags] IN [OUT...]\n"
          "\n"
          "Reduces the tensor in a .npy or .safetensors file. Each result goes into its own OUT,\n"
          "whose name ends in .npy or .safetensors; with no OUT, the results are printed. - is\n"
          "standard input or output. Every axis is reduced unless --axes names some, and --axes=\n"
          "reduces none. A result's type is NumPy's, but f32 for a bf16 or f8 source.\n"
          "\n"
          "  tenred run --alg=mean --axes=2,3 x.npy y.npy\n"
          "  tenred run --alg=max+argmax --axes=-1 logits.npy best.npy token.npy\n"
          "  tenred run --alg=absmax --tensor=w --shape=-1x128 --axes=1 model.safetensors s.npy\n"
          "  tenred run --reducer=top2.cl --alg=custom+custom x.npy\n",
          stdout);
    flags_print_help("Files", file_flags);
    flags_print_help("The reduction", reduction_flags);
    flags_print_help("The device", engine_flags);
}

static bool parse_flag(run_options *options, const char *word) {
    span value;
    const flag *found;
    if ((found = flag_find(file_flags, word, &value)))
        return flag_set(found, options, value);
    if ((found = flag_find(engine_flags, word, &value)))
        return flag_set(found, &options->engine, value);
    if (!(found = flag_find(reduction_flags, word, &value)))
        return fail_unknown_flag(word, "run");
    options->has_axes |= strcmp(found->name, "axes") == 0;
    return flag_set(found, &options->request, value);
}

static bool add_path(run_options *options, const char *path) {
    if (!options->input)
        options->input = path;
    else if (options->output_count < TENRED_MAX_OUTPUTS)
        options->outputs[options->output_count++] = path;
    else
        return fail("%s: run takes one input, and %d outputs at most", path, TENRED_MAX_OUTPUTS);
    return true;
}

static bool check_post_ops(const run_options *options) {
    const request *r = &options->request;
    int needed = 0;
    for (int k = 0; k < r->algs.count; k++) {
        const post_op_chain *chain = &FOR_RESULT(r->post_ops, k);
        for (int i = 0; i < chain->count; i++) {
            if (chain->ops[i].kind == TENRED_POST_SUM)
                return fail("the post-op sum reads the destination, which is new here; use "
                            "add:TYPE with --operand=FILE");
            needed += tenred_post_op_get_info(chain->ops[i].kind)->tensor_count;
        }
    }
    return needed == options->operand_count ||
           fail("the post-ops read %d tensors, and --operand=FILE names %d", needed,
                options->operand_count);
}

bool run_options_parse(run_options *options, int argc, char **argv) {
    request_reset(&options->request);
    bool takes_flags = true;
    for (int i = 0; i < argc; i++) {
        bool is_flag = takes_flags && argv[i][0] == '-' && argv[i][1];
        if (is_flag && strcmp(argv[i], "--") == 0)
            takes_flags = false;
        else if (!(is_flag ? parse_flag(options, argv[i]) : add_path(options, argv[i])))
            return false;
    }
    if (!options->input)
        return fail("run needs a file to read; see `tenred run --help`");
    int result_count = options->request.algs.count;
    if (options->output_count && options->output_count != result_count)
        return fail("name one output for each result of --alg (%d), or none; %d were named",
                    result_count, options->output_count);
    return check_post_ops(options);
}
