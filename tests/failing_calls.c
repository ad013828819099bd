/* Each OpenCL call and each allocation fails in turn. The call that meets it either gets round it,
 * or gives a status and a message, writes no handle, and works the next time. Nothing leaks. */
#include "support/spy.h"

#include "support/matrix.h"
#include "support/shelf.h"

#include <string.h>

/* Tries a call again if it fails; `handle` is what it would have written. */
#define ATTEMPT(handle, call)                                                                      \
    do {                                                                                           \
        if (failed(call)) {                                                                        \
            assert_null(handle);                                                                   \
            assert_ok(call);                                                                       \
        }                                                                                          \
    } while (0)

static shelf binaries;
static matrix made;
static rig outer;
static int failure_count;

/* Puts a known text in the place of the latest message. */
static void mark_message(void) {
    tenred_memory_desc_init(NULL, TENRED_F32, 0, NULL, NULL);
}

static bool failed(tenred_status status) {
    if (status == TENRED_OK)
        return false;
    if (!spy.failed_call || status == TENRED_INVALID || strstr(tenred_last_error(), "`md`"))
        fail_msg("after %s failed: %s: %s", spy.failed_call ? spy.failed_call : "nothing",
                 tenred_status_name(status), tenred_last_error());
    mark_message();
    failure_count++;
    return true;
}

static void fail_each_call_of(void (*scenario)(void)) {
    failure_count = 0;
    int64_t turn = 0;
    do {
        spy = (spy_state){.calls_until_failure = ++turn};
        mark_message();
        scenario();
        if (spy.live_blocks != 0 || spy.live_objects != 0)
            fail_msg("call %lld, %s: %lld blocks and %lld objects are left", (long long)turn,
                     spy.failed_call ? spy.failed_call : "none", (long long)spy.live_blocks,
                     (long long)spy.live_objects);
    } while (spy.failed_call);
    spy_reset(NULL);
    print_message("%lld calls failed in turn, and %d of them reached the caller\n",
                  (long long)turn - 1, failure_count);
    assert_true(failure_count > 0);
}

/* No call between these two fails. */
static int64_t pause_failures(void) {
    int64_t left = spy.calls_until_failure;
    spy.calls_until_failure = 0;
    return left;
}

static void resume_failures(int64_t left) {
    spy.calls_until_failure = left;
}

static tenred_engine *quiet_engine(tenred_engine_params params) {
    int64_t left = pause_failures();
    tenred_engine *engine = NULL;
    assert_ok(tenred_engine_from_cl(&engine, tenred_engine_get_cl_context(outer.engine),
                                    tenred_engine_get_cl_device(outer.engine), &params));
    resume_failures(left);
    return engine;
}

static void open_engines(void) {
    tenred_device_info device;
    int count;
    tenred_engine *engine = NULL;
    tenred_engine *guest = NULL;
    ATTEMPT(NULL, tenred_list_devices(&device, 1, &count));
    ATTEMPT(engine, tenred_engine_create(&engine, NULL));
    ATTEMPT(guest, tenred_engine_from_cl(&guest, tenred_engine_get_cl_context(engine),
                                         tenred_engine_get_cl_device(engine), NULL));
    tenred_engine_destroy(engine);
    tenred_engine_destroy(guest);
}

static void move_memory(void) {
    tenred_engine *engine = quiet_engine((tenred_engine_params){0});
    tenred_stream *stream = NULL;
    tenred_stream *guest_stream = NULL;
    tenred_memory *wrapped = NULL;
    tenred_memory *guest = NULL;
    char bytes[8] = "";
    char read[8] = "";
    ATTEMPT(stream,
            tenred_stream_create(&stream, engine, &(tenred_stream_params){.out_of_order = true}));
    ATTEMPT(guest_stream,
            tenred_stream_from_cl(&guest_stream, engine, tenred_stream_get_cl_queue(stream)));
    ATTEMPT(wrapped, tenred_memory_wrap(&wrapped, engine, bytes, sizeof bytes, false));
    ATTEMPT(guest, tenred_memory_from_cl(&guest, engine, tenred_memory_get_cl_buffer(wrapped)));
    ATTEMPT(NULL, tenred_memory_write(guest, stream, 0, "written", 8));
    ATTEMPT(NULL, tenred_memory_read(wrapped, guest_stream, 0, read, 8));
    ATTEMPT(NULL, tenred_memory_sync(wrapped, stream));
    ATTEMPT(NULL, tenred_stream_wait(stream));
    assert_string_equal(read, "written");
    assert_string_equal(bytes, "written");
    tenred_engine_destroy(engine);
    tenred_stream_destroy(stream);
    tenred_stream_destroy(guest_stream);
    tenred_memory_destroy(wrapped);
    tenred_memory_destroy(guest);
}

static void create_primitive(tenred_engine *engine, const tenred_reduction_desc *desc,
                             tenred_primitive **primitive) {
    tenred_primitive_desc *pd = NULL;
    ATTEMPT(pd, tenred_primitive_desc_create(&pd, engine, desc));
    ATTEMPT(*primitive, tenred_primitive_create(primitive, pd));
    tenred_primitive_desc_destroy(pd);
}

static void compile_and_store(void) {
    spy.driver.builds_empty_kernels = true;
    tenred_binary_store store = shelf_store(&binaries);
    store.load = NULL;
    tenred_engine *engine = quiet_engine((tenred_engine_params){.store = store});
    tenred_reduction_desc desc = matrix_desc(6, 10, 1);
    const tenred_post_op relu = {.kind = TENRED_POST_RELU};
    desc.outputs[0].post_ops = &relu;
    desc.outputs[0].post_op_count = 1;
    tenred_primitive *primitive = NULL;
    create_primitive(engine, &desc, &primitive);
    tenred_primitive_destroy(primitive);
    tenred_engine_destroy(engine);
}

/* Several launches on a new out-of-order queue. The programs are in the engine already. */
static void execute(void) {
    int64_t left = pause_failures();
    rig on = {.engine = outer.engine};
    assert_ok(
        tenred_stream_create(&on.stream, on.engine, &(tenred_stream_params){.out_of_order = true}));
    tenred_args first = matrix_upload(&on, &made);
    tenred_args second = matrix_upload(&on, &made);
    resume_failures(left);

    tenred_primitive *primitive = NULL;
    cl_event done = NULL;
    create_primitive(on.engine, &made.desc, &primitive);
    ATTEMPT(done, tenred_primitive_execute_cl(primitive, on.stream, &first, 0, NULL, &done));
    ATTEMPT(NULL, tenred_reduce_cl(on.stream, &made.desc, &second, 1, &done, NULL));

    pause_failures();
    assert_sums(on.stream, &made, first.dst[0]);
    assert_sums(on.stream, &made, second.dst[0]);
    clReleaseEvent(done);
    tenred_primitive_destroy(primitive);
    args_destroy(&first);
    args_destroy(&second);
    tenred_stream_destroy(on.stream);
}

static void fill_the_cache_of_reductions(void) {
    rig on = {.engine = quiet_engine((tenred_engine_params){.max_programs = 1})};
    ATTEMPT(on.stream, tenred_stream_create(&on.stream, on.engine, NULL));
    for (int columns = 1; columns <= 2; columns++) {
        tenred_reduction_desc no_results = matrix_desc(0, columns, 1);
        cl_event done = NULL;
        ATTEMPT(done, tenred_reduce_cl(on.stream, &no_results, &(tenred_args){0}, 0, NULL, &done));
        clReleaseEvent(done);
    }
    pause_failures();
    rig_close(&on);
}

static void load_and_prepare(void) {
    spy.driver.builds_empty_kernels = true;
    tenred_engine *engine = quiet_engine((tenred_engine_params){.store = shelf_store(&binaries)});
    tenred_primitive *primitive = NULL;
    ATTEMPT(NULL, tenred_engine_prepare(engine, &made.desc));
    int64_t builds = spy.builds;
    create_primitive(engine, &made.desc, &primitive);
    assert_int_equal(spy.builds, builds);
    tenred_primitive_destroy(primitive);
    tenred_engine_destroy(engine);
}

#define SWEEP(scenario)                                                                            \
    static void scenario##_survives(void **state) {                                                \
        (void)state;                                                                               \
        binaries.count = 0;                                                                        \
        fail_each_call_of(scenario);                                                               \
    }

SWEEP(open_engines)
SWEEP(move_memory)
SWEEP(compile_and_store)
SWEEP(execute)
SWEEP(load_and_prepare)
SWEEP(fill_the_cache_of_reductions)

static int open_outer(void **state) {
    (void)state;
    outer = rig_open(&(tenred_engine_params){.max_fold = 16});
    made = matrix_make(3, 200, 1, 1);
    assert_reduces(&outer, 3, 200, 1);
    return 0;
}

static int close_outer(void **state) {
    spy_reset(state);
    matrix_free(&made);
    rig_close(&outer);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(open_engines_survives),
        cmocka_unit_test(move_memory_survives),
        cmocka_unit_test(compile_and_store_survives),
        cmocka_unit_test(execute_survives),
        cmocka_unit_test(load_and_prepare_survives),
        cmocka_unit_test(fill_the_cache_of_reductions_survives),
    };
    return cmocka_run_group_tests(tests, open_outer, close_outer);
}
