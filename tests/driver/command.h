/* Runs the command's subcommands in this process, in a folder of the test's own. */
#ifndef TENRED_TESTS_DRIVER_COMMAND_H
#define TENRED_TESTS_DRIVER_COMMAND_H

#include "driver/commands.h"
#include "driver/failure.h"
#include "driver/words.h"

/* The tests' own take their place. */
#undef COUNT_OF
#undef fail
#include "support/support.h"

/* All that the latest command or capture printed, to either stream. */
extern char *output;

void begin_capture();
void end_capture();

/* The line is cut into words at spaces, and a tab becomes a space inside a word. */
[[gnu::format(printf, 2, 3)]] int call(int (*command)(int argc, char **argv), const char *format,
                                       ...);
#define bench(...) call(bench_command, __VA_ARGS__)

/* A number of the summary, such as "passed". */
int64_t summary_count(const char *name);
void check_exit(int got, int expected, const char *fragment, const char *file, int line);
#define assert_exit(call, status, fragment) check_exit(call, status, fragment, __FILE__, __LINE__)
#define assert_all_pass(call, count)                                                               \
    do {                                                                                           \
        assert_exit(call, EXIT_DONE, "");                                                          \
        assert_int_equal(summary_count("passed"), count);                                          \
        assert_int_equal(summary_count("tests"), count);                                           \
    } while (0)

/* A cmocka setup and teardown that enter a new folder, and remove it. */
int enter_folder(void **state);
int leave_folder(void **state);
void write_bytes(const char *path, const char *bytes, size_t size);
void write_text(const char *path, const char *text);

#endif
