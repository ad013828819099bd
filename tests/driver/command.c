#define _GNU_SOURCE /* nftw, vasprintf */
#include "command.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

constexpr int MAX_ARGUMENTS = 1024;

char *output;

static FILE *capture;
static int real_out, real_err;
static char folder[] = "/tmp/tenred-test-XXXXXX";

void begin_capture() {
    fflush(nullptr);
    capture = open_temporary_file();
    real_out = dup(STDOUT_FILENO);
    real_err = dup(STDERR_FILENO);
    dup2(fileno(capture), STDOUT_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
}

void end_capture() {
    fflush(nullptr);
    dup2(real_out, STDOUT_FILENO);
    dup2(real_err, STDERR_FILENO);
    close(real_out);
    close(real_err);
    size_t size = lseek(fileno(capture), 0, SEEK_END);
    free(output);
    output = calloc(size + 1, 1);
    assert_non_null(output);
    assert_int_equal(pread(fileno(capture), output, size, 0), size);
    fclose(capture);
}

int call(int (*command)(int argc, char **argv), const char *format, ...) {
    char *line, *position, *argv[MAX_ARGUMENTS];
    va_list args;
    va_start(args, format);
    assert_true(vasprintf(&line, format, args) >= 0);
    va_end(args);
    int argc = 0;
    for (char *word = strtok_r(line, " ", &position); word;
         word = strtok_r(nullptr, " ", &position)) {
        assert_true(argc < MAX_ARGUMENTS);
        argv[argc++] = word;
        while ((word = strchr(word, '\t')))
            *word = ' ';
    }
    begin_capture();
    int status = command(argc, argv);
    end_capture();
    free(line);
    return status;
}

int64_t summary_count(const char *name) {
    const char *summary = strstr(output, "tests:");
    assert_non_null(summary);
    return strtoll(strstr(summary, name) + strlen(name) + 1, nullptr, 10);
}

void check_exit(int got, int expected, const char *fragment, const char *file, int line) {
    if (got == expected && strstr(output, fragment))
        return;
    for (span rest = span_of(output), each; span_next(&rest, '\n', &each);)
        if (!memmem(each.at, each.length, ":PASSED", strlen(":PASSED")))
            fprintf(stderr, "%.*s\n", SPAN_ARGS(each));
    print_error("expected status %d and \"%s\", got status %d\n", expected, fragment, got);
    _fail(file, line);
}

int enter_folder(void **) {
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    return remove(path);
}

int leave_folder(void **) {
    free(output);
    output = nullptr;
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void write_bytes(const char *path, const char *bytes, size_t size) {
    FILE *file = open_file(path, "wb");
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}
