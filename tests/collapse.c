/* Collapse: the blocks that a source comes down to, and that they still name every element. */
#include "common/collapse.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

#define DIMS(...) COUNT_OF(((int64_t[]){__VA_ARGS__})), ((int64_t[]){__VA_ARGS__})

static tenred_memory_desc tagged(int rank, const int64_t *dims, const char *tag) {
    tenred_memory_desc md;
    assert_ok(tenred_memory_desc_init(&md, TENRED_F32, rank, dims, tag));
    return md;
}

static tenred_memory_desc strided(int rank, const int64_t *dims, const int64_t *strides) {
    tenred_memory_desc md;
    assert_ok(tenred_memory_desc_init_strided(&md, TENRED_F32, rank, dims, strides));
    return md;
}

/* `axes` has a digit for each. */
static shape collapsed(tenred_memory_desc src, const char *axes, bool uses_index) {
    tenred_reduction_desc desc = {.src = src, .outputs = {{.alg = TENRED_SUM}}};
    for (; axes[desc.axis_count]; desc.axis_count++) {
        desc.axes[desc.axis_count] = axes[desc.axis_count] - '0';
        src.dims[desc.axes[desc.axis_count]] = 1;
    }
    desc.outputs[0].dst = tagged(src.rank, src.dims, nullptr);
    const device_caps device = typical_device(TENRED_PROFILE_GENERIC);
    problem job;
    assert_ok(problem_init(&job, &desc, &device));
    shape form;
    collapse(&form, &job, uses_index);
    problem_release(&job);
    return form;
}

static void print_blocks(text *out, const blocks *all) {
    for (int i = 0; i < all->count; i++)
        text_printf(out, " %d:%d", (int)all->at[i].size, (int)all->at[i].stride);
}

/* `wanted` lists size:stride, fastest first. */
static void assert_blocks(shape form, const char *wanted) {
    char got[256];
    text out = {got, sizeof got, 0};
    text_append(&out, form.reduces_fastest ? "rows: kept" : "columns: kept");
    print_blocks(&out, &form.kept);
    text_append(&out, ", reduced");
    print_blocks(&out, &form.reduced);
    assert_string_equal(got, wanted);
}

static void neighbours_merge(void **) {
    const tenred_memory_desc nchw = tagged(DIMS(2, 3, 5, 7), "abcd");
    assert_blocks(collapsed(nchw, "0123", false), "rows: kept, reduced 210:1");
    assert_blocks(collapsed(nchw, "23", false), "rows: kept 6:35, reduced 35:1");
    assert_blocks(collapsed(nchw, "1", false), "columns: kept 35:1 2:105, reduced 3:35");
    assert_blocks(collapsed(nchw, "023", false), "rows: kept 3:35, reduced 35:1 2:105");
    assert_blocks(collapsed(nchw, "", false), "columns: kept 210:1, reduced");
    assert_blocks(collapsed(tagged(DIMS(2, 3, 5, 7), "acdb"), "023", false),
                  "columns: kept 3:1, reduced 70:3");
    assert_blocks(collapsed(tagged(DIMS(1, 5, 1, 7, 1), nullptr), "13", false),
                  "rows: kept, reduced 35:1");
}

static void an_index_merges_only_in_its_own_order(void **) {
    const tenred_memory_desc src = tagged(DIMS(5, 7), "ab");
    assert_blocks(collapsed(src, "01", true), "rows: kept, reduced 35:1");
    assert_blocks(collapsed(src, "10", true), "rows: kept, reduced 7:1 5:7");
    assert_blocks(collapsed(src, "10", false), "rows: kept, reduced 35:1");
}

static void blocks_expand_and_padding_stays_apart(void **) {
    const tenred_memory_desc full = tagged(DIMS(2, 32, 3, 5), "aBcd16b");
    const tenred_memory_desc padded = tagged(DIMS(2, 17, 3, 5), "aBcd16b");
    assert_blocks(collapsed(full, "23", false), "columns: kept 16:1 4:240, reduced 15:16");
    assert_blocks(collapsed(full, "123", false), "rows: kept 2:480, reduced 480:1");
    assert_blocks(collapsed(padded, "123", false), "rows: kept 2:480, reduced 16:1 15:16 2:240");
    assert_int_equal(collapsed(full, "123", false).padded_dims, 0);
    assert_int_equal(collapsed(padded, "123", false).padded_dims, 1 << 1);
    /* An extent within one block needs no padding. */
    assert_blocks(collapsed(tagged(DIMS(2, 3, 5), "aBc16b"), "1", false),
                  "rows: kept 10:16, reduced 3:1");
}

static void negative_strides_turn_round_and_zero_strides_come_last(void **) {
    const shape reversed = collapsed(strided(DIMS(5, 7), (int64_t[]){-7, -1}), "01", true);
    assert_blocks(reversed, "rows: kept, reduced 35:1");
    assert_int_equal(reversed.offset, -34);
    assert_int_equal(reversed.index, 34);
    assert_int_equal(reversed.reduced.at[0].index_stride, -1);
    assert_blocks(collapsed(strided(DIMS(3, 5, 7), (int64_t[]){0, 2, 0}), "012", false),
                  "rows: kept, reduced 5:2 21:0");
}

static int64_t offset_of(const tenred_memory_desc *md, const int64_t *coordinates) {
    int64_t rest[TENRED_MAX_DIMS], offset = 0, stride = 1;
    memcpy(rest, coordinates, sizeof rest);
    for (int i = md->block_count - 1; i >= 0; stride *= md->blocks[i--].size) {
        offset += rest[md->blocks[i].dim] % md->blocks[i].size * stride;
        rest[md->blocks[i].dim] /= md->blocks[i].size;
    }
    for (int dim = 0; dim < md->rank; dim++)
        offset += rest[dim] * md->strides[dim];
    return offset;
}

typedef struct element {
    int64_t offset, index;
    int64_t coordinates[TENRED_MAX_DIMS];
} element;

static void move_along(element *e, const blocks *all, int64_t number) {
    for (int i = 0; i < all->count; number /= all->at[i++].size) {
        const int64_t position = number % all->at[i].size;
        e->offset += position * all->at[i].stride;
        e->index += position * all->at[i].index_stride;
        e->coordinates[all->at[i].dim] += position * all->at[i].weight;
    }
}

/* Walks the blocks, and checks each element against the descriptor. Returns how many are real. */
static int64_t walk_elements(const tenred_memory_desc *src, const char *axes, int64_t result) {
    const shape form = collapsed(*src, axes, true);
    int64_t real = 0, index_sum = 0;
    for (int64_t n = 0; n < blocks_size(&form.reduced, 0); n++) {
        element e = {form.offset, form.index, {}};
        memcpy(e.coordinates, form.coordinates, sizeof e.coordinates);
        move_along(&e, &form.digits, result);
        move_along(&e, &form.reduced, n);
        bool is_padding = false;
        for (int dim = 0; dim < src->rank; dim++)
            is_padding |= (form.padded_dims >> dim & 1) && e.coordinates[dim] >= src->dims[dim];
        if (is_padding)
            continue;
        int64_t rest = e.index;
        for (int i = (int)strlen(axes) - 1; i >= 0; rest /= src->dims[axes[i--] - '0'])
            e.coordinates[axes[i] - '0'] = rest % src->dims[axes[i] - '0'];
        assert_int_equal(rest, 0);
        assert_int_equal(e.offset, offset_of(src, e.coordinates));
        index_sum += e.index;
        real++;
    }
    assert_int_equal(index_sum, real * (real - 1) / 2);
    return real;
}

static void the_blocks_name_every_element(void **) {
    static const char *const tags[] = {"abc", "cab", "aBc4b", "ACb2a3c", "BCa2b2c3b", "Cba4c"};
    static const char *const axes[] = {"", "0", "1", "2", "01", "10", "02", "21", "012", "201"};
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        int64_t dims[3];
        for (int dim = 0; dim < 3; dim++)
            dims[dim] = 1 + random_below(&seed, 9);
        tenred_memory_desc src = tagged(3, dims, tags[random_below(&seed, COUNT_OF(tags))]);
        for (int dim = 0; dim < 3; dim++)
            src.strides[dim] *= random_below(&seed, 2) ? 1 : random_below(&seed, 5) - 2;
        const char *reduced = axes[random_below(&seed, COUNT_OF(axes))];
        const shape form = collapsed(src, reduced, true);
        int64_t real = 0;
        for (int64_t result = 0; result < blocks_size(&form.kept, 0); result++)
            real += walk_elements(&src, reduced, result);
        assert_int_equal(real, dims[0] * dims[1] * dims[2]);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neighbours_merge),
        cmocka_unit_test(an_index_merges_only_in_its_own_order),
        cmocka_unit_test(blocks_expand_and_padding_stays_apart),
        cmocka_unit_test(negative_strides_turn_round_and_zero_strides_come_last),
        cmocka_unit_test(the_blocks_name_every_element),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
