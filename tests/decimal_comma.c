/* A host whose locale writes 1,5. The build makes that locale, in LOCALE_FOLDER. */
#include "support/support.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void numbers_keep_their_points(void **) {
    char text[512];
    setenv("LOCPATH", LOCALE_FOLDER, 1);
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
    snprintf(text, sizeof text, "%g", 1.5);
    assert_string_equal(text, "1,5");

    const tenred_post_op scale = {.kind = TENRED_POST_LINEAR, .alpha = 0.25, .beta = 1000.5};
    tenred_reduction_desc desc = {
        .src = {.type = TENRED_F32, .rank = 1, .dims = {2}},
        .axis_count = TENRED_ALL_AXES,
        .outputs = {{.alg = TENRED_NORM_LP_POWER_P_SUM,
                     .dst = {.type = TENRED_F32},
                     .p = 1.5,
                     .eps = 0.5,
                     .post_ops = &scale,
                     .post_op_count = 1}},
    };
    rig on = rig_open(nullptr);
    tenred_args args = {.src = {.memory = upload(&on, (float[]){4, -9}, 8)},
                        .dst = {{.memory = upload(&on, nullptr, 4)}}};
    float result;
    assert_ok(tenred_reduce(on.stream, &desc, &args));
    assert_ok(tenred_memory_read(args.dst[0].memory, on.stream, 0, &result, 4));
    assert_true(fabs(result - ((8 + 27 + 0.5) * 0.25 + 1000.5)) < 1e-3);

    tenred_primitive_desc *pd;
    assert_ok(tenred_primitive_desc_create(&pd, on.engine, &desc));
    tenred_primitive_desc_print(pd, TENRED_TEXT_PROBLEM, 0, text, sizeof text);
    assert_contains(text, "--p=1.5 --eps=0.5 --attr-post-ops=linear:0.25:1000.5");
    tenred_primitive_desc_destroy(pd);
    tenred_memory_destroy(args.src.memory);
    tenred_memory_destroy(args.dst[0].memory);
    rig_close(&on);
    assert_string_equal(setlocale(LC_NUMERIC, nullptr), "comma");
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_keep_their_points)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
