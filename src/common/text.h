/* Text written into a caller's buffer as snprintf does: `length` counts what did not fit too. */
#ifndef TENRED_COMMON_TEXT_H
#define TENRED_COMMON_TEXT_H

#include "common/error.h"

typedef struct text {
    char *data; /* may be NULL with no capacity, to measure */
    size_t capacity;
    size_t length;
} text;

/* Not for floats: the locale would choose their decimal mark. */
PRINTF_LIKE(2) void text_printf(text *out, const char *format, ...);
void text_append(text *out, const char *string);
/* Enough digits to read back the same number, with a point in any locale, and never a `+`. */
void text_append_real(text *out, double number);

#endif
