/* The real device plays drivers that we do not have. */
#include "support/spy.h"

#include "support/matrix.h"
#include "support/shelf.h"

#include <CL/cl_ext.h>
#include <string.h>

#define GPU ANSWER(CL_DEVICE_TYPE, cl_device_type, CL_DEVICE_TYPE_GPU)
#define VENDOR(name) ANSWER_TEXT(CL_DEVICE_VENDOR, name), ANSWER_TEXT(CL_PLATFORM_NAME, name)
#define EXTENSIONS(names) ANSWER_TEXT(CL_DEVICE_EXTENSIONS, names)
#define NVIDIA(major)                                                                              \
    GPU, VENDOR("NVIDIA Corporation"), EXTENSIONS("cl_nv_device_attribute_query"),                 \
        ANSWER(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, cl_uint, major),                             \
        ANSWER(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, cl_uint, 0)

static const tenred_engine_params generic = {.profile = TENRED_PROFILE_GENERIC};
static shelf binaries;

static void assert_reduces_long_rows(const tenred_engine_params *params) {
    rig on = rig_open(params);
    assert_reduces(&on, 300, 4099, 1);
    rig_close(&on);
    assert_int_equal(spy.live_objects, 0);
    assert_int_equal(spy.live_blocks, 0);
}

static void vendors_get_their_profile_and_back_end(void **) {
    const struct {
        spy_driver driver;
        tenred_profile profile;
        tenred_backend backend;
    } cases[] = {
        {{.answers = {NVIDIA(9)}}, TENRED_PROFILE_NVIDIA, TENRED_BACKEND_NVIDIA},
        {{.answers = {NVIDIA(6)}}, TENRED_PROFILE_NVIDIA, TENRED_BACKEND_LOCAL},
        {{.answers = {GPU, VENDOR("Intel(R) Corporation"),
                      EXTENSIONS("cl_intel_subgroups cl_intel_required_subgroup_size"),
                      ANSWER(CL_DEVICE_SUB_GROUP_SIZES_INTEL, size_t, 16, 32)}},
         TENRED_PROFILE_INTEL,
         TENRED_BACKEND_INTEL},
        {{.answers = {GPU, VENDOR("Intel"),
                      EXTENSIONS("cl_intel_subgroups_short cl_intel_required_subgroup_size")}},
         TENRED_PROFILE_INTEL,
         TENRED_BACKEND_LOCAL},
        {{.answers = {GPU, VENDOR("Advanced Micro Devices, Inc."),
                      ANSWER_TEXT(CL_DEVICE_VERSION, "OpenCL 2.0 "),
                      EXTENSIONS("cl_khr_subgroups cl_khr_subgroup_shuffle")}},
         TENRED_PROFILE_AMD,
         TENRED_BACKEND_KHRONOS},
        {{.answers = {GPU, VENDOR("AMD"),
                      EXTENSIONS("cl_khr_subgroups cl_khr_subgroup_shuffle_relative")}},
         TENRED_PROFILE_AMD,
         TENRED_BACKEND_LOCAL},
        {{.answers = {GPU, VENDOR("ARM"), EXTENSIONS("")}},
         TENRED_PROFILE_MOBILE,
         TENRED_BACKEND_LOCAL},
        {{.answers = {GPU, VENDOR("QUALCOMM"), EXTENSIONS("")}},
         TENRED_PROFILE_MOBILE,
         TENRED_BACKEND_LOCAL},
        {{.answers = {GPU, VENDOR("Apple"), EXTENSIONS("")}},
         TENRED_PROFILE_GENERIC,
         TENRED_BACKEND_LOCAL},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        spy.driver = cases[i].driver;
        tenred_engine *engine;
        assert_ok(tenred_engine_create(&engine, nullptr));
        assert_int_equal(tenred_engine_get_device(engine)->profile, cases[i].profile);
        assert_int_equal(tenred_engine_get_device(engine)->backend, cases[i].backend);
        tenred_engine_destroy(engine);
    }
}

static void a_back_end_that_is_lacking_is_unsupported(void **) {
    spy.driver = (spy_driver){.answers = {EXTENSIONS("")}};
    for (tenred_backend backend = TENRED_BACKEND_KHRONOS; tenred_backend_name(backend); backend++) {
        tenred_engine *engine;
        assert_fails(tenred_engine_create(&engine, &(tenred_engine_params){.backend = backend}),
                     TENRED_UNSUPPORTED, tenred_backend_name(backend));
    }
}

static void no_platform_is_no_device(void **) {
    spy.driver.has_no_platform = true;
    int count = -1;
    tenred_engine *engine;
    assert_ok(tenred_list_devices(nullptr, 0, &count));
    assert_int_equal(count, 0);
    assert_fails(tenred_engine_create(&engine, nullptr), TENRED_NO_DEVICE, "install");
    assert_ok(tenred_engine_create(&engine, &(tenred_engine_params){.plan_only = true}));
    tenred_engine_destroy(engine);
}

static void a_broken_platform_hides_no_other(void **) {
    spy.driver.has_broken_first_platform = true;
    rig on = rig_open(nullptr);
    rig_close(&on);
}

static void a_device_without_a_compiler_is_unsupported(void **) {
    spy.driver = (spy_driver){.answers = {ANSWER(CL_DEVICE_COMPILER_AVAILABLE, cl_bool, CL_FALSE)}};
    tenred_engine *engine;
    assert_fails(tenred_engine_create(&engine, nullptr), TENRED_UNSUPPORTED, "a compiler");
}

/* As Mali, and then as Apple's CPU device. */
static void a_kernel_may_allow_less_than_the_device(void **state) {
    static const size_t limits[] = {48, 1};
    for (int i = 0; i < COUNT_OF(limits); i++) {
        spy_reset(state);
        spy.driver.kernel_group_limit = limits[i];
        assert_reduces_long_rows(&generic);
        assert_true(spy.builds > 1);
    }
}

static void the_scratchpad_that_was_asked_for_covers_a_new_plan(void **) {
    spy.driver.kernel_group_limit = 1;
    rig on = rig_open(&generic);
    matrix made = matrix_make(2, 100003, 1, 1);
    made.desc.scratchpad = TENRED_SCRATCHPAD_USER;
    tenred_primitive_desc *pd;
    assert_ok(tenred_primitive_desc_create(&pd, on.engine, &made.desc));
    tenred_args args = matrix_upload(&on, &made);
    args.scratchpad.memory = upload(&on, nullptr, tenred_primitive_desc_get_scratchpad_size(pd));
    assert_ok(tenred_reduce(on.stream, &made.desc, &args));
    assert_sums(on.stream, &made, args.dst[0]);
    tenred_primitive_desc_destroy(pd);
    args_destroy(&args);
    matrix_free(&made);
    rig_close(&on);
}

static void prepared_programs_fit_the_kernels_limit(void **) {
    spy.driver.kernel_group_limit = 48;
    rig on = rig_open(&generic);
    tenred_reduction_desc kind = matrix_desc(1, 1, 0);
    assert_ok(tenred_engine_prepare(on.engine, &kind));
    int64_t builds = spy.builds;
    assert_reduces(&on, 300, 4099, 1);
    assert_reduces(&on, 4099, 300, 0);
    assert_int_equal(spy.builds, builds);
    rig_close(&on);
}

static void nvidia_runs_larger_groups_than_it_reports(void **) {
    spy.driver =
        (spy_driver){.answers = {NVIDIA(6)}, .kernel_group_limit = 16, .launches_any_group = true};
    assert_reduces_long_rows(&generic);
    assert_true(spy.largest_group > 16);
}

static void a_device_may_have_groups_of_one(void **) {
    spy.driver = (spy_driver){.answers = {ANSWER(CL_DEVICE_MAX_WORK_ITEM_SIZES, size_t, 1, 1, 1)}};
    assert_reduces_long_rows(&generic);
    assert_int_equal(spy.largest_group, 1);
}

static void local_memory_may_be_short(void **) {
    spy.driver = (spy_driver){.answers = {ANSWER(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong, 1024)},
                              .local_memory_per_item = 16};
    assert_reduces_long_rows(&generic);
    assert_in_range(spy.largest_group, 1, 64);

    spy.driver = (spy_driver){.answers = {ANSWER(CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t, 1)},
                              .local_memory_per_item = UINT32_MAX};
    rig on = rig_open(&generic);
    tenred_reduction_desc desc = matrix_desc(300, 4099, 1);
    assert_fails(tenred_reduce(on.stream, &desc, &(tenred_args){}), TENRED_UNSUPPORTED,
                 "local memory");
    rig_close(&on);
}

static void opencl_1_2_without_fp64_runs_the_rest(void **) {
    spy.driver = (spy_driver){
        .answers = {EXTENSIONS(""), ANSWER_TEXT(CL_DEVICE_VERSION, "OpenCL 1.2"),
                    ANSWER(CL_DEVICE_QUEUE_PROPERTIES, cl_command_queue_properties, 0)}};
    rig on = {};
    assert_ok(tenred_engine_create(&on.engine, nullptr));
    assert_ok(
        tenred_stream_create(&on.stream, on.engine, &(tenred_stream_params){.out_of_order = true}));
    assert_reduces(&on, 6, 10, 1);
    tenred_reduction_desc desc = matrix_desc(6, 10, 1);
    desc.src.type = TENRED_F64;
    tenred_memory *memory;
    assert_fails(tenred_reduce(on.stream, &desc, &(tenred_args){}), TENRED_UNSUPPORTED, "64");
    assert_fails(tenred_memory_from_svm(&memory, on.engine, &desc, 4), TENRED_UNSUPPORTED,
                 "shared virtual");
    rig_close(&on);
}

static void intel_gpus_are_told_of_large_buffers(void **) {
    static const tenred_engine_params cpu = {.profile = TENRED_PROFILE_CPU};
    for (cl_ulong gibibytes = 4; gibibytes <= 8; gibibytes += 4) {
        spy.driver = (spy_driver){
            .answers = {GPU, VENDOR("Intel(R) Corporation"),
                        ANSWER(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong, gibibytes << 30)}};
        rig on = rig_open(&cpu);
        assert_reduces(&on, 6, 10, 1);
        assert_int_equal(strstr(spy.build_options, "greater-than-4GB") != nullptr, gibibytes > 4);
        tenred_memory *memory;
        if (gibibytes == 4)
            assert_fails(tenred_memory_from_svm(&memory, on.engine, &on, (size_t)5 << 30),
                         TENRED_UNSUPPORTED, "4 GiB");
        rig_close(&on);
    }
}

static void a_context_of_too_many_devices_is_refused(void **) {
    static const cl_device_id devices[257];
    rig on = rig_open(nullptr);
    spy.driver = (spy_driver){.answers = {{CL_CONTEXT_DEVICES, devices, sizeof devices}}};
    tenred_engine *engine;
    assert_fails(tenred_engine_from_cl(&engine, tenred_engine_get_cl_context(on.engine),
                                       tenred_engine_get_cl_device(on.engine), nullptr),
                 TENRED_UNSUPPORTED, "257 devices");
    rig_close(&on);
}

/* Only the report is played: real failed events crash the CPU runtimes. */
static void nothing_waits_for_an_execution_that_failed(void **) {
    rig on = {};
    assert_ok(tenred_engine_create(&on.engine, &(tenred_engine_params){.max_fold = 16}));
    assert_ok(
        tenred_stream_create(&on.stream, on.engine, &(tenred_stream_params){.out_of_order = true}));
    matrix made = matrix_make(3, 200, 1, 1);
    tenred_args args = matrix_upload(&on, &made);
    assert_ok(tenred_reduce(on.stream, &made.desc, &args));
    int64_t between_launches = spy.awaited_events;
    const cl_int states[] = {CL_RUNNING, CL_OUT_OF_RESOURCES};
    for (int i = 0; i < COUNT_OF(states); i++) {
        assert_sums(on.stream, &made, args.dst[0]);
        spy.driver.answers[0] =
            (spy_answer){CL_EVENT_COMMAND_EXECUTION_STATUS, &states[i], sizeof(cl_int)};
        spy.awaited_events = 0;
        assert_ok(tenred_reduce(on.stream, &made.desc, &args));
        assert_int_equal(spy.awaited_events, between_launches + (states[i] == CL_RUNNING));
        spy.driver = (spy_driver){};
    }
    assert_sums(on.stream, &made, args.dst[0]);
    args_destroy(&args);
    matrix_free(&made);
    rig_close(&on);
}

static tenred_engine_stats start_with_stored_binaries() {
    rig on = rig_open(&(tenred_engine_params){.store = shelf_store(&binaries)});
    assert_reduces(&on, 6, 10, 1);
    tenred_engine_stats stats = tenred_engine_get_stats(on.engine);
    rig_close(&on);
    return stats;
}

static void binaries_are_taken_late_and_may_be_rejected(void **) {
    spy.driver.compiles_at_kernel_creation = true;
    assert_int_equal(start_with_stored_binaries().programs_compiled, 1);
    assert_int_equal(start_with_stored_binaries().programs_loaded, 1);
    spy.driver.rejects_binaries = true;
    assert_int_equal(start_with_stored_binaries().programs_compiled, 1);

    spy.driver = (spy_driver){.answers = {ANSWER_TEXT(CL_DRIVER_VERSION, "a newer driver")}};
    assert_int_equal(start_with_stored_binaries().programs_compiled, 1);
    assert_int_equal(binaries.count, 2);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(vendors_get_their_profile_and_back_end, spy_reset),
        cmocka_unit_test_setup(a_back_end_that_is_lacking_is_unsupported, spy_reset),
        cmocka_unit_test_setup(no_platform_is_no_device, spy_reset),
        cmocka_unit_test_setup(a_broken_platform_hides_no_other, spy_reset),
        cmocka_unit_test_setup(a_device_without_a_compiler_is_unsupported, spy_reset),
        cmocka_unit_test_setup(a_kernel_may_allow_less_than_the_device, spy_reset),
        cmocka_unit_test_setup(the_scratchpad_that_was_asked_for_covers_a_new_plan, spy_reset),
        cmocka_unit_test_setup(prepared_programs_fit_the_kernels_limit, spy_reset),
        cmocka_unit_test_setup(nvidia_runs_larger_groups_than_it_reports, spy_reset),
        cmocka_unit_test_setup(a_device_may_have_groups_of_one, spy_reset),
        cmocka_unit_test_setup(local_memory_may_be_short, spy_reset),
        cmocka_unit_test_setup(opencl_1_2_without_fp64_runs_the_rest, spy_reset),
        cmocka_unit_test_setup(intel_gpus_are_told_of_large_buffers, spy_reset),
        cmocka_unit_test_setup(a_context_of_too_many_devices_is_refused, spy_reset),
        cmocka_unit_test_setup(nothing_waits_for_an_execution_that_failed, spy_reset),
        cmocka_unit_test_setup(binaries_are_taken_late_and_may_be_rejected, spy_reset),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
