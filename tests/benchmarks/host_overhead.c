/* What the library costs on the host, beside the bare OpenCL calls that launch the same kernel.
 * The queue is held behind an event while calls are timed, so the device does not compete. */
#include "gpu/ocl/memory.h"
#include "gpu/ocl/primitive.h"
#include "support/matrix.h"
#include "support/shelf.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

constexpr int CALLS = 100;
constexpr int ROUNDS = 201;

static rig on;
static matrix made;
static tenred_args args;
static tenred_primitive *primitive;
static shelf binaries;

static double microseconds() {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int compare(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *times, int count) {
    qsort(times, (size_t)count, sizeof *times, compare);
    return times[count / 2];
}

static void launch_bare() {
    static const bindings zeros;
    const plan *planned = primitive->planned;
    const launch *step = planned->launches;
    cl_kernel kernel = primitive->programs.programs[0]->built.kernel;
    const cl_mem buffers[] = {primitive->table, nullptr, nullptr, args.src.memory->buffer,
                              args.dst[0].memory->buffer};
    cl_int code = clSetKernelArg(kernel, 0, planned->geometry_size, &planned->geometry);
    code |= clSetKernelArg(kernel, 1, sizeof(phase), &step->phase);
    code |= clSetKernelArg(kernel, 2, bindings_size(&primitive->pd->job), &zeros);
    for (cl_uint i = 0; i < sizeof buffers / sizeof(cl_mem); i++)
        code |= clSetKernelArg(kernel, 3 + i, sizeof(cl_mem), &buffers[i]);
    size_t group = (size_t)step->variant.group_size;
    size_t items = group * (size_t)step->group_count;
    code |= clEnqueueNDRangeKernel(tenred_stream_get_cl_queue(on.stream), kernel, 1, nullptr,
                                   &items, &group, 0, nullptr, nullptr);
    if (code != CL_SUCCESS)
        abort();
}

static void check(tenred_status status) {
    if (status != TENRED_OK)
        assert_ok(status);
}

static void execute() {
    check(tenred_primitive_execute(primitive, on.stream, &args));
}

static void reduce() {
    check(tenred_reduce(on.stream, &made.desc, &args));
}

static void describe() {
    static const tenred_reduction_desc pooling = {
        .src = {.type = TENRED_F32, .rank = 4, .dims = {64, 256, 56, 56}},
        .outputs = {{.alg = TENRED_SUM,
                     .dst = {.type = TENRED_F32, .rank = 4, .dims = {1, 256, 1, 1}}}},
    };
    tenred_primitive_desc *pd;
    check(tenred_primitive_desc_create(&pd, on.engine, &pooling));
    tenred_primitive_desc_destroy(pd);
}

static void create() {
    tenred_primitive *again;
    check(tenred_primitive_create(&again, primitive->pd));
    tenred_primitive_destroy(again);
}

static double time_round(void (*call)()) {
    cl_event gate = clCreateUserEvent(on.engine->context, nullptr);
    clEnqueueBarrierWithWaitList(tenred_stream_get_cl_queue(on.stream), 1, &gate, nullptr);
    double start = microseconds();
    for (int i = 0; i < CALLS; i++)
        call();
    double time = (microseconds() - start) / CALLS;
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
    check(tenred_stream_wait(on.stream));
    return time;
}

/* The fastest round of each: the driver's own time varies by more than the difference. */
static void report(const char *name, void (*call)(), void (*baseline)()) {
    double best = INFINITY;
    double best_baseline = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        best = fmin(best, time_round(call));
        best_baseline = baseline ? fmin(best_baseline, time_round(baseline)) : 0;
    }
    printf("%-46s %8.2f us\n", name, best - best_baseline);
}

static void report_warm_start() {
    double times[11];
    for (int round = 0; round < COUNT_OF(times); round++) {
        rig fresh = rig_open(&(tenred_engine_params){.store = shelf_store(&binaries)});
        double start = microseconds();
        tenred_primitive *loaded = make_primitive(fresh.engine, &made.desc);
        times[round] = microseconds() - start;
        tenred_primitive_destroy(loaded);
        rig_close(&fresh);
    }
    printf("%-46s %8.2f ms\n", "a primitive from a stored binary",
           median(times, COUNT_OF(times)) / 1e3);
}

int main() {
    on = rig_open(nullptr);
    made = matrix_make(32, 64, 1, 1);
    args = matrix_upload(&on, &made);
    primitive = make_primitive(on.engine, &made.desc);
    assert_true(primitive->planned->info.launch_count == 1 &&
                primitive->planned->scratch_size == 0);
    printf("%s, %s\n", on.engine->device.info.name, on.engine->device.info.platform);
    report("the bare OpenCL calls", launch_bare, nullptr);
    report("execute, above those", execute, launch_bare);
    report("a cached tenred_reduce, above those", reduce, launch_bare);
    assert_sums(on.stream, &made, args.dst[0]);
    report("a descriptor", describe, nullptr);
    report("a primitive whose program is in memory", create, nullptr);
    report_warm_start();
    assert_ok(tenred_engine_prepare(on.engine, &made.desc));
    report("a descriptor, on an engine that has prepared", describe, nullptr);

    tenred_primitive_destroy(primitive);
    args_destroy(&args);
    matrix_free(&made);
    rig_close(&on);
    return 0;
}
