#include "common/compiler_log.h"

#include <stdlib.h>
#include <string.h>

#define WHOLE_PROGRAM "<kernel>:"
#define FILE_START "#line 1 \""

static void print_place(text *out, const char *source, long line) {
    const char *file = "defines\"";
    long first_line = 1;
    for (long at = 1; at < line && source; at++) {
        if (strncmp(source, FILE_START, strlen(FILE_START)) == 0) {
            file = source + strlen(FILE_START);
            first_line = at + 1;
        }
        source = strchr(source, '\n');
        source = source ? source + 1 : nullptr;
    }
    text_printf(out, "%.*s:%ld", (int)strcspn(file, "\""), file, line - first_line + 1);
}

void print_compiler_log(text *out, const char *log, const char *source) {
    for (const char *mark; (mark = strstr(log, WHOLE_PROGRAM));) {
        text_printf(out, "%.*s", (int)(mark - log), log);
        char *rest;
        print_place(out, source, strtol(mark + strlen(WHOLE_PROGRAM), &rest, 10));
        log = rest;
    }
    text_append(out, log);
}
