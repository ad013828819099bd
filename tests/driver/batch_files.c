#include "command.h"

#include "driver/bench/script.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int list_batch(const char *text) {
    write_text("cases", text);
    return bench("--mode=L --batch=cases");
}

static void any_editor_gives_the_same_cases(void **) {
    static const char *const spellings[] = {
        "--alg=min,max\n4x5:1x5_n\"a #1\"\n",
        "--alg=min,max\r\n4x5:1x5_n\"a #1\"\r\n",
        "--alg=min,max\r4x5:1x5_n\"a #1\"\r",
        "\t--alg=min,max\t\t4x5:1x5_n\"a #1\"",
        BYTE_ORDER_MARK "--alg=min,max\n\n\n4x5:1x5_n\"a #1\"",
        BYTE_ORDER_MARK "# it's \"odd\n--alg=min,max# 9:1\n4x5:1x5_n\"a #1\" # 9:1",
        "--alg=min,\\\n      max \\\n4x5:1x5_n\"a #1\" \\",
        "--alg=min,\\ \r\n\tmax\r\n4x5:1x5_n\"a #1\"\r\n",
    };
    for (int i = 0; i < COUNT_OF(spellings); i++) {
        assert_exit(list_batch(spellings[i]), EXIT_DONE, " --alg=min 4x5:1x5_n\"a #1\"\n");
        assert_contains(output, " --alg=max 4x5:1x5_n\"a #1\"\n");
        assert_int_equal(summary_count("tests"), 2);
    }
}

static void settings_pass_in_and_out(void **) {
    write_text("inner", "4:1 --sdt=s8,u8,f16");
    assert_exit(list_batch("--alg=min,max --batch=inner 5:1"), EXIT_DONE, "");
    assert_int_equal(summary_count("tests"), 2 + 6);
}

static void a_file_is_found_beside_those_that_led_to_it(void **) {
    assert_int_equal(mkdir("a", 0700) + mkdir("a/b", 0700), 0);
    write_text("a/top", "--batch=b/middle");
    write_text("a/b/middle", "--batch=near --batch=far --batch=\"with space\"");
    write_text("a/b/near", "2:1");
    write_text("a/near", "9:1");
    write_text("a/far", "3:1");
    write_text("with space", "4:1");
    assert_exit(bench("--mode=L --batch=a/top"), EXIT_DONE, " 2:1");
    assert_int_equal(summary_count("tests"), 3);
}

static void a_pipe_is_read_once(void **) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "4:1 5:1", 7), 7);
    close(ends[1]);
    assert_exit(bench("--mode=L --batch=/dev/fd/%d", ends[0]), EXIT_DONE, "listed:2");
    close(ends[0]);
}

static void errors_name_their_file_and_line(void **) {
    write_text("inner", "# one\r\n--alg=min,\\\r\nmax\r\n--stag=aBx 4:1");
    assert_exit(list_batch("4:1\n--batch=inner"), EXIT_USAGE, "inner:4: --stag=aBx");
    assert_exit(list_batch("4:1\n\n4y4:1"), EXIT_USAGE, "cases:3: problem '4y4:1'");
    assert_exit(list_batch("\n--batch=absent"), EXIT_USAGE, "cases:2: --batch=absent: No such");
    assert_exit(list_batch("4:1_n\"open\n5:1\""), EXIT_USAGE, "cases:1: a quote is not closed");
    assert_exit(list_batch("--batch=."), EXIT_USAGE, "directory");
    write_bytes("wide",
                "\xff\xfe"
                "4\0:\0"
                "1\0",
                8);
    assert_exit(bench("--batch=wide"), EXIT_USAGE, "UTF-16");
}

static void a_file_cannot_include_itself(void **) {
    assert_exit(list_batch("--batch=./cases"), EXIT_USAGE, "includes itself");
    write_text("other", "--batch=cases");
    assert_exit(list_batch("--batch=other"), EXIT_USAGE,
                "other:1: --batch=cases: the file includes");
    write_text("twice", "4:1");
    assert_exit(list_batch("--batch=twice --batch=twice"), EXIT_DONE, "listed:2");
}

/* Each of `depth` files includes the next one `width` times, and the last holds `leaf`. */
static int list_tree(int depth, int width, const char *leaf) {
    char path[16];
    for (int level = 0; level <= depth; level++) {
        snprintf(path, sizeof path, "%d", level);
        FILE *file = open_file(path, "w");
        for (int i = 0; i < width && level < depth; i++)
            fprintf(file, "--batch=%d\n", level + 1);
        fputs(level < depth ? "" : leaf, file);
        fclose(file);
    }
    return bench("--mode=L --batch=0");
}

static void expansion_has_limits(void **) {
    assert_exit(list_tree(MAX_BATCH_DEPTH - 1, 1, "4:1"), EXIT_DONE, "listed:1");
    assert_exit(list_tree(MAX_BATCH_DEPTH, 1, "4:1"), EXIT_USAGE, "more than 32 deep");
    assert_exit(list_tree(20, 10, "4:1"), EXIT_USAGE, "more than 10000 times");

    static char leaf[1 << 20];
    memset(leaf, '#', sizeof leaf - 1);
    assert_exit(list_tree(1, 100, leaf), EXIT_USAGE, "more than 64 MiB");
    for (size_t i = 0; i + 1 < sizeof leaf; i++)
        leaf[i] = "4:1 "[i % 4];
    assert_exit(list_tree(1, 20, leaf), EXIT_USAGE, "more than 4000000 words");

    const char *ten = "1,2,3,4,5,6,7,8,9,10";
    assert_exit(bench("--p=%s --eps=%s --correction=%s --seed=%s --offsets=%s --strides=%s "
                      "--state-size=%s 4:1 5:1",
                      ten, ten, ten, ten, ten, ten, ten),
                EXIT_USAGE, "more than 10000000 cases");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_editor_gives_the_same_cases),
        cmocka_unit_test(settings_pass_in_and_out),
        cmocka_unit_test(a_file_is_found_beside_those_that_led_to_it),
        cmocka_unit_test(a_pipe_is_read_once),
        cmocka_unit_test(errors_name_their_file_and_line),
        cmocka_unit_test(a_file_cannot_include_itself),
        cmocka_unit_test(expansion_has_limits),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
