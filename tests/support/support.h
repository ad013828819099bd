/* What most tests need: cmocka, checks of a status, an engine with a stream, and seeded numbers. */
#ifndef TENRED_TESTS_SUPPORT_H
#define TENRED_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>
#include <tenred/tenred.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

#define assert_ok(call) check_status(call, TENRED_OK, nullptr, __FILE__, __LINE__)
/* The call gives `status`, and a message that holds `fragment`. */
#define assert_fails(call, status, fragment)                                                       \
    check_status(call, status, fragment, __FILE__, __LINE__)
#define assert_invalid(call, fragment) assert_fails(call, TENRED_INVALID, fragment)
#define assert_contains(text, fragment) check_contains(text, fragment, __FILE__, __LINE__)

void check_status(tenred_status got, tenred_status expected, const char *fragment, const char *file,
                  int line);
void check_contains(const char *text, const char *fragment, const char *file, int line);

typedef struct rig {
    tenred_engine *engine;
    tenred_stream *stream; /* in-order */
} rig;

/* `params` may be NULL. */
rig rig_open(const tenred_engine_params *params);
void rig_close(rig *opened);
/* A cmocka setup and teardown, whose state is a default rig. */
int rig_setup(void **state);
int rig_teardown(void **state);

/* A new buffer with a copy of `data`, or with undefined contents if that is NULL. */
tenred_memory *upload(const rig *on, const void *data, size_t size);
tenred_primitive *make_primitive(tenred_engine *engine, const tenred_reduction_desc *desc);

/* As fopen() and tmpfile(), but the test fails if they do. */
FILE *open_file(const char *path, const char *mode);
FILE *open_temporary_file();

/* From 0 to `bound` - 1. */
int64_t random_below(uint64_t *seed, int64_t bound);
/* The size of a run, which an environment variable may change. */
int64_t count_from_environment(const char *variable, int64_t by_default);

#endif
