/* Eight threads run the same primitives, half of them on one out-of-order queue and the others each
 * on its own. TENRED_TEST_EXECUTIONS sets the total. Workers only count: cmocka is not for threads.
 */
#include "support/matrix.h"

#include <pthread.h>
#include <tenred/opencl.h>

constexpr int THREADS = 8;
constexpr int BATCH = 25;
/* Each execution reads the data from another offset, so a stale result shows. */
constexpr int SHIFTS = 8;
constexpr int MAX_RESULTS = 64;
constexpr int ELEMENTS = 300000;

static const struct {
    int64_t rows;
    int64_t columns;
    int axis;
} shapes[] = {{1, 299993, 1}, {4001, 64, 0}, {61, 129, 1}};

constexpr int SHAPES = COUNT_OF(shapes);

typedef struct workload {
    rig on;
    tenred_stream *shared_stream;
    tenred_memory *src;
    tenred_reduction_desc descs[SHAPES];
    tenred_primitive *primitives[SHAPES];
    float sums[SHAPES][SHIFTS][MAX_RESULTS];
    int64_t batch_count; /* for each thread */
} workload;

typedef struct worker {
    pthread_t thread;
    const workload *work;
    tenred_stream *stream;
    tenred_memory *dst;
    uint64_t seed;
    int64_t right_count;
} worker;

static bool succeeded(tenred_status status) {
    if (status != TENRED_OK)
        print_error("%s\n", tenred_last_error());
    return status == TENRED_OK;
}

static bool run_batch(worker *self) {
    const workload *work = self->work;
    float results[BATCH][MAX_RESULTS] = {};
    const float *expected[BATCH];
    cl_event done[BATCH];
    if (!succeeded(tenred_memory_write(self->dst, self->stream, 0, results, sizeof results)))
        return false;
    for (int i = 0; i < BATCH; i++) {
        int64_t shape = random_below(&self->seed, SHAPES);
        int64_t shift = random_below(&self->seed, SHIFTS);
        tenred_args args = {.src = {work->src, (size_t)shift * sizeof(float)},
                            .dst = {{self->dst, (size_t)i * sizeof results[0]}}};
        expected[i] = work->sums[shape][shift];
        if (!succeeded(random_below(&self->seed, 2)
                           ? tenred_primitive_execute_cl(work->primitives[shape], self->stream,
                                                         &args, 0, nullptr, &done[i])
                           : tenred_reduce_cl(self->stream, &work->descs[shape], &args, 0, nullptr,
                                              &done[i])))
            return false;
    }
    /* Nothing but the executions' own events orders this read. */
    cl_int code = clEnqueueReadBuffer(tenred_stream_get_cl_queue(self->stream),
                                      tenred_memory_get_cl_buffer(self->dst), CL_FALSE, 0,
                                      sizeof results, results, BATCH, done, nullptr);
    bool waited = succeeded(tenred_stream_wait(self->stream));
    for (int i = 0; i < BATCH; i++) {
        bool is_right = true;
        for (int k = 0; k < MAX_RESULTS; k++)
            is_right &= results[i][k] == expected[i][k];
        self->right_count += is_right;
        clReleaseEvent(done[i]);
    }
    return code == CL_SUCCESS && waited;
}

static void *run_batches(void *argument) {
    worker *self = argument;
    for (int64_t batch = 0; batch < self->work->batch_count && run_batch(self);)
        batch++;
    return nullptr;
}

static void fill_workload(workload *work) {
    matrix data = matrix_make(1, ELEMENTS + SHIFTS, 1, 1);
    work->src = upload(&work->on, data.values, data.src_size);
    for (int s = 0; s < SHAPES; s++) {
        int64_t columns = shapes[s].columns;
        work->descs[s] = matrix_desc(shapes[s].rows, columns, shapes[s].axis);
        work->primitives[s] = make_primitive(work->on.engine, &work->descs[s]);
        for (int shift = 0; shift < SHIFTS; shift++)
            for (int64_t i = 0; i < shapes[s].rows * columns; i++)
                work->sums[s][shift][shapes[s].axis == 0 ? i % columns : i / columns] +=
                    data.values[shift + i];
    }
    matrix_free(&data);
}

static void run_mixed_executions(const tenred_engine_params *params) {
    static const tenred_stream_params out_of_order = {.out_of_order = true};
    int64_t total = count_from_environment("TENRED_TEST_EXECUTIONS", 2000);
    workload work = {.on = rig_open(params), .batch_count = (total - 1) / (THREADS * BATCH) + 1};
    fill_workload(&work);
    assert_ok(tenred_stream_create(&work.shared_stream, work.on.engine, &out_of_order));
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){.work = &work,
                              .stream = work.shared_stream,
                              .seed = (uint64_t)i,
                              .dst = upload(&work.on, nullptr, sizeof(float[BATCH][MAX_RESULTS]))};
        if (i % 2)
            assert_ok(tenred_stream_create(&workers[i].stream, work.on.engine, &out_of_order));
    }
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&workers[i].thread, nullptr, run_batches, &workers[i]), 0);
    int64_t right_count = 0;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, nullptr);
        right_count += workers[i].right_count;
        tenred_memory_destroy(workers[i].dst);
        if (i % 2)
            tenred_stream_destroy(workers[i].stream);
    }
    assert_int_equal(right_count, work.batch_count * THREADS * BATCH);
    print_message("%lld right results on %s\n", (long long)right_count,
                  tenred_engine_get_device(work.on.engine)->name);
    for (int s = 0; s < SHAPES; s++)
        tenred_primitive_destroy(work.primitives[s]);
    tenred_memory_destroy(work.src);
    tenred_stream_destroy(work.shared_stream);
    rig_close(&work.on);
}

static void mixed_executions_are_right(void **) {
    run_mixed_executions(nullptr);
}

static void mixed_executions_of_several_launches_are_right(void **) {
    run_mixed_executions(&(tenred_engine_params){.max_fold = 512});
}

static void *create_primitive(void *pd) {
    tenred_primitive *primitive = nullptr;
    succeeded(tenred_primitive_create(&primitive, pd));
    return primitive;
}

static void threads_that_want_one_program_build_it_once(void **) {
    rig on = rig_open(nullptr);
    tenred_reduction_desc desc = matrix_desc(6, 10, 1);
    tenred_primitive_desc *pd;
    assert_ok(tenred_primitive_desc_create(&pd, on.engine, &desc));
    assert_int_equal(tenred_primitive_desc_get_plan(pd).launch_count, 1);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], nullptr, create_primitive, pd), 0);
    for (int i = 0; i < THREADS; i++) {
        void *primitive;
        pthread_join(threads[i], &primitive);
        assert_non_null(primitive);
        tenred_primitive_destroy(primitive);
    }
    assert_int_equal(tenred_engine_get_stats(on.engine).programs_compiled, 1);
    tenred_primitive_desc_destroy(pd);
    rig_close(&on);
}

static void *fail_elsewhere(void *unused) {
    tenred_stream_wait(nullptr);
    return unused;
}

static void each_thread_has_its_own_message(void **) {
    assert_invalid(tenred_engine_create(nullptr, nullptr), "`engine`");
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, nullptr, fail_elsewhere, nullptr), 0);
    pthread_join(thread, nullptr);
    assert_contains(tenred_last_error(), "`engine`");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mixed_executions_are_right),
        cmocka_unit_test(mixed_executions_of_several_launches_are_right),
        cmocka_unit_test(threads_that_want_one_program_build_it_once),
        cmocka_unit_test(each_thread_has_its_own_message),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
