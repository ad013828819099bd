/* The order of the additions shows in a result's last bits. It must not depend on the run or,
 * under batch_invariant, on the batch. */
#include "hazards/hazards.h"

#include <stdlib.h>
#include <string.h>

constexpr int DISTINCT_ITEMS = 3;

static const kit invariant = {
    .desc = {.src.type = TENRED_F32,
             .outputs = {{OUTPUT(SUM, F32)}, {OUTPUT(VAR, F32)}, {OUTPUT(LOGSUMEXP, F32)}},
             .batch_invariant = true}};

/* A batch of items of [n, inner], of which number i holds the data of (first + i) % DISTINCT_ITEMS.
 */
typedef struct batch {
    int64_t size, n, inner;
    int first;
    int skew; /* in elements */
} batch;

static tenred_arg upload_batch(const rig *on, batch b) {
    const int64_t item_length = b.n * b.inner;
    const size_t size = (size_t)(b.skew + b.size * item_length) * sizeof(float);
    float *values = calloc(size, 1);
    for (int64_t item = 0; item < b.size; item++) {
        uint64_t seed = (uint64_t)((b.first + item) % DISTINCT_ITEMS);
        for (int64_t i = 0; i < item_length; i++)
            values[b.skew + item * item_length + i] =
                (float)random_below(&seed, 1 << 24) / 2e6F - 4;
    }
    tenred_arg src = {upload(on, values, size), (size_t)b.skew * sizeof(float)};
    free(values);
    return src;
}

/* Returns the f32 results, output by output. */
static uint32_t *reduce_batch(const rig *on, const kit *uses, batch b, int min_phases) {
    const layout in = along_middle(uses, "abc", b.size, b.n, b.inner);
    const tenred_reduction_desc desc = describe(uses, &in);
    assert_true(plan_of(on, &desc).phase_count >= min_phases);
    const size_t each = (size_t)(b.size * b.inner) * sizeof(float);
    uint32_t *results = calloc(TENRED_MAX_OUTPUTS, each);
    tenred_memory *memory = upload(on, results, TENRED_MAX_OUTPUTS * each);
    tenred_args args = {.src = upload_batch(on, b)};
    for (size_t k = 0; k < TENRED_MAX_OUTPUTS && desc.outputs[k].alg; k++)
        args.dst[k] = (tenred_arg){memory, k * each};
    assert_ok(tenred_reduce(on->stream, &desc, &args));
    assert_ok(tenred_memory_read(memory, on->stream, 0, results, TENRED_MAX_OUTPUTS * each));
    assert_int_not_equal(results[0], 0);
    tenred_memory_destroy(args.src.memory);
    tenred_memory_destroy(memory);
    return results;
}

static void compare_batches(const rig *on, int64_t n, int64_t inner) {
    static const int64_t sizes[] = {1, 2, 7, 33, 300, 5000};
    const int min_phases = n > 100000 ? 2 : 1;
    uint32_t *wanted =
        reduce_batch(on, &invariant, (batch){DISTINCT_ITEMS, n, inner, 0, 0}, min_phases);
    for (int i = 0; i < COUNT_OF(sizes) && sizes[i] * n * inner < 1 << 23; i++) {
        const batch b = {sizes[i], n, inner, i % DISTINCT_ITEMS, (i + 1) % 4};
        uint32_t *got = reduce_batch(on, &invariant, b, min_phases);
        for (int64_t k = 0; k < TENRED_MAX_OUTPUTS; k++) {
            for (int64_t item = 0; item < b.size; item++) {
                int64_t twin = k * DISTINCT_ITEMS + (b.first + item) % DISTINCT_ITEMS;
                assert_memory_equal(got + (k * b.size + item) * inner, wanted + twin * inner,
                                    (size_t)inner * sizeof *got);
            }
        }
        free(got);
    }
    free(wanted);
}

void a_batch_changes_no_bits(void **) {
    static const int64_t items[][2] = {{200003, 1}, {1031, 1},   {7, 1},
                                       {37, 3},     {100003, 3}, {263, 67}};
    target targets[MAX_TARGETS];
    for (int i = 0, count = targets_for_examples(targets); i < count; i++) {
        for (int k = 0; k < (runs_full_matrix() ? COUNT_OF(items) : 1); k++)
            compare_batches(rig_for(targets[i], 0), items[k][0], items[k][1]);
    }
}

void runs_repeat_their_bits(void **) {
    const batch rows = {.size = 1, .n = 1 << 20, .inner = 1};
    target targets[MAX_TARGETS];
    for (int i = 0, count = targets_for_examples(targets); i < count; i++) {
        uint32_t *first = reduce_batch(rig_for(targets[i], 0), &f32_sums, rows, 2);
        for (int run = 0; run < 20; run++) {
            uint32_t *again = reduce_batch(rig_for(targets[i], 0), &f32_sums, rows, 2);
            assert_memory_equal(again, first, TENRED_MAX_OUTPUTS * sizeof *first);
            free(again);
        }
        free(first);
    }
}
