/* tenred_reduce() on shapes that change with each call. TENRED_TEST_SHAPES sets their number. */
#include "support/spy.h"

#include "support/matrix.h"

#include <stdlib.h>

constexpr int SIZE_BITS = 18;
constexpr int MAX_ELEMENTS = 1 << SIZE_BITS;
constexpr int MAX_SHIFT = 8;

typedef struct workspace {
    rig on;
    matrix data;
    tenred_args args;
    uint64_t seed;
} workspace;

static workspace open_workspace(const tenred_engine_params *params) {
    workspace space = {
        .on = rig_open(params), .data = matrix_make(MAX_ELEMENTS + MAX_SHIFT, 1, 1, 1), .seed = 1};
    space.args = matrix_upload(&space.on, &space.data);
    return space;
}

static void close_workspace(workspace *space) {
    args_destroy(&space->args);
    matrix_free(&space->data);
    rig_close(&space->on);
    assert_int_equal(spy.live_blocks, 0);
    assert_int_equal(spy.live_objects, 0);
}

static void reduce_random_shape(workspace *space) {
    tenred_reduction_desc desc = random_sum(&space->seed, SIZE_BITS);
    const int64_t count = (int64_t)(tenred_memory_desc_size(&desc.src) / sizeof(float));
    const tenred_memory_desc *dst = &desc.outputs[0].dst;
    int64_t shift = random_below(&space->seed, MAX_SHIFT);
    space->args.src.offset = (size_t)shift * sizeof(float);
    space->args.dst[0].offset = (size_t)random_below(&space->seed, MAX_SHIFT) * sizeof(float);
    assert_ok(tenred_reduce(space->on.stream, &desc, &space->args));

    matrix expected = {.dst_size = tenred_memory_desc_size(dst)};
    expected.sums = calloc(expected.dst_size, 1);
    int64_t at[TENRED_MAX_DIMS] = {};
    for (int64_t i = 0; i < count; i++) {
        int64_t result = 0;
        for (int dim = 0; dim < dst->rank; dim++)
            result = dst->dims[dim] > 1 ? result * dst->dims[dim] + at[dim] : result;
        expected.sums[result] += space->data.values[shift + i];
        for (int dim = dst->rank - 1; dim >= 0 && ++at[dim] == desc.src.dims[dim]; dim--)
            at[dim] = 0;
    }
    assert_sums(space->on.stream, &expected, space->args.dst[0]);
    matrix_free(&expected);
}

static void many_shapes_need_few_programs_and_bounded_memory(void **) {
    int64_t count = count_from_environment("TENRED_TEST_SHAPES", 10000);
    workspace space = open_workspace(nullptr);
    for (int64_t i = 0; i < count; i++) {
        reduce_random_shape(&space);
        /* 256 kept reductions of a few blocks and one buffer each, and the programs. */
        assert_in_range(spy.live_blocks, 0, 256 * 5 + 200 + 20);
        assert_in_range(spy.live_objects, 0, 256 + 2 * 200 + 20);
    }
    print_message("%lld shapes built %lld programs\n", (long long)count, (long long)spy.builds);
    assert_in_range(spy.builds, 1, 200);
    close_workspace(&space);
}

static bool is_general(tenred_engine *engine, const tenred_reduction_desc *desc) {
    tenred_primitive_desc *pd;
    assert_ok(tenred_primitive_desc_create(&pd, engine, desc));
    bool general = tenred_primitive_desc_get_plan(pd).general;
    tenred_primitive_desc_destroy(pd);
    return general;
}

/* With room for one program only, which must not cost the prepared ones their place. */
static void nothing_compiles_once_prepared(void **) {
    workspace space = open_workspace(&(tenred_engine_params){.max_programs = 1});
    const tenred_reduction_desc kind = {
        .src = {.type = TENRED_F32}, .outputs = {{.alg = TENRED_SUM, .dst = {.type = TENRED_F32}}}};
    tenred_reduction_desc other = matrix_desc(6, 10, 1);
    assert_false(is_general(space.on.engine, &other));
    assert_ok(tenred_engine_prepare(space.on.engine, &kind));
    assert_in_range(spy.builds, 1, 8);
    assert_true(is_general(space.on.engine, &other));
    other.outputs[0].alg = TENRED_MAX;
    assert_false(is_general(space.on.engine, &other));
    assert_ok(tenred_reduce(space.on.stream, &other, &space.args));

    int64_t builds = spy.builds;
    assert_ok(tenred_engine_prepare(space.on.engine, &kind));
    for (int i = 0; i < 500; i++)
        reduce_random_shape(&space);
    assert_int_equal(spy.builds, builds);

    spy.driver.builds_empty_kernels = true;
    assert_ok(tenred_engine_prepare(space.on.engine, &other));
    assert_true(is_general(space.on.engine, &other));
    close_workspace(&space);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(many_shapes_need_few_programs_and_bounded_memory, spy_reset),
        cmocka_unit_test_setup(nothing_compiles_once_prepared, spy_reset),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
