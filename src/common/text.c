#include "common/text.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t room_left(const text *out) {
    return out->length < out->capacity ? out->capacity - out->length : 0;
}

void text_printf(text *out, const char *format, ...) {
    size_t room = room_left(out);
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(room ? out->data + out->length : nullptr, room, format, arguments);
    va_end(arguments);
    if (length > 0)
        out->length += (size_t)length;
}

void text_append(text *out, const char *string) {
    size_t length = strlen(string);
    size_t room = room_left(out);
    if (room > 0) {
        size_t kept = length < room ? length : room - 1;
        memcpy(out->data + out->length, string, kept);
        out->data[out->length + kept] = '\0';
    }
    out->length += length;
}

void text_append_real(text *out, double number) {
    char digits[48];
    for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (strtod(digits, nullptr) == number)
            break;
    }
    /* Any other run of bytes is the locale's decimal mark. */
    static const char portable[] = "0123456789-einfa";
    for (const char *rest = digits; *rest;) {
        size_t kept = strspn(rest, portable);
        text_printf(out, "%.*s", (int)kept, rest);
        rest += kept;
        if (*rest && *rest != '+')
            text_append(out, ".");
        rest += strcspn(rest, portable);
    }
}
