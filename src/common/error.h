/* How the library reports a failure. */
#ifndef TENRED_COMMON_ERROR_H
#define TENRED_COMMON_ERROR_H

#include "tenred/tenred.h"

constexpr int MESSAGE_SIZE = 16384;

#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE(format_at) [[gnu::format(gnu_printf, format_at, (format_at) + 1)]]
#else
#define PRINTF_LIKE(format_at) [[gnu::format(printf, format_at, (format_at) + 1)]]
#endif

/* Sets the message of tenred_last_error(), which may itself be an argument. */
PRINTF_LIKE(1) void set_error(const char *format, ...);

/* A macro, so that static analysis sees which status comes back. */
#define FAIL(status, ...) (set_error(__VA_ARGS__), (status))

/* Returns early with the status of a call that failed. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        tenred_status tried_ = (call);                                                             \
        if (tried_ != TENRED_OK)                                                                   \
            return tried_;                                                                         \
    } while (0)

/* Returns early if a pointer parameter is NULL. */
#define REQUIRE(pointer)                                                                           \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return FAIL(TENRED_INVALID, "`%s` must not be NULL", #pointer);                        \
    } while (0)

#define OUT_OF_MEMORY(what) FAIL(TENRED_OUT_OF_MEMORY, "out of host memory for %s", what)

/* Refuses a parameter struct that uses fields of a later version, or was not zeroed.
 * `size` is in bytes. */
tenred_status check_reserved(const char *struct_name, const uint64_t *reserved, size_t size);

#endif
