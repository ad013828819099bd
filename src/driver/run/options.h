/* The command line of `tenred run`. */
#ifndef TENRED_DRIVER_RUN_OPTIONS_H
#define TENRED_DRIVER_RUN_OPTIONS_H

#include "driver/engine_flags.h"
#include "driver/request.h"
#include "driver/run/header.h"

constexpr int MAX_OPERANDS = TENRED_MAX_OUTPUTS * TENRED_MAX_POST_OPS * 2;

/* Its strings are those of the command line. */
typedef struct run_options {
    engine_settings engine;
    request request;
    bool has_axes;
    bool keepdims;
    tensor_shape shape;   /* of rank 0 if none was given; one extent may be -1 */
    const char *tensor;   /* or NULL */
    tenred_type src_type; /* or 0 */
    const char *input;
    const char *outputs[TENRED_MAX_OUTPUTS];
    int output_count;
    const char *operands[MAX_OPERANDS];
    int operand_count;
} run_options;

/* `options` begins as zeros. */
bool run_options_parse(run_options *options, int argc, char **argv);
void run_print_help();

#endif
