/* The program cache, and stored binaries. A bad entry costs a rebuild, and nothing else. */
#include "gpu/ocl/binary_store.h"
#include "gpu/ocl/engine.h"
#include "support/matrix.h"
#include "support/shelf.h"

#include <stdlib.h>
#include <string.h>

static shelf binaries;

/* A fresh engine runs one reduction of one program; true if that was loaded. */
static bool start() {
    rig on = rig_open(&(tenred_engine_params){.store = shelf_store(&binaries)});
    assert_reduces(&on, 6, 10, 1);
    tenred_engine_stats stats = tenred_engine_get_stats(on.engine);
    assert_int_equal(stats.programs_compiled + stats.programs_loaded, 1);
    rig_close(&on);
    return stats.programs_loaded == 1;
}

static void a_bad_entry_is_rebuilt_and_replaced(void **) {
    shelf_entry *entry = &binaries.entries[0];
    assert_false(start());
    assert_true(start());
    assert_int_equal(strspn(entry->key, "0123456789abcdef"), strlen(entry->key));

    entry->data[entry->size / 2] ^= 1;
    assert_false(start());
    entry->size /= 2;
    assert_false(start());
    assert_true(start());
}

static bool mentions(const shelf_entry *entry, const char *name) {
    for (size_t i = 0; i + strlen(name) <= entry->size; i++)
        if (memcmp(entry->data + i, name, strlen(name)) == 0)
            return true;
    return false;
}

static void intels_binaries_are_kept_without_their_ir(void **) {
    rig on = rig_open(nullptr);
    const bool is_intel_cpu = on.engine->device.is_intel_cpu;
    rig_close(&on);
    if (!is_intel_cpu)
        skip();
    binaries.count = 0;
    assert_false(start());
    assert_true(mentions(&binaries.entries[0], KERNEL_NAME));
    assert_false(mentions(&binaries.entries[0], "fold_tile"));
    assert_true(start());
}

static bool loads(const tenred_binary_store *store, digest key) {
    size_t size;
    binary_entry *entry = binary_store_load(store, key, &size);
    bool found = entry != nullptr;
    free(entry);
    return found;
}

static void no_damage_goes_unseen(void **) {
    binaries.count = 0;
    const tenred_binary_store store = shelf_store(&binaries);
    const digest key = {1, 2};
    binary_entry *saved = calloc(sizeof *saved + 100, 1);
    binary_store_save(&store, key, saved, 100);
    free(saved);
    shelf_entry *entry = &binaries.entries[0];
    const size_t size = entry->size;
    for (size_t bit = 0; bit < 8 * size; bit++) {
        entry->data[bit / 8] ^= 1U << bit % 8;
        assert_false(loads(&store, key));
        entry->data[bit / 8] ^= 1U << bit % 8;
    }
    for (entry->size = 0; entry->size < 2 * size; entry->size++)
        assert_int_equal(loads(&store, key), entry->size == size);
    entry->size = SIZE_MAX;
    assert_false(loads(&store, key));
}

static void create_and_destroy(tenred_engine *engine, tenred_alg alg) {
    tenred_reduction_desc desc = matrix_desc(6, 10, 1);
    desc.outputs[0].alg = alg;
    tenred_primitive_destroy(make_primitive(engine, &desc));
}

static void another_programs_entry_is_not_used(void **) {
    binaries.count = 0;
    rig on = rig_open(&(tenred_engine_params){.store = shelf_store(&binaries)});
    create_and_destroy(on.engine, TENRED_SUM);
    create_and_destroy(on.engine, TENRED_MAX);
    rig_close(&on);
    shelf_entry *entries = binaries.entries;
    memcpy(entries[0].data, entries[1].data, entries[1].size);
    entries[0].size = entries[1].size;
    assert_false(start());
}

static void the_least_recently_used_program_goes(void **) {
    static const struct {
        tenred_alg alg;
        uint64_t compiled;
    } steps[] = {{TENRED_SUM, 1}, {TENRED_MAX, 2}, {TENRED_SUM, 2},
                 {TENRED_MIN, 3}, {TENRED_SUM, 3}, {TENRED_MAX, 4}};
    rig on = rig_open(&(tenred_engine_params){.max_programs = 2});
    for (int i = 0; i < COUNT_OF(steps); i++) {
        create_and_destroy(on.engine, steps[i].alg);
        assert_int_equal(tenred_engine_get_stats(on.engine).programs_compiled, steps[i].compiled);
        assert_in_range(tenred_engine_get_stats(on.engine).programs_cached, 1, 2);
    }
    rig_close(&on);
}

static void a_failed_build_gives_its_log_and_is_not_kept(void **) {
    rig on = rig_open(nullptr);
    tenred_reduction_desc desc = matrix_desc(6, 10, 1);
    desc.outputs[0].alg = TENRED_CUSTOM;
    desc.reducer.source = "typedef float state;\nstate identity(void) { return misspelt; }\n";
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_fails(tenred_reduce(on.stream, &desc, &(tenred_args){}), TENRED_BUILD_FAILED,
                     "misspelt");
        assert_contains(tenred_last_error(), "reducer:2:");
        assert_int_equal(tenred_engine_get_stats(on.engine).programs_cached, 0);
    }
    rig_close(&on);
}

/* The descriptor stays at its address, as does its post-op. */
static void tenred_reduce_sees_every_change_of_a_descriptor(void **) {
    rig on = rig_open(nullptr);
    matrix made = matrix_make(6, 10, 1, 1);
    tenred_post_op shift = {.kind = TENRED_POST_LINEAR, .alpha = 1};
    made.desc.outputs[0].post_ops = &shift;
    made.desc.outputs[0].post_op_count = 1;
    tenred_args args = matrix_upload(&on, &made);
    for (int beta = 1; beta <= 2; beta++) {
        shift.beta = beta;
        for (int row = 0; row < 6; row++)
            made.sums[row]++;
        assert_ok(tenred_reduce(on.stream, &made.desc, &args));
        assert_sums(on.stream, &made, args.dst[0]);
    }
    uint64_t *const reserved[] = {&shift.reserved[1], &made.desc.outputs[0].reserved[3],
                                  &made.desc.src.reserved[1], &made.desc.reducer.reserved[1],
                                  &made.desc.reserved[15]};
    for (int i = 0; i < COUNT_OF(reserved); i++) {
        *reserved[i] = 1;
        assert_invalid(tenred_reduce(on.stream, &made.desc, &args), "reserved");
        *reserved[i] = 0;
    }
    made.desc.outputs[0].post_ops = nullptr;
    assert_invalid(tenred_reduce(on.stream, &made.desc, &args), "post_op");
    args_destroy(&args);
    matrix_free(&made);
    rig_close(&on);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_entry_is_rebuilt_and_replaced),
        cmocka_unit_test(intels_binaries_are_kept_without_their_ir),
        cmocka_unit_test(no_damage_goes_unseen),
        cmocka_unit_test(another_programs_entry_is_not_used),
        cmocka_unit_test(the_least_recently_used_program_goes),
        cmocka_unit_test(a_failed_build_gives_its_log_and_is_not_kept),
        cmocka_unit_test(tenred_reduce_sees_every_change_of_a_descriptor),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
