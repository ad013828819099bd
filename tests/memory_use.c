/* Memory stays flat. TENRED_TEST_CYCLES sets the length of the run. */
#include "support/spy.h"

#include "support/matrix.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int64_t resident_bytes() {
    char line[128] = "";
    FILE *file = open_file("/proc/self/statm", "r");
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    char *resident;
    strtoll(line, &resident, 10);
    return strtoll(resident, nullptr, 10) * sysconf(_SC_PAGESIZE);
}

static void run_cycles(const rig *on, const matrix *made, tenred_args args, int64_t count) {
    for (int64_t cycle = 1; cycle <= count; cycle++) {
        args.dst[0].memory = upload(on, nullptr, made->dst_size);
        tenred_primitive *primitive = make_primitive(on->engine, &made->desc);
        assert_ok(tenred_primitive_execute(primitive, on->stream, &args));
        tenred_primitive_destroy(primitive);
        if (cycle % 100 == 0 || cycle == count)
            assert_sums(on->stream, made, args.dst[0]);
        tenred_memory_destroy(args.dst[0].memory);
    }
}

static void cycles_leave_memory_flat(void **) {
    int64_t count = count_from_environment("TENRED_TEST_CYCLES", 5000);
    rig on = rig_open(&(tenred_engine_params){.max_fold = 16});
    matrix made = matrix_make(3, 200, 1, 1);
    tenred_args args = matrix_upload(&on, &made);
    run_cycles(&on, &made, args, 1000);
    spy_state warm = spy;
    int64_t resident = resident_bytes();
    run_cycles(&on, &made, args, count);
    int64_t growth = resident_bytes() - resident;
    print_message("%lld cycles changed the resident size by %lld KiB\n", (long long)count,
                  (long long)growth / 1024);
    assert_int_equal(spy.live_blocks, warm.live_blocks);
    assert_int_equal(spy.live_objects, warm.live_objects);
    assert_int_equal(spy.builds, warm.builds);
    assert_true(growth < 4 << 20);

    args_destroy(&args);
    matrix_free(&made);
    rig_close(&on);
    assert_int_equal(spy.live_blocks, 0);
    assert_int_equal(spy.live_objects, 0);
}

static void executing_again_allocates_nothing(void **) {
    rig on = rig_open(&(tenred_engine_params){.max_fold = 16});
    matrix made = matrix_make(3, 200, 1, 1);
    tenred_args args = matrix_upload(&on, &made);
    tenred_primitive *primitive = make_primitive(on.engine, &made.desc);
    assert_ok(tenred_reduce(on.stream, &made.desc, &args));
    int64_t allocations = spy.allocations;
    assert_ok(tenred_primitive_execute(primitive, on.stream, &args));
    assert_ok(tenred_reduce(on.stream, &made.desc, &args));
    assert_int_equal(spy.allocations, allocations);
    tenred_primitive_destroy(primitive);
    args_destroy(&args);
    matrix_free(&made);
    rig_close(&on);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(cycles_leave_memory_flat, spy_reset),
        cmocka_unit_test_setup(executing_again_allocates_nothing, spy_reset),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
