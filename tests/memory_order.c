/* Partial results pass between work-groups through scratch. Under the NVIDIA back end the last
 * group to arrive merges them within the same launch, and elsewhere the next launch does. Each
 * execution sees other data than the one before, so one stale word makes a wrong sum. A second
 * queue keeps the device busy meanwhile. TENRED_TEST_MERGES is the number of executions. */
#include "hazards/engines.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

constexpr int ROUND = 1024;        /* executions between two checks */
constexpr int SPARE_ROWS = 4099;   /* by which the window moves */
constexpr int FOR_EACH_OTHER = 32; /* executions for each one on the second queue */

/* Column sums of a window of `rows` rows, which moves over a taller matrix of random s32. */
typedef struct workload {
    int64_t rows, columns;
    rig on;
    tenred_primitive *primitive;
    tenred_args args;
    int64_t *sums; /* of the window at each first row */
    int64_t first_rows[ROUND];
    int enqueued;
    int64_t checked;
} workload;

static void fill_source(workload *w) {
    const int64_t count = (w->rows + SPARE_ROWS) * w->columns, window = w->rows * w->columns;
    int32_t *values = malloc((size_t)count * sizeof *values);
    uint64_t seed = (uint64_t)count;
    for (int64_t i = 0; i < count; i++)
        values[i] = (int32_t)random_below(&seed, INT32_MAX) - (1 << 29);
    w->sums = calloc((size_t)(SPARE_ROWS * w->columns), sizeof *w->sums);
    for (int64_t i = 0; i < window; i++)
        w->sums[i % w->columns] += values[i];
    for (int64_t i = 0; i < (SPARE_ROWS - 1) * w->columns; i++)
        w->sums[i + w->columns] = w->sums[i] - values[i] + values[i + window];
    w->args.src.memory = upload(&w->on, values, (size_t)count * sizeof *values);
    free(values);
}

static void start(workload *w, const rig *on) {
    const tenred_reduction_desc desc = {
        .src = {.type = TENRED_S32, .rank = 2, .dims = {w->rows, w->columns}},
        .axis_count = 1,
        .outputs = {
            {.alg = TENRED_SUM, .dst = {.type = TENRED_S64, .rank = 1, .dims = {w->columns}}}}};
    const tenred_plan_info plan = plan_of(on, &desc);
    print_message("%" PRId64 "x%" PRId64 ": %s, %d phases in %d launches\n", w->rows, w->columns,
                  plan.schedule, plan.phase_count, plan.launch_count);
    const bool on_arrival = tenred_engine_get_device(on->engine)->backend == TENRED_BACKEND_NVIDIA;
    assert_true(plan.phase_count >= 2);
    assert_int_equal(plan.launch_count, on_arrival ? 1 : plan.phase_count);
    w->on = *on;
    w->primitive = make_primitive(on->engine, &desc);
    w->args.dst[0].memory = upload(on, nullptr, (size_t)(ROUND * w->columns) * sizeof(int64_t));
    fill_source(w);
}

static void check(workload *w) {
    const size_t size = (size_t)w->columns * sizeof(int64_t);
    char *got = malloc(ROUND * size);
    assert_ok(tenred_memory_read(w->args.dst[0].memory, w->on.stream, 0, got,
                                 (size_t)w->enqueued * size));
    for (int i = 0; i < w->enqueued; i++, w->checked++) {
        if (memcmp(got + (size_t)i * size, w->sums + w->first_rows[i] * w->columns, size) != 0)
            fail_msg("execution %" PRId64 " of %" PRId64 "x%" PRId64 " is wrong", w->checked,
                     w->rows, w->columns);
    }
    w->enqueued = 0;
    free(got);
}

static void enqueue(workload *w) {
    /* SPARE_ROWS is prime, so neither the scratch nor the destination holds this window's sums. */
    const int64_t first_row = (w->checked + w->enqueued) * 1237 % SPARE_ROWS;
    w->args.src.offset = (size_t)(first_row * w->columns) * sizeof(int32_t);
    w->args.dst[0].offset = (size_t)(w->enqueued * w->columns) * sizeof(int64_t);
    assert_ok(tenred_primitive_execute(w->primitive, w->on.stream, &w->args));
    w->first_rows[w->enqueued++] = first_row;
    if (w->enqueued == ROUND)
        check(w);
}

static int64_t finish(workload *w) {
    check(w);
    tenred_primitive_destroy(w->primitive);
    tenred_memory_destroy(w->args.src.memory);
    tenred_memory_destroy(w->args.dst[0].memory);
    free(w->sums);
    return w->checked;
}

static void no_merge_sees_a_stale_state(void **) {
    const int64_t executions = count_from_environment("TENRED_TEST_MERGES", 300);
    const rig *on = rig_for((target){}, 0);
    rig beside = {.engine = on->engine};
    assert_ok(tenred_stream_create(&beside.stream, on->engine, nullptr));
    /* They share one stream's scratch and counters. The widest merges in several levels. */
    static workload turns[] = {{.rows = 1 << 18, .columns = 1},
                               {.rows = 1 << 21, .columns = 1},
                               {.rows = 1 << 15, .columns = 64},
                               {.rows = 1 << 18, .columns = 3}};
    static workload other = {.rows = 1 << 18, .columns = 64};
    for (int i = 0; i < COUNT_OF(turns); i++)
        start(&turns[i], on);
    start(&other, &beside);

    for (int64_t i = 0; i < executions; i++) {
        if (i % FOR_EACH_OTHER == 0)
            enqueue(&other);
        enqueue(&turns[i / 3 % COUNT_OF(turns)]);
    }
    int64_t checked = 0;
    for (int i = 0; i < COUNT_OF(turns); i++)
        checked += finish(&turns[i]);
    assert_int_equal(checked, executions);
    print_message("%" PRId64 " executions were right, beside %" PRId64 " on a second queue\n",
                  checked, finish(&other));
    tenred_stream_destroy(beside.stream);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_merge_sees_a_stale_state)};
    return cmocka_run_group_tests(tests, nullptr, close_rigs);
}
