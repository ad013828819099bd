#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* An array, so that reporting cannot fail, and no destructor is left to run after dlclose(). */
static thread_local char message[MESSAGE_SIZE];

void set_error(const char *format, ...) {
    static const char cut_mark[] = " [...]";
    char draft[MESSAGE_SIZE]; /* an argument may be the previous message */
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(draft, sizeof draft, format, arguments);
    va_end(arguments);
    if (length < 0)
        draft[0] = '\0';
    else if (length >= MESSAGE_SIZE)
        memcpy(draft + sizeof draft - sizeof cut_mark, cut_mark, sizeof cut_mark);
    memcpy(message, draft, strlen(draft) + 1);
}

const char *tenred_last_error() {
    return message;
}

tenred_status check_reserved(const char *struct_name, const uint64_t *reserved, size_t size) {
    for (size_t i = 0; i < size / sizeof *reserved; i++)
        if (reserved[i] != 0)
            return FAIL(TENRED_INVALID,
                        "%s: reserved[%zu] is not zero; zero the whole struct before filling it "
                        "in, or use the later version of tenred that knows the field",
                        struct_name, i);
    return TENRED_OK;
}
