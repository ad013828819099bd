/* The caller's own contexts, queues, buffers, pointers and events. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "support/matrix.h"
#include "support/shelf.h"

#include <CL/cl_ext.h>
#include <string.h>
#include <tenred/opencl.h>

#define assert_cl(call) assert_int_equal(call, CL_SUCCESS)

/* A small fold gives several launches, and so scratch and events between them. */
static const tenred_engine_params folded = {.max_fold = 16};

typedef struct host {
    cl_device_id device;
    cl_context context;
    tenred_engine *engine;
    matrix made;
} host;

static cl_context new_context(cl_device_id device) {
    cl_int code;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code);
    assert_cl(code);
    return context;
}

static cl_command_queue new_queue(cl_context context, cl_device_id device, bool out_of_order) {
    cl_int code;
    cl_command_queue queue = clCreateCommandQueue(
        context, device, out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0, &code);
    assert_cl(code);
    return queue;
}

static rig adopt_queue(const host *app, bool out_of_order) {
    rig on = {.engine = app->engine};
    cl_command_queue queue = new_queue(app->context, app->device, out_of_order);
    assert_ok(tenred_stream_from_cl(&on.stream, app->engine, queue));
    assert_ptr_equal(tenred_stream_get_cl_queue(on.stream), queue);
    clReleaseCommandQueue(queue);
    return on;
}

static tenred_memory *adopt_buffer(const host *app, cl_mem buffer) {
    tenred_memory *memory = nullptr;
    assert_ok(tenred_memory_from_cl(&memory, app->engine, buffer));
    assert_ptr_equal(tenred_memory_get_cl_buffer(memory), buffer);
    assert_null(tenred_memory_get_pointer(memory));
    clReleaseMemObject(buffer);
    return memory;
}

static cl_int state_of(cl_event event) {
    cl_int state;
    assert_cl(
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr));
    return state;
}

static int open_host(void **state) {
    static host app;
    rig found = rig_open(nullptr);
    app.device = tenred_engine_get_cl_device(found.engine);
    rig_close(&found);
    app.context = new_context(app.device);
    assert_ok(tenred_engine_from_cl(&app.engine, app.context, app.device, &folded));
    assert_ptr_equal(tenred_engine_get_cl_context(app.engine), app.context);
    clReleaseContext(app.context);
    app.made = matrix_make(3, 1000, 1, 1);
    *state = &app;
    return 0;
}

static int close_host(void **state) {
    host *app = *state;
    tenred_engine_destroy(app->engine);
    matrix_free(&app->made);
    return 0;
}

/* The source is filled on another queue, after a gate that opens once execute has returned. */
static void run_behind_a_gate(const host *app, bool out_of_order, cl_uint wait_count) {
    const matrix *made = &app->made;
    rig on = adopt_queue(app, out_of_order);
    cl_command_queue side = new_queue(app->context, app->device, false);
    tenred_args earlier = matrix_upload(&on, made);
    tenred_args args = {.src = {.memory = upload(&on, nullptr, made->src_size)},
                        .dst = {{.memory = upload(&on, nullptr, made->dst_size)}}};
    cl_event gate = clCreateUserEvent(app->context, nullptr);
    cl_event waits[64];
    for (cl_uint i = 0; i + 1 < wait_count; i++)
        assert_cl(clEnqueueMarkerWithWaitList(side, 0, nullptr, &waits[i]));
    assert_cl(clEnqueueWriteBuffer(side, tenred_memory_get_cl_buffer(args.src.memory), CL_FALSE, 0,
                                   made->src_size, made->values, 1, &gate, &waits[wait_count - 1]));
    assert_cl(clFlush(side));
    cl_event done;
    assert_ok(tenred_reduce(on.stream, &made->desc, &earlier));
    assert_ok(tenred_reduce_cl(on.stream, &made->desc, &args, wait_count, waits, &done));
    assert_cl(clFlush(tenred_stream_get_cl_queue(on.stream)));
    assert_true(state_of(done) > CL_COMPLETE);
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));

    float sums[3];
    assert_cl(clEnqueueReadBuffer(side, tenred_memory_get_cl_buffer(args.dst[0].memory), CL_TRUE, 0,
                                  sizeof sums, sums, 1, &done, nullptr));
    assert_memory_equal(sums, made->sums, sizeof sums);
    assert_sums(on.stream, made, earlier.dst[0]);
    for (cl_uint i = 0; i < wait_count; i++)
        clReleaseEvent(waits[i]);
    clReleaseEvent(done);
    clReleaseEvent(gate);
    clReleaseCommandQueue(side);
    args_destroy(&args);
    args_destroy(&earlier);
    tenred_stream_destroy(on.stream);
}

static void events_order_the_work(void **state) {
    run_behind_a_gate(*state, false, 1);
    run_behind_a_gate(*state, true, 1);
    run_behind_a_gate(*state, true, 32);
    run_behind_a_gate(*state, true, 64);
}

static void a_reduction_without_results_passes_events_on(void **state) {
    const host *app = *state;
    rig on = adopt_queue(app, true);
    tenred_reduction_desc desc = matrix_desc(0, 5, 1);
    cl_event gate = clCreateUserEvent(app->context, nullptr);
    cl_event done;
    assert_ok(tenred_reduce_cl(on.stream, &desc, &(tenred_args){}, 1, &gate, &done));
    assert_true(state_of(done) > CL_COMPLETE);
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl(clWaitForEvents(1, &done));
    clReleaseEvent(done);
    clReleaseEvent(gate);
    tenred_stream_destroy(on.stream);
}

/* Two parts of the device share a context, and the engine takes the second. */
static void a_context_may_have_several_devices(void **state) {
    static shelf binaries;
    const host *app = *state;
    const cl_device_partition_property one_unit_each[] = {
        CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    cl_device_id parts[] = {app->device, app->device};
    bool is_split = clCreateSubDevices(app->device, one_unit_each, 2, parts, nullptr) == CL_SUCCESS;
    cl_context context = clCreateContext(nullptr, 1 + is_split, parts, nullptr, nullptr, nullptr);
    for (int start = 0; start < 2; start++) {
        rig on = {};
        assert_ok(tenred_engine_from_cl(&on.engine, context, parts[1],
                                        &(tenred_engine_params){.store = shelf_store(&binaries)}));
        assert_ok(tenred_stream_create(&on.stream, on.engine, nullptr));
        assert_reduces(&on, 6, 10, 1);
        assert_int_equal(tenred_engine_get_stats(on.engine).programs_loaded, start);
        rig_close(&on);
    }
    clReleaseContext(context);
    clReleaseDevice(parts[0]);
    clReleaseDevice(parts[1]);
}

static void foreign_handles_are_refused(void **state) {
    const host *app = *state;
    cl_context context = new_context(app->device);
    cl_command_queue queue = new_queue(context, app->device, false);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, nullptr, nullptr);
    tenred_stream *stream;
    tenred_memory *memory;
    assert_invalid(tenred_stream_from_cl(&stream, app->engine, queue), "another context");
    assert_invalid(tenred_memory_from_cl(&memory, app->engine, buffer), "another context");
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

static void sub_buffers_and_flags_are_seen(void **state) {
    const host *app = *state;
    const matrix *made = &app->made;
    rig on = adopt_queue(app, false);
    cl_mem whole = clCreateBuffer(app->context, CL_MEM_READ_WRITE, 16384, nullptr, nullptr);
    cl_mem tail = clCreateSubBuffer(whole, CL_MEM_WRITE_ONLY, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){4096, 12288}, nullptr);
    tenred_args args = {.src = {.memory = adopt_buffer(app, whole)},
                        .dst = {{adopt_buffer(app, tail), made->src_size - 4096 - 4}}};
    assert_invalid(tenred_reduce(on.stream, &made->desc, &args), "overlaps args.src");
    tenred_args swapped = {.src = {.memory = args.dst[0].memory}, .dst = {args.src}};
    assert_invalid(tenred_reduce(on.stream, &made->desc, &swapped), "write-only");

    args.dst[0].offset += 4;
    assert_ok(tenred_memory_write(args.src.memory, on.stream, 0, made->values, made->src_size));
    assert_ok(tenred_reduce(on.stream, &made->desc, &args));
    assert_sums(on.stream, made, args.dst[0]);
    args_destroy(&args);
    tenred_stream_destroy(on.stream);
}

typedef tenred_status pointer_import(tenred_memory **, tenred_engine *, void *, size_t);

/* Source and destination lie in one allocation, neither at its start. */
static void reduce_through_pointers(const host *app, pointer_import *import, char *allocation) {
    const matrix *made = &app->made;
    rig on = adopt_queue(app, true);
    tenred_args args = {.src = {.offset = 8}};
    assert_ok(import(&args.src.memory, app->engine, allocation + 4, made->src_size + 8));
    assert_ok(import(&args.dst[0].memory, app->engine, allocation + made->src_size + 8,
                     made->dst_size + 4));
    assert_ptr_equal(tenred_memory_get_pointer(args.src.memory), allocation + 4);
    assert_null(tenred_memory_get_cl_buffer(args.src.memory));
    assert_invalid(tenred_reduce(on.stream, &made->desc, &args), "overlaps args.src");

    args.dst[0].offset = 4;
    assert_ok(tenred_memory_write(args.src.memory, on.stream, 8, made->values, made->src_size));
    assert_ok(tenred_reduce(on.stream, &made->desc, &args));
    assert_sums(on.stream, made, args.dst[0]);
    args_destroy(&args);
    tenred_stream_destroy(on.stream);
}

static void svm_works_where_the_device_has_it(void **state) {
    const host *app = *state;
    cl_device_svm_capabilities svm = 0;
    clGetDeviceInfo(app->device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, nullptr);
    tenred_memory *memory;
    if (svm == 0) {
        assert_fails(tenred_memory_from_svm(&memory, app->engine, &svm, 4), TENRED_UNSUPPORTED,
                     "shared virtual");
        return;
    }
    void *allocation = clSVMAlloc(app->context, CL_MEM_READ_WRITE, 16384, 0);
    reduce_through_pointers(app, tenred_memory_from_svm, allocation);
    clSVMFree(app->context, allocation);
}

static void usm_works_where_the_device_has_it(void **state) {
    const host *app = *state;
    static char extensions[16384];
    cl_platform_id platform;
    assert_cl(
        clGetDeviceInfo(app->device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, nullptr));
    assert_cl(clGetDeviceInfo(app->device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
                              nullptr));
    tenred_memory *memory;
    tenred_status of_plain_memory = tenred_memory_from_usm(&memory, app->engine, extensions, 4);
    if (!strstr(extensions, "cl_intel_unified_shared_memory")) {
        assert_fails(of_plain_memory, TENRED_UNSUPPORTED, "cl_intel_unified_shared_memory");
        return;
    }
    assert_invalid(of_plain_memory, "not unified shared memory");
    clDeviceMemAllocINTEL_fn allocate =
        clGetExtensionFunctionAddressForPlatform(platform, "clDeviceMemAllocINTEL");
    clMemBlockingFreeINTEL_fn release =
        clGetExtensionFunctionAddressForPlatform(platform, "clMemBlockingFreeINTEL");
    char *allocation = allocate(app->context, app->device, nullptr, 16384, 0, nullptr);
    assert_invalid(tenred_memory_from_usm(&memory, app->engine, allocation + 4, 16384),
                   "ends after 16380");
    reduce_through_pointers(app, tenred_memory_from_usm, allocation);
    assert_cl(release(app->context, allocation));
}

/* The five objects, in rotating order, while the work waits behind a gate. */
static void destroy_in_flight(const host *app, int first, int step) {
    const matrix *made = &app->made;
    rig on = {};
    tenred_primitive_desc *pd;
    tenred_primitive *primitive;
    assert_ok(tenred_engine_from_cl(&on.engine, app->context, app->device, &folded));
    assert_ok(tenred_stream_create(&on.stream, on.engine,
                                   &(tenred_stream_params){.out_of_order = step > 1}));
    assert_ok(tenred_primitive_desc_create(&pd, on.engine, &made->desc));
    assert_ok(tenred_primitive_create(&primitive, pd));
    tenred_args args = matrix_upload(&on, made);
    rig reader = adopt_queue(app, false);
    cl_mem dst = tenred_memory_get_cl_buffer(args.dst[0].memory);
    clRetainMemObject(dst);
    tenred_arg result = {.memory = adopt_buffer(app, dst)};
    /* Releasing a queue's last reference may wait for its work. */
    cl_command_queue queue = tenred_stream_get_cl_queue(on.stream);
    clRetainCommandQueue(queue);

    cl_event gate = clCreateUserEvent(app->context, nullptr);
    cl_event done;
    assert_ok(tenred_primitive_execute_cl(primitive, on.stream, &args, 1, &gate, &done));
    for (int i = 0; i < 5; i++) {
        switch ((first + i * step) % 5) {
        case 0: tenred_engine_destroy(on.engine); break;
        case 1: tenred_stream_destroy(on.stream); break;
        case 2: tenred_primitive_desc_destroy(pd); break;
        case 3: tenred_primitive_destroy(primitive); break;
        default: args_destroy(&args); break;
        }
    }
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl(clWaitForEvents(1, &done));
    assert_sums(reader.stream, made, result);
    clReleaseEvent(done);
    clReleaseEvent(gate);
    clReleaseCommandQueue(queue);
    tenred_memory_destroy(result.memory);
    tenred_stream_destroy(reader.stream);
}

static void objects_go_in_any_order(void **state) {
    for (int first = 0; first < 5; first++)
        destroy_in_flight(*state, first, first % 2 ? 4 : 1);
}

static void a_stream_outlives_its_engines_handle(void **state) {
    const matrix *made = &((const host *)*state)->made;
    rig on = rig_open(&folded);
    tenred_args args = matrix_upload(&on, made);
    tenred_engine_destroy(on.engine);
    assert_ok(tenred_reduce(on.stream, &made->desc, &args));
    assert_sums(on.stream, made, args.dst[0]);
    tenred_stream_destroy(on.stream);
    args_destroy(&args);
}

static void engines_on_every_device_live_together(void **) {
    tenred_device_info devices[8];
    rig rigs[8];
    int count;
    assert_ok(tenred_list_devices(devices, COUNT_OF(devices), &count));
    assert_in_range(count, count_from_environment("TENRED_TEST_DEVICES", 1), 256);
    count = count < COUNT_OF(devices) ? count : COUNT_OF(devices);
    for (int i = 0; i < count; i++) {
        rigs[i] =
            rig_open(&(tenred_engine_params){.kind = devices[i].kind, .index = devices[i].index});
        assert_string_equal(tenred_engine_get_device(rigs[i].engine)->driver, devices[i].driver);
    }
    for (int i = 0; i < count; i++)
        assert_reduces(&rigs[i], 6, 10, 1);
    for (int i = 0; i < count; i++)
        rig_close(&rigs[i]);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_order_the_work),
        cmocka_unit_test(a_reduction_without_results_passes_events_on),
        cmocka_unit_test(a_context_may_have_several_devices),
        cmocka_unit_test(foreign_handles_are_refused),
        cmocka_unit_test(sub_buffers_and_flags_are_seen),
        cmocka_unit_test(svm_works_where_the_device_has_it),
        cmocka_unit_test(usm_works_where_the_device_has_it),
        cmocka_unit_test(objects_go_in_any_order),
        cmocka_unit_test(a_stream_outlives_its_engines_handle),
        cmocka_unit_test(engines_on_every_device_live_together),
    };
    return cmocka_run_group_tests(tests, open_host, close_host);
}
