/* Each OpenCL call and each allocation fails in turn. The call that meets it either gets round it,
 * or gives a status and a message, writes no handle, and works the next time. Nothing leaks. */
#include "support/spy.h"

#include "support/matrix.h"
#include "support/shelf.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Tries a call again if it fails; `handle` is what it would have written. */
#define ATTEMPT(handle, call)                                                                      \
    do {                                                                                           \
        if (failed(call)) {                                                                        \
            assert_true((handle) == nullptr);                                                      \
            assert_ok(call);                                                                       \
        }                                                                                          \
    } while (0)

static shelf binaries;
static matrix made;
static rig outer;
static int failure_count;
static char cache_dir[] = "/tmp/tenred-test-XXXXXX";

/* Puts a known text in the place of the latest message. */
static void mark_message() {
    tenred_memory_desc_init(nullptr, TENRED_F32, 0, nullptr, nullptr);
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

static void fail_each_call_of(void (*scenario)()) {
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
    spy_reset(nullptr);
    print_message("%lld calls failed in turn, and %d of them reached the caller\n",
                  (long long)turn - 1, failure_count);
    assert_true(failure_count > 0);
}

/* No call between these two fails. */
static int64_t pause_failures() {
    int64_t left = spy.calls_until_failure;
    spy.calls_until_failure = 0;
    return left;
}

static void resume_failures(int64_t left) {
    spy.calls_until_failure = left;
}

static tenred_engine *quiet_engine(tenred_engine_params params) {
    int64_t left = pause_failures();
    tenred_engine *engine = nullptr;
    assert_ok(tenred_engine_from_cl(&engine, tenred_engine_get_cl_context(outer.engine),
                                    tenred_engine_get_cl_device(outer.engine), &params));
    resume_failures(left);
    return engine;
}

static void open_engines() {
    tenred_device_info device;
    int count;
    tenred_engine *engine = nullptr;
    tenred_engine *guest = nullptr;
    ATTEMPT(nullptr, tenred_list_devices(&device, 1, &count));
    ATTEMPT(engine, tenred_engine_create(&engine, nullptr));
    ATTEMPT(guest, tenred_engine_from_cl(&guest, tenred_engine_get_cl_context(engine),
                                         tenred_engine_get_cl_device(engine), nullptr));
    tenred_engine_destroy(engine);
    tenred_engine_destroy(guest);
}

static void move_memory() {
    tenred_engine *engine = quiet_engine((tenred_engine_params){});
    tenred_stream *stream = nullptr;
    tenred_stream *guest_stream = nullptr;
    tenred_memory *wrapped = nullptr;
    tenred_memory *guest = nullptr;
    char bytes[8] = "";
    char read[8] = "";
    ATTEMPT(stream,
            tenred_stream_create(&stream, engine, &(tenred_stream_params){.out_of_order = true}));
    ATTEMPT(guest_stream,
            tenred_stream_from_cl(&guest_stream, engine, tenred_stream_get_cl_queue(stream)));
    ATTEMPT(wrapped, tenred_memory_wrap(&wrapped, engine, bytes, sizeof bytes, false));
    ATTEMPT(guest, tenred_memory_from_cl(&guest, engine, tenred_memory_get_cl_buffer(wrapped)));
    ATTEMPT(nullptr, tenred_memory_write(guest, stream, 0, "written", 8));
    ATTEMPT(nullptr, tenred_memory_read(wrapped, guest_stream, 0, read, 8));
    ATTEMPT(nullptr, tenred_memory_sync(wrapped, stream));
    ATTEMPT(nullptr, tenred_stream_wait(stream));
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
    tenred_primitive_desc *pd = nullptr;
    ATTEMPT(pd, tenred_primitive_desc_create(&pd, engine, desc));
    ATTEMPT(*primitive, tenred_primitive_create(primitive, pd));
    tenred_primitive_desc_destroy(pd);
}

static void compile_and_store() {
    spy.driver.builds_empty_kernels = true;
    tenred_binary_store store = shelf_store(&binaries);
    store.load = nullptr;
    tenred_engine *engine = quiet_engine((tenred_engine_params){.store = store});
    tenred_reduction_desc desc = matrix_desc(6, 10, 1);
    const tenred_post_op relu = {.kind = TENRED_POST_RELU};
    desc.outputs[0].post_ops = &relu;
    desc.outputs[0].post_op_count = 1;
    tenred_primitive *primitive = nullptr;
    create_primitive(engine, &desc, &primitive);
    tenred_primitive_destroy(primitive);
    tenred_engine_destroy(engine);
}

static rig quiet_rig() {
    int64_t left = pause_failures();
    rig on = {.engine = outer.engine};
    assert_ok(
        tenred_stream_create(&on.stream, on.engine, &(tenred_stream_params){.out_of_order = true}));
    resume_failures(left);
    return on;
}

static tenred_args quiet_upload(const rig *on) {
    int64_t left = pause_failures();
    tenred_args args = matrix_upload(on, &made);
    resume_failures(left);
    return args;
}

/* Ends a scenario. */
static void check_and_close(const rig *on, tenred_args *args) {
    pause_failures();
    assert_sums(on->stream, &made, args->dst[0]);
    args_destroy(args);
    tenred_stream_destroy(on->stream);
}

/* Several launches on a new out-of-order queue. The programs are in the engine already. */
static void execute() {
    rig on = quiet_rig();
    tenred_args first = quiet_upload(&on);
    tenred_args second = quiet_upload(&on);
    tenred_primitive *primitive = nullptr;
    cl_event done = nullptr;
    create_primitive(on.engine, &made.desc, &primitive);
    ATTEMPT(done, tenred_primitive_execute_cl(primitive, on.stream, &first, 0, nullptr, &done));
    ATTEMPT(nullptr, tenred_reduce_cl(on.stream, &made.desc, &second, 1, &done, nullptr));

    pause_failures();
    assert_sums(on.stream, &made, first.dst[0]);
    clReleaseEvent(done);
    tenred_primitive_destroy(primitive);
    args_destroy(&first);
    check_and_close(&on, &second);
}

/* The second call adds its wait for the first one's scratch to a list that is too long to copy. */
static void wait_for_many_events() {
    rig on = quiet_rig();
    tenred_args args = quiet_upload(&on);
    constexpr int EVENT_COUNT = 40;
    cl_event events[EVENT_COUNT] = {};
    ATTEMPT(events[0], tenred_reduce_cl(on.stream, &made.desc, &args, 0, nullptr, &events[0]));
    for (int i = 1; i < EVENT_COUNT; i++)
        events[i] = events[0];
    ATTEMPT(nullptr, tenred_reduce_cl(on.stream, &made.desc, &args, EVENT_COUNT, events, nullptr));
    clReleaseEvent(events[0]);
    check_and_close(&on, &args);
}

static void use_shared_virtual_memory() {
    rig on = quiet_rig();
    cl_context context = tenred_engine_get_cl_context(on.engine);
    void *src = clSVMAlloc(context, CL_MEM_READ_WRITE, made.src_size, 0);
    void *dst = clSVMAlloc(context, CL_MEM_READ_WRITE, made.dst_size, 0);
    tenred_memory *in = nullptr;
    tenred_memory *out = nullptr;
    float sums[3] = {};
    ATTEMPT(in, tenred_memory_from_svm(&in, on.engine, src, made.src_size));
    ATTEMPT(out, tenred_memory_from_svm(&out, on.engine, dst, made.dst_size));
    tenred_args args = {.src = {.memory = in}, .dst = {{.memory = out}}};
    ATTEMPT(nullptr, tenred_memory_write(in, on.stream, 0, made.values, made.src_size));
    ATTEMPT(nullptr, tenred_memory_write(out, on.stream, 0, sums, sizeof sums));
    ATTEMPT(nullptr, tenred_reduce(on.stream, &made.desc, &args));
    ATTEMPT(nullptr, tenred_memory_read(out, on.stream, 0, sums, sizeof sums));
    assert_memory_equal(sums, made.sums, made.dst_size);
    check_and_close(&on, &args);
    clSVMFree(context, src);
    clSVMFree(context, dst);
}

static void create_and_execute(const rig *on, const tenred_reduction_desc *desc,
                               const tenred_args *args) {
    tenred_primitive *primitive = nullptr;
    create_primitive(on->engine, desc, &primitive);
    ATTEMPT(nullptr, tenred_primitive_execute(primitive, on->stream, args));
    tenred_primitive_destroy(primitive);
}

static void use_own_scratch() {
    rig on = quiet_rig();
    tenred_args args = quiet_upload(&on);
    tenred_reduction_desc desc = made.desc;
    desc.scratchpad = TENRED_SCRATCHPAD_USER;
    tenred_primitive_desc *pd = nullptr;
    ATTEMPT(pd, tenred_primitive_desc_create(&pd, on.engine, &desc));
    size_t size = tenred_primitive_desc_get_scratchpad_size(pd);
    tenred_primitive_desc_destroy(pd);
    assert_true(size > 0);
    ATTEMPT(args.scratchpad.memory, tenred_memory_create(&args.scratchpad.memory, on.engine, size));
    create_and_execute(&on, &desc, &args);
    check_and_close(&on, &args);
}

static void use_own_reducer() {
    rig on = quiet_rig();
    tenred_args args = quiet_upload(&on);
    tenred_reduction_desc desc = made.desc;
    desc.outputs[0].alg = TENRED_CUSTOM;
    desc.reducer.source =
        "typedef float state;\n"
        "state identity(void) { return 0; }\n"
        "state lift(value x, long index, scalars args) { return x; }\n"
        "state combine(state a, state b, scalars args) { return a + b; }\n"
        "void finish(state s, long count, scalars args, result *out) { *out = from_real(s); }\n";
    create_and_execute(&on, &desc, &args);
    check_and_close(&on, &args);
}

/* Gives the number of files that it held. */
static size_t empty_cache_dir() {
    char pattern[sizeof cache_dir + sizeof "/*"];
    snprintf(pattern, sizeof pattern, "%s/*", cache_dir);
    glob_t files = {};
    size_t count = glob(pattern, 0, nullptr, &files) == 0 ? files.gl_pathc : 0;
    for (size_t i = 0; i < count; i++)
        assert_int_equal(remove(files.gl_pathv[i]), 0);
    globfree(&files);
    return count;
}

/* One engine stores a program, and the next loads it. */
static void keep_in_a_folder() {
    spy.driver.builds_empty_kernels = true;
    tenred_reduction_desc desc = matrix_desc(6, 10, 1);
    for (int i = 0; i < 2; i++) {
        tenred_engine *engine = quiet_engine((tenred_engine_params){.cache_dir = cache_dir});
        tenred_primitive *primitive = nullptr;
        create_primitive(engine, &desc, &primitive);
        tenred_primitive_destroy(primitive);
        tenred_engine_destroy(engine);
    }
    assert_int_equal(empty_cache_dir(), 1);
}

static void fill_the_cache_of_reductions() {
    rig on = {.engine = quiet_engine((tenred_engine_params){.max_programs = 1})};
    ATTEMPT(on.stream, tenred_stream_create(&on.stream, on.engine, nullptr));
    for (int columns = 1; columns <= 2; columns++) {
        tenred_reduction_desc no_results = matrix_desc(0, columns, 1);
        cl_event done = nullptr;
        ATTEMPT(done,
                tenred_reduce_cl(on.stream, &no_results, &(tenred_args){}, 0, nullptr, &done));
        clReleaseEvent(done);
    }
    pause_failures();
    rig_close(&on);
}

static void load_and_prepare() {
    spy.driver.builds_empty_kernels = true;
    tenred_engine *engine = quiet_engine((tenred_engine_params){.store = shelf_store(&binaries)});
    tenred_primitive *primitive = nullptr;
    ATTEMPT(nullptr, tenred_engine_prepare(engine, &made.desc));
    int64_t builds = spy.builds;
    create_primitive(engine, &made.desc, &primitive);
    assert_int_equal(spy.builds, builds);
    tenred_primitive_destroy(primitive);
    tenred_engine_destroy(engine);
}

#define SWEEP(scenario)                                                                            \
    static void scenario##_survives(void **) {                                                     \
        binaries.count = 0;                                                                        \
        fail_each_call_of(scenario);                                                               \
    }

SWEEP(open_engines)
SWEEP(move_memory)
SWEEP(compile_and_store)
SWEEP(execute)
SWEEP(load_and_prepare)
SWEEP(fill_the_cache_of_reductions)
SWEEP(wait_for_many_events)
SWEEP(use_own_scratch)
SWEEP(use_own_reducer)
SWEEP(keep_in_a_folder)

static void use_shared_virtual_memory_survives(void **) {
    cl_device_svm_capabilities svm = 0;
    clGetDeviceInfo(tenred_engine_get_cl_device(outer.engine), CL_DEVICE_SVM_CAPABILITIES,
                    sizeof svm, &svm, nullptr);
    if (svm == 0)
        skip();
    fail_each_call_of(use_shared_virtual_memory);
}

static int open_outer(void **) {
    outer = rig_open(&(tenred_engine_params){.max_fold = 16});
    made = matrix_make(3, 200, 1, 1);
    /* What the engine keeps from a first run would count as a leak. */
    assert_reduces(&outer, 3, 200, 1);
    use_own_scratch();
    use_own_reducer();
    return mkdtemp(cache_dir) ? 0 : -1;
}

static int close_outer(void **state) {
    spy_reset(state);
    matrix_free(&made);
    rig_close(&outer);
    empty_cache_dir();
    return remove(cache_dir);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(open_engines_survives),
        cmocka_unit_test(move_memory_survives),
        cmocka_unit_test(compile_and_store_survives),
        cmocka_unit_test(execute_survives),
        cmocka_unit_test(load_and_prepare_survives),
        cmocka_unit_test(fill_the_cache_of_reductions_survives),
        cmocka_unit_test(wait_for_many_events_survives),
        cmocka_unit_test(use_shared_virtual_memory_survives),
        cmocka_unit_test(use_own_scratch_survives),
        cmocka_unit_test(use_own_reducer_survives),
        cmocka_unit_test(keep_in_a_folder_survives),
    };
    return cmocka_run_group_tests(tests, open_outer, close_outer);
}
