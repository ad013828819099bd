/* The line for `tenred bench`, as tenred_primitive_desc_print() and TENRED_VERBOSE give it. */
#include "support/matrix.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void assert_line(const tenred_reduction_desc *desc, const char *expected) {
    tenred_engine *engine;
    tenred_primitive_desc *pd;
    char line[1024];
    assert_ok(tenred_engine_create(&engine, &(tenred_engine_params){.plan_only = true}));
    assert_ok(tenred_primitive_desc_create(&pd, engine, desc));
    tenred_primitive_desc_print(pd, TENRED_TEXT_PROBLEM, 0, line, sizeof line);
    assert_string_equal(line, expected);
    assert_int_equal(tenred_primitive_desc_print(pd, TENRED_TEXT_PROBLEM, 0, line, 6),
                     strlen(expected));
    assert_string_equal(line, "--alg");
    assert_int_equal(tenred_primitive_desc_print(pd, TENRED_TEXT_SOURCE, 99, nullptr, 0), 0);
    assert_contains(tenred_last_error(), "no launch 99");
    tenred_primitive_desc_destroy(pd);
    tenred_engine_destroy(engine);
}

static void dropped_axes_come_back_as_ones(void **) {
    tenred_reduction_desc desc = {
        .axes = {3, 0},
        .axis_count = 2,
        .ties = TENRED_TIES_LAST,
        .outputs = {{.alg = TENRED_ARGMAX}, {.alg = TENRED_VAR, .correction = 1}}};
    assert_ok(
        tenred_memory_desc_init(&desc.src, TENRED_BF16, 4, (int64_t[]){2, 17, 3, 5}, "nChw16c"));
    assert_ok(
        tenred_memory_desc_init(&desc.outputs[0].dst, TENRED_S64, 2, (int64_t[]){17, 3}, "Ab8a"));
    assert_ok(tenred_memory_desc_init_strided(&desc.outputs[1].dst, TENRED_F32, 2,
                                              (int64_t[]){17, 3}, (int64_t[]){1, 20}));
    assert_line(&desc,
                "--alg=argmax+var --sdt=bf16 --ddt=s64+f32 --stag=aBcd16b --dtag=aBcd8b/acbd "
                "--strides=:/0x1x20x0 --axes=3,0 --correction=0+1 --ties=last 2x17x3x5:1x17x3x1");
}

static void post_ops_name_their_masks(void **) {
    tenred_reduction_desc desc = matrix_desc(6, 10, 0);
    const tenred_memory_desc one = {.type = TENRED_F16, .rank = 1, .dims = {1}};
    const tenred_memory_desc each = {.type = TENRED_S8, .rank = 1, .dims = {10}};
    const tenred_post_op chain[] = {
        {.kind = TENRED_POST_SUM, .alpha = 1e20},
        {.kind = TENRED_POST_RELU},
        {.kind = TENRED_POST_ADD, .operand = each},
        {.kind = TENRED_POST_SELECT, .operand = one, .condition = each}};
    desc.outputs[1] = desc.outputs[0];
    desc.outputs[0].post_ops = chain;
    desc.outputs[0].post_op_count = COUNT_OF(chain);
    assert_line(&desc, "--alg=sum+sum --sdt=f32 --ddt=f32+f32 --stag=ab --dtag=ab/ab "
                       "--attr-post-ops=sum:1e20+relu+add:s8:2:ab+select:f16.0.ab:2.ab/ 6x10:1x10");
}

static void rank_zero_is_a_scalar(void **) {
    const tenred_reduction_desc desc = {
        .src = {.type = TENRED_U8}, .outputs = {{.alg = TENRED_COPY, .dst = {.type = TENRED_F32}}}};
    assert_line(&desc, "--alg=copy --sdt=u8 --ddt=f32 --stag=abx --dtag=abx scalar:scalar");
}

/* Everything that the library writes on stderr during one reduction. */
static void capture(const char *verbose, char *text, size_t capacity) {
    setenv("TENRED_VERBOSE", verbose, 1);
    rig on = rig_open(&(tenred_engine_params){.backend = TENRED_BACKEND_LOCAL});
    tenred_reduction_desc desc = matrix_desc(6, 10, 1);
    tenred_memory *memory = upload(&on, nullptr, 1024);
    FILE *file = open_temporary_file();
    int saved = dup(STDERR_FILENO);
    if (saved < 0)
        abort();
    dup2(fileno(file), STDERR_FILENO);
    tenred_status status =
        tenred_reduce(on.stream, &desc, &(tenred_args){.src = {memory, 4}, .dst = {{memory, 800}}});
    dup2(saved, STDERR_FILENO);
    close(saved);
    assert_ok(status);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    text[fread(text, 1, capacity - 1, file)] = '\0';
    fclose(file);
    tenred_memory_destroy(memory);
    rig_close(&on);
}

static void verbose_prints_creations_and_executions(void **) {
    char text[1024];
    capture("0", text, sizeof text);
    assert_string_equal(text, "");
    capture("1", text, sizeof text);
    assert_contains(text, "tenred bench --backend=local --alg=sum --sdt=f32 --ddt=f32 --stag=ab "
                          "--dtag=ab 6x10:6x1 # create");
    assert_contains(text, " --offsets=1:200 6x10:6x1 # execute");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dropped_axes_come_back_as_ones),
        cmocka_unit_test(post_ops_name_their_masks),
        cmocka_unit_test(rank_zero_is_a_scalar),
        cmocka_unit_test(verbose_prints_creations_and_executions),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
