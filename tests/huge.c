/* More than 2^32 elements, and offsets past 4 GiB. Zero strides need no memory, and run anywhere.
 * TENRED_TEST_HUGE=1 adds every schedule and real buffers, which take a large GPU or minutes. */
#include "hazards/engines.h"

#include <stdlib.h>
#include <string.h>
#include <tenred/opencl.h>

constexpr int64_t GIB = INT64_C(1) << 30;
constexpr int MAX_RESULTS = 4096;

static const rig *own_rig() {
    return rig_for((target){}, 0);
}

/* The sum, argmax and mean of bytes, over the first axes of a strided source. */
static tenred_reduction_desc describe(int rank, const int64_t *dims, const int64_t *strides,
                                      int reduced_rank) {
    tenred_reduction_desc desc = {
        .axes = {0, 1, 2},
        .axis_count = reduced_rank,
        .outputs = {{.alg = TENRED_SUM}, {.alg = TENRED_ARGMAX}, {.alg = TENRED_MEAN}}};
    assert_ok(tenred_memory_desc_init_strided(&desc.src, TENRED_U8, rank, dims, strides));
    for (int k = 0; k < 3; k++)
        assert_ok(tenred_memory_desc_init(&desc.outputs[k].dst, TENRED_S64, rank - reduced_rank,
                                          dims + reduced_rank, nullptr));
    return desc;
}

typedef struct results {
    int64_t sum[MAX_RESULTS], argmax[MAX_RESULTS], mean[MAX_RESULTS];
} results;

static const results *run(const tenred_reduction_desc *desc, tenred_arg src, const char *schedule) {
    static results got;
    const rig *on = own_rig();
    const tenred_plan_info plan = plan_of(on, desc);
    print_message("%s, %d phases: %s\n", plan.schedule, plan.phase_count,
                  text_of(on, desc, TENRED_TEXT_PROBLEM));
    assert_contains(plan.schedule, schedule);
    tenred_memory *dst = upload(on, memset(&got, 0xA5, sizeof got), sizeof got);
    const tenred_args args = {.src = src,
                              .dst = {{dst, offsetof(results, sum)},
                                      {dst, offsetof(results, argmax)},
                                      {dst, offsetof(results, mean)}}};
    assert_ok(tenred_reduce(on->stream, desc, &args));
    assert_ok(tenred_memory_read(dst, on->stream, 0, &got, sizeof got));
    tenred_memory_destroy(dst);
    return &got;
}

static void counts_pass_32_bits(void **) {
    const int64_t repeats = 2 * GIB + 1;
    const tenred_reduction_desc desc = describe(2, (int64_t[]){2, repeats}, (int64_t[]){1, 0}, 2);
    tenred_memory *src = upload(own_rig(), (uint8_t[]){0, 1}, 2);
    const results *got = run(&desc, (tenred_arg){src, 0}, "");
    assert_int_equal(got->sum[0], 2147483649);
    assert_int_equal(got->argmax[0], 2147483649);
    assert_int_equal(got->mean[0], 0); /* a half, to the even side */
    tenred_memory_destroy(src);
}

/* [n, inner] holds 200s, and 201 in its last row; each row is seen `repeats` times. So the first
 * largest has an index past 2^32, and the sums pass 2^39. */
static void check_repeated(int64_t n, int64_t inner, int64_t spacing, const char *schedule) {
    const int64_t repeats = 4 * GIB / (n - 1) + 1;
    const size_t size = (size_t)(n * inner * spacing), row = (size_t)(inner * spacing);
    uint8_t *bytes = memset(malloc(size), 200, size);
    memset(bytes + size - row, 201, row);
    tenred_memory *src = upload(own_rig(), bytes, size);
    const tenred_reduction_desc desc =
        describe(3, (int64_t[]){n, repeats, inner}, (int64_t[]){inner * spacing, 0, spacing}, 2);
    const results *got = run(&desc, (tenred_arg){src, 0}, schedule);
    for (int64_t i = 0; i < inner; i++) {
        assert_int_equal(got->sum[i], (200 * n + 1) * repeats);
        assert_int_equal(got->argmax[i], (n - 1) * repeats);
        assert_int_equal(got->mean[i], 200);
    }
    tenred_memory_destroy(src);
    free(bytes);
}

static void an_index_passes_32_bits_in_rows(void **) {
    check_repeated(65539, 1, 1, "rows");
}

static void an_index_passes_32_bits_in_other_schedules(void **) {
    check_repeated(65539, 1, 3, "rows");
    check_repeated(65539, 3, 1, "columns");
    check_repeated(1031, 16, 1, "columns");
    check_repeated(7, 1, 1, "");
}

/* Filled on the device. */
static tenred_memory *buffer_of(uint8_t byte, int64_t size) {
    const rig *on = own_rig();
    tenred_memory *memory = upload(on, nullptr, (size_t)size);
    for (int64_t done = 0; done < size; done += GIB) {
        const uint32_t word = byte * 0x01010101U;
        assert_int_equal(clEnqueueFillBuffer(
                             tenred_stream_get_cl_queue(on->stream),
                             tenred_memory_get_cl_buffer(memory), &word, sizeof word, (size_t)done,
                             (size_t)(size - done < GIB ? size - done : GIB), 0, nullptr, nullptr),
                         CL_SUCCESS);
    }
    return memory;
}

static void poke(tenred_memory *memory, int64_t offset, uint8_t byte) {
    assert_ok(tenred_memory_write(memory, own_rig()->stream, (size_t)offset, &byte, 1));
}

static uint8_t peek(tenred_memory *memory, int64_t offset) {
    uint8_t byte = 0;
    assert_ok(tenred_memory_read(memory, own_rig()->stream, (size_t)offset, &byte, 1));
    return byte;
}

constexpr int64_t BUFFER_SIZE = 4 * GIB + GIB / 4;
constexpr int64_t MARK_AT = 4 * GIB + 12345;

/* The buffer holds ones, and a 9 at MARK_AT. It is seen as [n, results] from `offset` on. */
static void check_real(tenred_memory *src, int64_t offset, int64_t n, int64_t n_stride,
                       int64_t count, int64_t result_stride, const char *schedule) {
    const tenred_reduction_desc desc =
        describe(2, (int64_t[]){n, count}, (int64_t[]){n_stride, result_stride}, 1);
    const results *got = run(&desc, (tenred_arg){src, (size_t)offset}, schedule);
    int marked = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t distance = MARK_AT - offset - i * result_stride;
        const bool has_mark =
            distance % n_stride == 0 && distance / n_stride >= 0 && distance / n_stride < n;
        assert_int_equal(got->sum[i], n + (has_mark ? 8 : 0));
        assert_int_equal(got->argmax[i], has_mark ? distance / n_stride : 0);
        marked += has_mark;
    }
    assert_int_equal(marked, 1);
}

static void a_real_source_passes_4_gib(void **) {
    tenred_memory *src = buffer_of(1, BUFFER_SIZE);
    poke(src, MARK_AT, 9);
    check_real(src, 0, BUFFER_SIZE, 1, 1, 1, "rows");
    check_real(src, BUFFER_SIZE - 2, BUFFER_SIZE - 4, -1, 1, 1, "rows");
    check_real(src, 1, BUFFER_SIZE / 1021 - 1, 1, 1021, BUFFER_SIZE / 1021, "rows");
    check_real(src, 0, BUFFER_SIZE / 4096, 4096, 4096, 1, "columns");
    check_real(src, 1, BUFFER_SIZE / 3 - 1, 3, 3, 1, "columns");
    check_real(src, MARK_AT - 1001, 100003, 1, 1, 1, "rows"); /* small, but far in */
    check_real(src, MARK_AT - 4 * GIB, 5, GIB, 7, 1, "");     /* few, but far apart */
    check_real(src, MARK_AT - 4 * GIB - 2, 7, 1, 5, GIB, "");
    tenred_memory_destroy(src);
}

/* More than 2^32 results, each the sum of two bytes; a zero stride repeats one row of them. */
static void a_real_destination_passes_4_gib(void **) {
    const rig *on = own_rig();
    constexpr int WIDTH = 65537;
    constexpr int MARGIN = 5;
    const int64_t height = (BUFFER_SIZE - 2 * MARGIN) / WIDTH, count = height * WIDTH;
    static uint8_t pairs[WIDTH][2];
    for (int i = 0; i < WIDTH; i++) {
        pairs[i][0] = (uint8_t)(1 + i % 97);
        pairs[i][1] = (uint8_t)(i % 101);
    }
    tenred_reduction_desc desc = {.axes = {2}, .axis_count = 1, .outputs = {{.alg = TENRED_SUM}}};
    const int64_t dims[] = {height, WIDTH, 2};
    assert_ok(tenred_memory_desc_init_strided(&desc.src, TENRED_U8, 3, dims, (int64_t[]){0, 2, 1}));
    assert_ok(tenred_memory_desc_init(&desc.outputs[0].dst, TENRED_U8, 2, dims, nullptr));
    tenred_memory *dst = buffer_of(0, BUFFER_SIZE);
    const tenred_args args = {.src.memory = upload(on, pairs, sizeof pairs),
                              .dst = {{dst, MARGIN}}};
    assert_ok(tenred_reduce(on->stream, &desc, &args));

    static uint8_t row[WIDTH], wanted[WIDTH];
    for (int i = 0; i < WIDTH; i++)
        wanted[i] = (uint8_t)(1 + i % 97 + i % 101);
    for (int64_t r = 0; r < height; r++) {
        assert_ok(tenred_memory_read(dst, on->stream, (size_t)(MARGIN + r * WIDTH), row, WIDTH));
        assert_memory_equal(row, wanted, WIDTH);
    }
    assert_int_equal(peek(dst, MARGIN - 1), 0);
    assert_int_equal(peek(dst, MARGIN + count), 0);
    tenred_memory_destroy(args.src.memory);
    tenred_memory_destroy(dst);
}

int main(int argc, char **argv) {
    const struct CMUnitTest anywhere[] = {
        cmocka_unit_test(counts_pass_32_bits),
        cmocka_unit_test(an_index_passes_32_bits_in_rows),
    };
    const struct CMUnitTest on_a_large_device[] = {
        cmocka_unit_test(an_index_passes_32_bits_in_other_schedules),
        cmocka_unit_test(a_real_source_passes_4_gib),
        cmocka_unit_test(a_real_destination_passes_4_gib),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    int failures = cmocka_run_group_tests(anywhere, nullptr, close_rigs);
    if (getenv("TENRED_TEST_HUGE"))
        failures += cmocka_run_group_tests(on_a_large_device, nullptr, close_rigs);
    return failures;
}
