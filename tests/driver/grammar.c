/* The words of `tenred bench`, which mode L lists without a device. */
#include "command.h"

#include "driver/problem.h"

#include <stdlib.h>
#include <string.h>

static int64_t count_of(const char *words) {
    assert_exit(bench("--mode=L %s", words), EXIT_DONE, "");
    return summary_count("listed");
}

static void assert_lists(const char *words, const char *line) {
    assert_int_equal(count_of(words), 1);
    *strchr(output, '\n') = '\0';
    assert_string_equal(strstr(output, "--mode=L ") + strlen("--mode=L "), line);
}

static void lists_multiply(void **) {
    assert_int_equal(count_of("4:1"), 1);
    assert_int_equal(count_of("--alg=sum,max,min --sdt=f32,s8 4:1 5:1"), 12);
    assert_int_equal(count_of("--alg=sum,max 4:1 --sdt=f32,s8 5:1"), 2 + 4);
    assert_int_equal(count_of("--alg=sum,max 4:1 --alg= 5:1"), 2 + 1);
    assert_int_equal(count_of("--alg=sum,max --stag=abx,axb --reset 4:1"), 1);
    assert_int_equal(count_of("--attr-post-ops=,sum,relu+abs 4:1"), 3);
    assert_int_equal(count_of("--alg=mean+var,min+max --axes=0,1 --scalars=1,2 4x4:1x1"), 2);
    assert_int_equal(count_of("--random=17 4:1"), 18);
}

static void each_combination_comes_once(void **) {
    count_of("--alg=min,max --sdt=s8,u8 4:1 5:1");
    const char *at = output;
    static const char *const lines[] = {
        "min --sdt=s8 4:1", "min --sdt=u8 4:1", "max --sdt=s8 4:1", "max --sdt=u8 4:1",
        "min --sdt=s8 5:1", "min --sdt=u8 5:1", "max --sdt=s8 5:1", "max --sdt=u8 5:1",
    };
    for (int i = 0; i < COUNT_OF(lines); i++)
        assert_non_null(at = strstr(at, lines[i]));
}

static void a_line_holds_what_repeats_its_case(void **) {
    assert_lists("--reduction --allow-enum-tags-only=0 --attr-fpmath=bf16:true --sdt=f32 4:1",
                 "4:1");
    assert_lists("--profile=amd --alg=max --reset 4:1", "--profile=amd 4:1");
    assert_lists("--alg=REDUCTION_Prod 2x3x4:2", "--alg=REDUCTION_Prod 2x3x4:2x1x1");
    assert_lists("scalar:scalar", "scalar:scalar");
    assert_lists("4:1_n\"any\ttext*9\"", "4:1_n\"any text*9\"");
    assert_lists("--alg=min 4:1 --alg=max # 5:1", "--alg=max 4:1");
    assert_lists("4:1n", "4:1");
    assert_lists("4:1_nit's$HOME", "4:1_n'it'\\''s$HOME'");
    assert_lists("--match=^[^5]*$ 5:1 4:1", "4:1");
}

static void start_skips_and_keeps_the_numbers(void **) {
    assert_int_equal(count_of("--start=2 4:1 5:1 6:1"), 1);
    assert_int_equal(summary_count("skipped"), 2);
    assert_contains(output, "2:LISTED");
}

static void wrong_words_name_themselves(void **) {
    static const char *const refusals[][2] = {
        {"--colour=red 4:1", "--colour=red is not a flag"},
        {"--alg 4:1", "--alg needs a value"},
        {"--alg=sum,median 4:1", "'median' is none of sum|"},
        {"--alg=sum+sum+sum+sum+sum 4:1", "more than 4 parts"},
        {"--sdt=f24 4:1", "--sdt=f24"},
        {"--stag=aBx 4:1", "tag \"aBx\""},
        {"--dtag=abx/aax 4:1", "'a' appears twice"},
        {"--p=1;5 4:1", "'1;5' is not a number"},
        {"--eps=1e999 4:1", "too large"},
        {"--attr-post-ops=relu+wobble 4:1", "'wobble'"},
        {"--attr-post-ops=add 4:1", "type is missing"},
        {"--attr-post-ops=add:f32:per_row 4:1", "'per_row'"},
        {"--attr-post-ops=add:f32:0:q 4:1", "tag \"q\""},
        {"--attr-post-ops=linear:1:2:3 4:1", "two numbers at most"},
        {"--offsets=-1 4:1", "the least is 0"},
        {"--max-fold=1 4:1", "the least is 2"},
        {"--engine=fpga 4:1", "'fpga'"},
        {"--mode=Q 4:1", "'Q' is none"},
        {"--match=( 4:1", "--match=("},
        {"--perf-template=%speed% 4:1", "'speed'"},
        {"--perf-template=%time 4:1", "not closed"},
        {"--random-bytes=2M:1M 4:1", "least comes first"},
        {"4x4", "problem '4x4'"},
        {"4x-4:1", "-4 is too small"},
        {"4xx4:1", "'' is not an integer"},
        {"4:1x1", "DST has 2 dimensions"},
        {"99999999999999999999:1", "too large"},
        {"1x1x1x1x1x1x1x1x1x1x1x1x1:1", "more than 12"},
        {"4:1_na\nb", "line break"},
        {"--alg=max", "no problem"},
        /* Nothing runs before the whole line has been read. */
        {"4:1 --colour 5:1", "--colour"},
        {"4:1 --alg=max 5:1 --sdt=s8", "--sdt=s8 comes after the last problem"},
    };
    for (int i = 0; i < COUNT_OF(refusals); i++) {
        assert_exit(bench("--mode=L %s", refusals[i][0]), EXIT_USAGE, refusals[i][1]);
        assert_null(strstr(output, "LISTED"));
    }
    assert_exit(bench("--mode=L 4:1_n%0*d", MAX_NAME_LENGTH, 0), EXIT_DONE, "");
    assert_exit(bench("--mode=L 4:1_n%0*d", MAX_NAME_LENGTH + 1, 0), EXIT_USAGE, "longer than 600");
}

static void post_ops_keep_their_parts(void **) {
    static post_op_chain chain;
    assert_true(parse_post_ops(span_of("sum+ELTWISE_linear:1e+2:-3:1+binary_mul:s8:per_oc:aBx8b+"
                                       "select:f16.3.axb:1.bax+select:u8+sum:0"),
                               &chain));
    const post_op_request *op = chain.ops;
    assert_int_equal(chain.count, 6);
    assert_true(op[0].kind == TENRED_POST_SUM && op[0].alpha == 1 && op[5].alpha == 0);
    assert_true(op[1].kind == TENRED_POST_LINEAR && op[1].alpha == 100 && op[1].beta == -3);
    assert_true(op[2].operand.type == TENRED_S8 && op[2].operand.mask == 2);
    assert_string_equal(op[2].operand.tag, "aBx8b");
    assert_true(op[3].operand.mask == 3 && op[3].condition.mask == 1);
    assert_string_equal(op[3].condition.tag, "bax");
    assert_true(op[4].operand.mask == 0 && op[4].condition.mask == UINT64_MAX);
}

static void help_is_there(void **) {
    assert_exit(call(plan_command, "--help"), EXIT_DONE, "--source");
    assert_exit(call(devices_command, "--help"), EXIT_DONE, "--engine");
    assert_exit(bench("--help"), EXIT_DONE, "--batch=FILE");
    for (tenred_alg alg = 1; tenred_alg_get_info(alg); alg++)
        assert_contains(output, tenred_alg_get_info(alg)->name);
    for (tenred_type type = 1; tenred_type_get_info(type); type++)
        assert_contains(output, tenred_type_get_info(type)->name);
}

static void plans_need_no_device(void **) {
    assert_exit(call(plan_command, "--profile=amd 1000x1000:1x1000"), EXIT_DONE, "phase");
    assert_exit(call(plan_command, "--profile=amd --source 1000x1000:1x1000"), EXIT_DONE, "kernel");
    assert_exit(call(plan_command, "--profile=amd --source=9 8:1"), EXIT_FAILED, "9");
    assert_exit(call(plan_command, "--profile=amd 8:3"), EXIT_FAILED, "3");
    assert_exit(call(plan_command, "--profile=amd --p=1+2 8:1"), EXIT_FAILED,
                "--p has values for 2");
    assert_exit(call(plan_command, "--source=x 8:1"), EXIT_USAGE, "--source=x");
}

static void plans_only_the_cases_that_match(void **) {
    /* 8:3 would fail if it were planned. */
    assert_exit(call(plan_command, "--profile=amd --match=max.*7 --alg=min,max 7:1 8:3 "
                                   "--match= --alg=mul 9:1"),
                EXIT_DONE, "--alg=max 7:1");
    assert_contains(output, "--alg=mul 9:1");
    assert_null(strstr(output, "--alg=min"));
    assert_exit(call(plan_command, "--profile=amd --match=( 4:1"), EXIT_USAGE, "--match=(");
}

static void the_batch_of_bands_is_planned_in_bands(void **) {
    assert_exit(call(plan_command, "--profile=cpu --batch=%s/tests/batch/bands", TENRED_SOURCE_DIR),
                EXIT_DONE, "BANDED 1");
    assert_null(strstr(output, "BANDED 0"));
}

static void the_tests_fold_forces_four_phases(void **) {
    for (tenred_profile profile = TENRED_PROFILE_CPU; tenred_profile_name(profile); profile++)
        assert_exit(call(plan_command, "--profile=%s --max-fold=2 11x19x13:1x19x13",
                         tenred_profile_name(profile)),
                    EXIT_DONE, "phase 4");
}

static void random_problems_are_valid_and_repeat(void **) {
    assert_exit(call(plan_command, "--profile=nvidia --random=3000"), EXIT_DONE, "");
    assert_exit(call(plan_command, "--profile=nvidia --random-kind=speed --random=1000"), EXIT_DONE,
                "");
    char *lines[3];
    for (int i = 0; i < 3; i++) {
        call(plan_command, "--profile=nvidia --seed=%d --random=5", i / 2);
        lines[i] = output;
        output = nullptr;
    }
    assert_string_equal(lines[0], lines[1]);
    assert_string_not_equal(lines[0], lines[2]);
    for (int i = 0; i < 3; i++)
        free(lines[i]);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_multiply),
        cmocka_unit_test(each_combination_comes_once),
        cmocka_unit_test(a_line_holds_what_repeats_its_case),
        cmocka_unit_test(start_skips_and_keeps_the_numbers),
        cmocka_unit_test(wrong_words_name_themselves),
        cmocka_unit_test(post_ops_keep_their_parts),
        cmocka_unit_test(help_is_there),
        cmocka_unit_test(plans_need_no_device),
        cmocka_unit_test(plans_only_the_cases_that_match),
        cmocka_unit_test(the_batch_of_bands_is_planned_in_bands),
        cmocka_unit_test(the_tests_fold_forces_four_phases),
        cmocka_unit_test(random_problems_are_valid_and_repeat),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
