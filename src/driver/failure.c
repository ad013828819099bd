#include "driver/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Room for a compiler's log. */
static char reason[1 << 16];
static tenred_status library_status;

void failure_set(const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    library_status = TENRED_OK;
}

void failure_prefix(const char *format, ...) {
    char place[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(place, sizeof place, format, args);
    va_end(args);

    size_t length = strlen(place);
    size_t kept = strnlen(reason, sizeof reason - length - 3);
    memmove(reason + length + 2, reason, kept);
    reason[length + 2 + kept] = '\0';
    memcpy(reason, place, length);
    reason[length] = ':';
    reason[length + 1] = ' ';
}

bool succeeded(tenred_status status) {
    if (status == TENRED_OK)
        return true;
    failure_set("%s", tenred_last_error());
    library_status = status;
    return false;
}

const char *failure_text() {
    return reason;
}

tenred_status failure_status() {
    return library_status;
}

int failure_report(int exit_status) {
    fflush(stdout);
    fprintf(stderr, "tenred: %s\n", reason);
    return exit_status;
}
