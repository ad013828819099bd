/* Memory descriptors and tags. Expected strides are worked out by hand from oneDNN's rules. */
#include "common/memory_desc.h"
#include "support/support.h"

static const int64_t dims[TENRED_MAX_DIMS] = {2, 17, 3, 5, 7, 1, 2, 1, 2, 1, 2, 3};

static tenred_memory_desc from_tag(int rank, const char *tag) {
    tenred_memory_desc md;
    assert_ok(tenred_memory_desc_init(&md, TENRED_F32, rank, dims, tag));
    return md;
}

static void tags_give_strides_and_padding(void **) {
    static const struct {
        const char *tag;
        int64_t strides[4];
        int64_t padded_dims[4];
    } cases[] = {
        {nullptr, {255, 15, 5, 1}, {2, 17, 3, 5}},
        {"acdb", {255, 1, 85, 17}, {2, 17, 3, 5}},
        {"dcba", {1, 2, 34, 102}, {2, 17, 3, 5}},
        {"aBcd16b", {480, 240, 80, 16}, {2, 32, 3, 5}},
        {"Acdb8a", {2040, 8, 680, 136}, {8, 17, 3, 5}},
        {"ABcd4b16a4b", {7680, 3840, 1280, 256}, {16, 32, 3, 5}},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        tenred_memory_desc md = from_tag(4, cases[i].tag);
        const int64_t *padded = cases[i].padded_dims;
        assert_int_equal(md.layout, TENRED_LAYOUT_STRIDED);
        assert_memory_equal(md.strides, cases[i].strides, sizeof cases[i].strides);
        assert_memory_equal(md.padded_dims, padded, sizeof cases[i].padded_dims);
        assert_int_equal(tenred_memory_desc_size(&md),
                         4 * padded[0] * padded[1] * padded[2] * padded[3]);
    }
    const tenred_block blocks[] = {{1, 4}, {0, 16}, {1, 4}};
    tenred_memory_desc md = from_tag(4, "ABcd4b16a4b");
    assert_int_equal(md.block_count, 3);
    assert_memory_equal(md.blocks, blocks, sizeof blocks);
}

static void other_spellings_mean_the_plain_tag(void **) {
    static const struct {
        int rank;
        const char *tag;
        const char *plain;
    } cases[] = {
        {0, "abx", "abx"},         {1, "aBx16b", "a"},
        {1, "ABx32a32b", "A32a"},  {2, "axb", "ab"},
        {5, "axb", "acdeb"},       {4, "xba", "cdba"},
        {12, "x", "abcdefghijkl"}, {4, "nhwc", "acdb"},
        {4, "chwn", "bcda"},       {3, "nwc", "acb"},
        {4, "nChw16c", "aBcd16b"}, {4, "hwio", "cdba"},
        {3, "ntc", "bac"},         {5, "gOIhw8i8o", "aBCde8c8b"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        tenred_memory_desc md = from_tag(cases[i].rank, cases[i].tag);
        tenred_memory_desc plain = from_tag(cases[i].rank, cases[i].plain);
        assert_memory_equal(&md, &plain, sizeof md);
        char printed[64];
        assert_true(memory_desc_print_tag(&(text){printed, sizeof printed, 0}, &md));
        assert_string_equal(printed, cases[i].plain);
    }
}

static void wrong_tags_say_what_is_wrong(void **) {
    static const char *const cases[][2] = {
        {"", "names 0 dimensions"},
        {"abc", "names 3 dimensions, but the rank is 4"},
        {"abcb", "'b' appears twice"},
        {"axbx", "'x' appears twice"},
        {"abce", "'d' is missing"},
        {"abcz", "its letters must be"},
        {"ab cd", "its letters must be"},
        {"aBcd", "'b' is a capital, but has no block"},
        {"abcd4b", "named by a capital"},
        {"aBcd0b", "\"0b\" does not start with a block"},
        {"aBcd16", "\"16\" does not start with a block"},
        {"aBcd16B", "\"16B\" does not start with a block"},
        {"aBcd16bb", "\"b\" does not start with a block"},
        {"aBcd99999999999999999999b", "does not start with a block"},
        {"aBx2b2b2b2b2b2b2b2b2b2b2b2b2b", "more than 12 blocks"},
        {"aBx2000000000b2000000000b", "2^60"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        tenred_memory_desc md = {.rank = -7};
        assert_invalid(tenred_memory_desc_init(&md, TENRED_F32, 4, dims, cases[i][0]), cases[i][1]);
        assert_int_equal(md.rank, -7);
    }
}

static void spans_follow_any_strides(void **) {
    static const struct {
        int64_t dims[2];
        int64_t strides[2];
        size_t size;
        size_t origin;
    } cases[] = {
        {{2, 20}, {32, 1}, 104, 0}, {{3, 4}, {0, 1}, 8, 0},   {{3, 4}, {-4, 1}, 24, 16},
        {{3, 4}, {-4, -1}, 24, 22}, {{0, 4}, {-4, -1}, 0, 0}, {{1, 1}, {-9, 9}, 2, 0},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        tenred_memory_desc md;
        assert_ok(
            tenred_memory_desc_init_strided(&md, TENRED_F16, 2, cases[i].dims, cases[i].strides));
        assert_int_equal(tenred_memory_desc_size(&md), cases[i].size);
        assert_int_equal(tenred_memory_desc_origin(&md), cases[i].origin);
    }
    tenred_memory_desc any = from_tag(4, "any");
    assert_int_equal(any.layout, TENRED_LAYOUT_ANY);
    assert_int_equal(tenred_memory_desc_size(&any), 0);
    assert_int_equal(tenred_memory_desc_size(&(tenred_memory_desc){.type = TENRED_S64}), 8);
}

static void wrong_descriptors_are_refused(void **) {
#define VECTOR .type = TENRED_F32, .rank = 1, .dims = {5}
#define STRIDED .layout = TENRED_LAYOUT_STRIDED
    static const struct {
        tenred_memory_desc md;
        const char *message;
    } cases[] = {
        {{.rank = 1}, "src: type 0"},
        {{.type = TENRED_BOOL + 1}, "type 16"},
        {{.type = TENRED_U8, .rank = 13}, "rank 13"},
        {{.type = TENRED_U8, .rank = -1}, "rank -1"},
        {{.type = TENRED_U8, .rank = 1, .dims = {-3}}, "extent -3"},
        {{VECTOR, .layout = 3}, "layout 3"},
        {{VECTOR, .reserved = {0, 1}}, "reserved[1]"},
        {{VECTOR, .strides = {2}}, "`strides` is set"},
        {{VECTOR, .padded_dims = {8}}, "`padded_dims` is set"},
        {{VECTOR, .block_count = 1, .blocks = {{0, 4}}}, "`blocks` is set"},
        {{VECTOR, STRIDED, .block_count = 13}, "block_count 13"},
        {{VECTOR, STRIDED, .block_count = 1, .blocks = {{1, 4}}}, "of dimension 1"},
        {{VECTOR, STRIDED, .block_count = 1, .blocks = {{0, 0}}}, "size 0"},
        {{VECTOR, STRIDED, .padded_dims = {4}}, "padded to 4"},
        {{VECTOR, STRIDED, .block_count = 1, .blocks = {{0, 4}}, .padded_dims = {6}},
         "padded to 6"},
        {{VECTOR, STRIDED, .strides = {INT64_MIN}}, "2^60"},
        {{VECTOR, STRIDED, .strides = {INT64_C(1) << 57}}, "2^60"},
        {{.type = TENRED_F64, .rank = 1, .dims = {INT64_C(1) << 58}}, "2^60"},
        {{.type = TENRED_U8, .rank = 2, .dims = {INT64_C(1) << 32, INT64_C(1) << 32}}, "2^60"},
        {{.type = TENRED_U8, .rank = 2, .dims = {INT64_C(1) << 32, INT64_C(1) << 32}, STRIDED},
         "2^60"},
        {{.type = TENRED_U8, .rank = 3, .dims = {0, INT64_C(1) << 32, INT64_C(1) << 32}}, "2^60"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        tenred_memory_desc md;
        assert_invalid(memory_desc_complete(&md, &cases[i].md, "src"), cases[i].message);
        assert_int_equal(tenred_memory_desc_size(&cases[i].md), 0);
    }
}

static void names_cover_their_enums(void **) {
    assert_null(tenred_type_get_info(0));
    assert_null(tenred_type_get_info(TENRED_BOOL + 1));
    for (tenred_type type = TENRED_F32; type <= TENRED_BOOL; type++)
        assert_non_null(tenred_type_get_info(type)->name);
    assert_null(tenred_post_op_get_info(-1));
    assert_null(tenred_post_op_get_info(TENRED_POST_SELECT + 1));
    for (tenred_post_op_kind kind = TENRED_POST_SUM; kind <= TENRED_POST_SELECT; kind++)
        assert_non_null(tenred_post_op_get_info(kind)->name);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tags_give_strides_and_padding),
        cmocka_unit_test(other_spellings_mean_the_plain_tag),
        cmocka_unit_test(wrong_tags_say_what_is_wrong),
        cmocka_unit_test(spans_follow_any_strides),
        cmocka_unit_test(wrong_descriptors_are_refused),
        cmocka_unit_test(names_cover_their_enums),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
