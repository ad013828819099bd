/* What calls refuse, and the near misses that they must accept. */
#include "support/matrix.h"

#include <string.h>

constexpr int ROWS = 6;
constexpr int COLUMNS = 10;
constexpr size_t SRC_SIZE = sizeof(float) * ROWS * COLUMNS;
constexpr size_t DST_SIZE = sizeof(float) * ROWS;

static void engine_params_are_checked(void **) {
    static const struct {
        tenred_engine_params params;
        tenred_status status;
        const char *message;
    } cases[] = {
        {{.kind = 3}, TENRED_INVALID, "kind 3"},
        {{.index = -1}, TENRED_INVALID, "index is -1"},
        {{.index = 999}, TENRED_NO_DEVICE, "index 999"},
        {{.profile = 99}, TENRED_INVALID, "profile 99"},
        {{.backend = 99}, TENRED_INVALID, "backend 99"},
        {{.max_fold = 1}, TENRED_INVALID, "max_fold is 1"},
        {{.max_programs = -2}, TENRED_INVALID, "max_programs is -2"},
        {{.cache_dir = ""}, TENRED_INVALID, "cache_dir has 0 bytes"},
        {{.reserved = {[7] = 1}}, TENRED_INVALID, "reserved[7]"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        tenred_engine *engine = nullptr;
        assert_fails(tenred_engine_create(&engine, &cases[i].params), cases[i].status,
                     cases[i].message);
        assert_null(engine);
    }
}

static void null_is_refused_or_ignored(void **state) {
    const rig *on = *state;
    tenred_reduction_desc desc = matrix_desc(ROWS, COLUMNS, 1);
    tenred_primitive_desc *pd;
    tenred_primitive *primitive;
    tenred_stream *stream;
    tenred_memory *memory;
    assert_invalid(tenred_engine_create(nullptr, nullptr), "`engine`");
    assert_invalid(tenred_list_devices(nullptr, 0, nullptr), "`count`");
    assert_invalid(tenred_stream_create(&stream, nullptr, nullptr), "`engine`");
    assert_invalid(tenred_stream_wait(nullptr), "`stream`");
    assert_invalid(tenred_memory_wrap(&memory, on->engine, nullptr, 4, false), "`data`");
    assert_invalid(tenred_memory_sync(nullptr, on->stream), "`memory`");
    assert_invalid(tenred_primitive_desc_create(&pd, on->engine, nullptr), "`desc`");
    assert_invalid(tenred_primitive_create(&primitive, nullptr), "`pd`");
    assert_invalid(tenred_primitive_execute(nullptr, on->stream, &(tenred_args){}), "`primitive`");
    assert_invalid(tenred_reduce(on->stream, &desc, nullptr), "`args`");
    assert_invalid(tenred_engine_prepare(on->engine, nullptr), "`desc`");
    tenred_primitive_destroy(nullptr);
    tenred_primitive_desc_destroy(nullptr);
    tenred_memory_destroy(nullptr);
    tenred_stream_destroy(nullptr);
    tenred_engine_destroy(nullptr);
}

static void a_planning_engine_runs_nothing(void **) {
    tenred_engine *engine;
    tenred_primitive_desc *pd;
    tenred_primitive *primitive;
    tenred_stream *stream;
    tenred_reduction_desc desc = matrix_desc(ROWS, COLUMNS, 1);
    assert_ok(tenred_engine_create(
        &engine, &(tenred_engine_params){.plan_only = true, .profile = TENRED_PROFILE_NVIDIA}));
    assert_int_equal(tenred_engine_get_device(engine)->backend, TENRED_BACKEND_NVIDIA);
    assert_ok(tenred_primitive_desc_create(&pd, engine, &desc));
    assert_fails(tenred_primitive_create(&primitive, pd), TENRED_NO_DEVICE, "plan_only");
    assert_fails(tenred_stream_create(&stream, engine, nullptr), TENRED_NO_DEVICE, "plan_only");
    tenred_primitive_desc_destroy(pd);
    tenred_engine_destroy(engine);
}

static void transfers_stay_inside_their_memory(void **state) {
    const rig *on = *state;
    char bytes[8] = {};
    tenred_memory *memory = upload(on, nullptr, 8);
    assert_invalid(tenred_memory_write(memory, on->stream, 1, bytes, 8), "8 bytes at offset 1");
    assert_invalid(tenred_memory_read(memory, on->stream, SIZE_MAX, bytes, 2), "do not lie in");
    assert_ok(tenred_memory_read(memory, on->stream, 8, nullptr, 0));
    tenred_memory_destroy(memory);
    assert_ok(tenred_memory_wrap(&memory, on->engine, bytes, 8, true));
    assert_invalid(tenred_memory_write(memory, on->stream, 0, "1234567", 8), "read-only");
    tenred_memory_destroy(memory);
    assert_fails(tenred_memory_create(&memory, on->engine, SIZE_MAX), TENRED_UNSUPPORTED,
                 "one buffer");
}

static void wrong_arguments_leave_the_destination_alone(void **state) {
    const rig *on = *state;
    rig other = rig_open(nullptr);
    float host[ROWS * COLUMNS + 1] = {};
    tenred_memory *src = upload(on, host, SRC_SIZE);
    tenred_memory *dst = upload(on, "left exactly as it was.", DST_SIZE);
    tenred_memory *foreign = upload(&other, host, SRC_SIZE);
    tenred_memory *constant;
    tenred_memory *odd;
    assert_ok(tenred_memory_wrap(&constant, on->engine, host, DST_SIZE, true));
    assert_ok(tenred_memory_wrap(&odd, on->engine, (char *)host + 1, SRC_SIZE, true));
    const struct {
        tenred_args args;
        const char *message;
    } cases[] = {
        {{.dst = {{dst, 0}}}, "args.src: the memory is NULL"},
        {{.src = {src, 0}}, "args.dst[0]: the memory is NULL"},
        {{.src = {foreign, 0}, .dst = {{dst, 0}}}, "args.src: the memory is of another context"},
        {{.src = {src, 4}, .dst = {{dst, 0}}}, "args.src: 240 bytes are needed from offset 4"},
        {{.src = {src, SIZE_MAX - 3}, .dst = {{dst, 0}}}, "args.src: 240 bytes are needed"},
        {{.src = {src, 0}, .dst = {{dst, 4}}}, "args.dst[0]: 24 bytes are needed"},
        {{.src = {src, 2}, .dst = {{dst, 0}}}, "offset 2 is not a multiple"},
        {{.src = {odd, 0}, .dst = {{dst, 0}}}, "args.src: the memory's address"},
        {{.src = {src, 0}, .dst = {{constant, 0}}}, "read-only"},
        {{.src = {src, 0}, .dst = {{src, SRC_SIZE - DST_SIZE}}},
         "args.dst[0]: it overlaps args.src"},
        {{.src = {src, 0}, .dst = {{dst, 0}}, .operand_count = 1}, "operand_count is 1"},
        {{.src = {src, 0}, .dst = {{dst, 0}}, .reserved = {1}}, "reserved[0]"},
    };
    tenred_reduction_desc desc = matrix_desc(ROWS, COLUMNS, 1);
    tenred_primitive *primitive = make_primitive(on->engine, &desc);
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_invalid(tenred_primitive_execute(primitive, on->stream, &cases[i].args),
                       cases[i].message);
    tenred_args args = {.src = {src, 0}, .dst = {{dst, 0}}};
    assert_invalid(tenred_primitive_execute(primitive, other.stream, &args),
                   "the stream is of another");
    desc.src.layout = TENRED_LAYOUT_STRIDED;
    desc.src.strides[0] = -COLUMNS;
    desc.src.strides[1] = 1;
    assert_invalid(tenred_reduce(on->stream, &desc, &args), "reach 200 bytes before");

    char kept[DST_SIZE];
    assert_ok(tenred_memory_read(dst, on->stream, 0, kept, DST_SIZE));
    assert_string_equal(kept, "left exactly as it was.");
    tenred_primitive_destroy(primitive);
    tenred_memory_destroy(foreign);
    tenred_memory_destroy(constant);
    tenred_memory_destroy(odd);
    args_destroy(&args);
    rig_close(&other);
}

static void empty_tensors_need_no_memory(void **state) {
    const rig *on = *state;
    tenred_reduction_desc no_results = matrix_desc(0, COLUMNS, 1);
    assert_ok(tenred_reduce(on->stream, &no_results, &(tenred_args){}));

    float sums[ROWS] = {1, 1, 1, 1, 1, 1};
    tenred_reduction_desc sums_of_nothing = matrix_desc(ROWS, 0, 1);
    tenred_args args = {.dst = {{.memory = upload(on, sums, DST_SIZE)}}};
    assert_ok(tenred_reduce(on->stream, &sums_of_nothing, &args));
    assert_ok(tenred_memory_read(args.dst[0].memory, on->stream, 0, sums, DST_SIZE));
    for (int i = 0; i < ROWS; i++)
        assert_true(sums[i] == 0);
    args_destroy(&args);
}

static void wrapped_ranges_of_one_array_are_compared(void **state) {
    const rig *on = *state;
    matrix made = matrix_make(ROWS, COLUMNS, 1, 1);
    float host[ROWS * COLUMNS + ROWS];
    memcpy(host, made.values, SRC_SIZE);
    tenred_args args = {};
    assert_ok(tenred_memory_wrap(&args.src.memory, on->engine, host, SRC_SIZE, true));
    assert_ok(tenred_memory_wrap(&args.dst[0].memory, on->engine, &host[ROWS * COLUMNS - 1],
                                 DST_SIZE, false));
    assert_invalid(tenred_reduce(on->stream, &made.desc, &args), "overlaps args.src");

    tenred_memory_destroy(args.dst[0].memory);
    assert_ok(tenred_memory_wrap(&args.dst[0].memory, on->engine, &host[ROWS * COLUMNS], DST_SIZE,
                                 false));
    assert_ok(tenred_reduce(on->stream, &made.desc, &args));
    assert_ok(tenred_memory_sync(args.dst[0].memory, on->stream));
    assert_memory_equal(&host[ROWS * COLUMNS], made.sums, DST_SIZE);
    args_destroy(&args);
    matrix_free(&made);
}

/* Each row of one buffer holds its values, and then their sum twice. */
static void views_may_interleave(void **state) {
    const rig *on = *state;
    matrix made = matrix_make(ROWS, COLUMNS, 1, 2);
    float table[ROWS][COLUMNS + 2] = {};
    for (int row = 0; row < ROWS; row++)
        memcpy(table[row], &made.values[row * COLUMNS], COLUMNS * sizeof(float));
    tenred_reduction_desc desc = made.desc;
    desc.src.layout = desc.outputs[0].dst.layout = TENRED_LAYOUT_STRIDED;
    desc.src.strides[0] = desc.outputs[0].dst.strides[0] = COLUMNS + 2;
    desc.src.strides[1] = 1;
    desc.outputs[1] = desc.outputs[0];

    tenred_memory *memory = upload(on, table, sizeof table);
    size_t first = COLUMNS * sizeof(float);
    tenred_args args = {.src = {memory, 0}, .dst = {{memory, first}, {memory, first}}};
    assert_invalid(tenred_reduce(on->stream, &desc, &args), "args.dst[1]: it overlaps args.dst[0]");
    args.dst[1].offset = first - sizeof(float);
    assert_invalid(tenred_reduce(on->stream, &desc, &args), "args.dst[1]: it overlaps args.src");
    args.dst[1].offset = first + sizeof(float);
    assert_ok(tenred_reduce(on->stream, &desc, &args));
    assert_ok(tenred_memory_read(memory, on->stream, 0, table, sizeof table));
    for (int row = 0; row < ROWS; row++)
        assert_true(table[row][COLUMNS] == made.sums[row] &&
                    table[row][COLUMNS + 1] == made.sums[row]);
    tenred_memory_destroy(memory);
    matrix_free(&made);
}

static void an_operand_may_be_its_own_destination(void **state) {
    const rig *on = *state;
    matrix made = matrix_make(ROWS, COLUMNS, 1, 3);
    tenred_post_op add = {.kind = TENRED_POST_ADD, .operand = made.desc.outputs[0].dst};
    made.desc.outputs[0].post_ops = &add;
    made.desc.outputs[0].post_op_count = 1;
    const float addends[ROWS + 1] = {100, 200, 300, 400, 500, 600};
    tenred_args args = {.src = {.memory = upload(on, made.values, SRC_SIZE)},
                        .dst = {{.memory = upload(on, addends, sizeof addends)}}};
    assert_invalid(tenred_reduce(on->stream, &made.desc, &args), "the post-ops read 1");

    tenred_arg operand = {args.dst[0].memory, sizeof(float)};
    args.operands = &operand;
    args.operand_count = 1;
    assert_invalid(tenred_reduce(on->stream, &made.desc, &args), "overlaps args.operands[0]");
    operand.offset = 0;
    add.operand.dims[0] = 1;
    assert_invalid(tenred_reduce(on->stream, &made.desc, &args), "overlaps args.operands[0]");
    add.operand.dims[0] = ROWS;
    assert_ok(tenred_reduce(on->stream, &made.desc, &args));
    for (int row = 0; row < ROWS; row++)
        made.sums[row] += addends[row];
    assert_sums(on->stream, &made, args.dst[0]);
    args_destroy(&args);
    matrix_free(&made);
}

static void a_callers_scratchpad_is_checked_and_may_hold_anything(void **) {
    rig on = rig_open(&(tenred_engine_params){.max_fold = 16});
    matrix made = matrix_make(3, 1000, 1, 4);
    made.desc.scratchpad = TENRED_SCRATCHPAD_USER;
    tenred_primitive_desc *pd;
    assert_ok(tenred_primitive_desc_create(&pd, on.engine, &made.desc));
    size_t size = tenred_primitive_desc_get_scratchpad_size(pd);
    tenred_primitive_desc_destroy(pd);
    assert_true(size > 0);

    tenred_args args = matrix_upload(&on, &made);
    assert_invalid(tenred_reduce(on.stream, &made.desc, &args),
                   "args.scratchpad: the memory is NULL");
    unsigned char *junk = memset(test_malloc(size + 2), 0xFF, size + 2);
    args.scratchpad = (tenred_arg){upload(&on, junk, size + 2), 3};
    assert_invalid(tenred_reduce(on.stream, &made.desc, &args), "bytes are needed from offset 3");
    args.scratchpad.offset = 1;
    tenred_args clash = args;
    clash.dst[0] = (tenred_arg){args.scratchpad.memory, 0};
    assert_invalid(tenred_reduce(on.stream, &made.desc, &clash),
                   "args.scratchpad: it overlaps args.dst[0]");

    assert_ok(tenred_reduce(on.stream, &made.desc, &args));
    assert_sums(on.stream, &made, args.dst[0]);
    assert_ok(tenred_memory_read(args.scratchpad.memory, on.stream, 0, junk, size + 2));
    assert_true(junk[0] == 0xFF && junk[size + 1] == 0xFF);
    test_free(junk);
    args_destroy(&args);
    matrix_free(&made);
    rig_close(&on);
}

/* Primitives share a kernel, and a new buffer may get the handle of one that is gone. */
static void no_argument_is_left_over_from_another_execution(void **state) {
    const rig *on = *state;
    for (int round = 0; round < 8; round++) {
        matrix made = matrix_make(3 + round / 4, 20, 1, (uint64_t)round);
        tenred_primitive *primitive = make_primitive(on->engine, &made.desc);
        for (int use = 0; use < 2; use++) {
            tenred_args args = matrix_upload(on, &made);
            assert_ok(tenred_primitive_execute(primitive, on->stream, &args));
            assert_sums(on->stream, &made, args.dst[0]);
            args_destroy(&args);
        }
        tenred_primitive_destroy(primitive);
        matrix_free(&made);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(engine_params_are_checked),
        cmocka_unit_test(null_is_refused_or_ignored),
        cmocka_unit_test(a_planning_engine_runs_nothing),
        cmocka_unit_test(transfers_stay_inside_their_memory),
        cmocka_unit_test(wrong_arguments_leave_the_destination_alone),
        cmocka_unit_test(empty_tensors_need_no_memory),
        cmocka_unit_test(wrapped_ranges_of_one_array_are_compared),
        cmocka_unit_test(views_may_interleave),
        cmocka_unit_test(an_operand_may_be_its_own_destination),
        cmocka_unit_test(no_argument_is_left_over_from_another_execution),
        cmocka_unit_test(a_callers_scratchpad_is_checked_and_may_hold_anything),
    };
    return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
