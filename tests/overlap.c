/* The overlap test, against marking every byte. */
#include "common/overlap.h"
#include "support/support.h"

#include <string.h>

constexpr int ARENA = 8192;

/* Sets `bit` in each byte of the tensor whose element zero is at `at`, from dimension `dim` on. */
static void mark(unsigned char *at, const tenred_memory_desc *md, int dim, int bit) {
    int size = tenred_type_get_info(md->type)->size;
    int block = md->block_count > 0 ? md->blocks[0].size : 1;
    if (dim == md->rank) {
        for (int byte = 0; byte < size * block; byte++)
            at[byte] |= bit;
        return;
    }
    int64_t steps = md->padded_dims[dim] / (dim == 0 ? block : 1);
    for (int64_t i = 0; i < steps; i++)
        mark(at + i * md->strides[dim] * size, md, dim + 1, bit);
}

static tenred_memory_desc random_view(uint64_t *seed) {
    static const tenred_type types[] = {TENRED_U8, TENRED_F16, TENRED_F32};
    tenred_memory_desc md = {.type = types[random_below(seed, 3)],
                             .rank = (int)random_below(seed, 4),
                             .layout = TENRED_LAYOUT_STRIDED};
    for (int dim = 0; dim < md.rank; dim++) {
        md.dims[dim] = 1 + random_below(seed, 5);
        md.strides[dim] = random_below(seed, 61) - 20;
    }
    if (md.rank > 0 && random_below(seed, 4) == 0)
        md.blocks[md.block_count++] = (tenred_block){0, 2};
    assert_ok(memory_desc_complete(&md, &md, "view"));
    return md;
}

static void agrees_with_marking_bytes(void **) {
    uint64_t seed = 1;
    int seen[OVERLAP_UNDECIDED + 1] = {};
    for (int round = 0; round < 20000; round++) {
        tenred_memory_desc a = random_view(&seed);
        tenred_memory_desc b = random_view(&seed);
        int64_t distance = random_below(&seed, 161) - 80;
        unsigned char arena[ARENA] = {};
        mark(arena + ARENA / 2, &a, 0, 1);
        mark(arena + ARENA / 2 + distance, &b, 0, 2);
        overlap found = find_overlap(&a, &b, distance);
        assert_int_equal(found, memchr(arena, 3, ARENA) ? OVERLAP_FOUND : OVERLAP_NONE);
        seen[found]++;
    }
    assert_true(seen[OVERLAP_FOUND] > 1000 && seen[OVERLAP_NONE] > 1000);
}

static tenred_memory_desc matrix_view(int64_t rows, int64_t columns, int64_t pitch, int64_t step) {
    tenred_memory_desc md;
    assert_ok(tenred_memory_desc_init_strided(&md, TENRED_F32, 2, (int64_t[]){rows, columns},
                                              (int64_t[]){pitch, step}));
    return md;
}

static void decides_huge_views_of_one_array(void **) {
    const int64_t million = 1000000;
    tenred_memory_desc half = matrix_view(million, million, 2 * million, 1);
    assert_int_equal(find_overlap(&half, &half, 4 * million), OVERLAP_NONE);
    assert_int_equal(find_overlap(&half, &half, 4 * million - 4), OVERLAP_FOUND);
    tenred_memory_desc even = matrix_view(million, million, 2 * million + 2, 2);
    tenred_memory_desc fourth = matrix_view(million, million / 2, 2 * million + 2, 4);
    assert_int_equal(find_overlap(&even, &even, 4), OVERLAP_NONE);
    assert_int_equal(find_overlap(&even, &fourth, 4), OVERLAP_NONE);
    assert_int_equal(find_overlap(&even, &fourth, 8), OVERLAP_FOUND);
}

static void gives_up_on_a_long_search(void **) {
    tenred_memory_desc a = matrix_view(1, 1000000, 0, 4);
    tenred_memory_desc b = matrix_view(1, 1000000, 0, 6);
    assert_int_equal(find_overlap(&a, &b, 4), OVERLAP_UNDECIDED);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_marking_bytes),
        cmocka_unit_test(decides_huge_views_of_one_array),
        cmocka_unit_test(gives_up_on_a_long_search),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
