/* The logs are in the forms that NVIDIA's driver and PoCL give. */
#include "common/compiler_log.h"
#include "support/support.h"

static const char source[] = "#define SRC f32\n"
                             "#line 1 \"base\"\n"
                             "one\n"
                             "two\n"
                             "#line 1 \"reducer\"\n"
                             "one\r\n"
                             "\n"
                             "three";

static void assert_mapped(const char *log, const char *expected) {
    char mapped[256];
    print_compiler_log(&(text){mapped, sizeof mapped, 0}, log, source);
    assert_string_equal(mapped, expected);
}

static void lines_from_the_top_become_lines_of_a_file(void **) {
    assert_mapped("<kernel>:8:31: error: a\n  ^\n<kernel>:4:1: note: b\ncl_kernel.h:6:2: note: c",
                  "reducer:3:31: error: a\n  ^\nbase:2:1: note: b\ncl_kernel.h:6:2: note: c");
    assert_mapped("<kernel>:6:1:", "reducer:1:1:");
    assert_mapped("<kernel>:1:9:", "defines:1:9:");
    assert_mapped("<kernel>:10:1:", "reducer:5:1:");
}

static void other_logs_stay_as_they_are(void **) {
    assert_mapped("error: reducer:3:31: 100%s", "error: reducer:3:31: 100%s");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_from_the_top_become_lines_of_a_file),
        cmocka_unit_test(other_logs_stay_as_they_are),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
