/* The shared library, SHARED_LIBRARY, is opened, used and closed, twice. This program does not link
 * it, so the helpers of the other tests are out of reach. */
#include "support/support.h"

#include <dlfcn.h>
#include <pthread.h>

#define CALL(function, ...) ((typeof(function) *)dlsym(library, #function))(__VA_ARGS__)
#define assert_works(function, ...) assert_int_equal(CALL(function, __VA_ARGS__), TENRED_OK)

static void *library;
static pthread_barrier_t meeting;

/* Gets a message of its own, and ends only after the library has gone. */
static void *linger(void *unused) {
    CALL(tenred_stream_wait, nullptr);
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    return unused;
}

static void sum_three_numbers() {
    float values[] = {1, 2, 4, 0};
    const tenred_reduction_desc desc = {
        .src = {.type = TENRED_F32, .rank = 1, .dims = {3}},
        .axis_count = TENRED_ALL_AXES,
        .outputs = {{.alg = TENRED_SUM, .dst = {.type = TENRED_F32}}}};
    tenred_engine *engine;
    tenred_stream *stream;
    tenred_memory *memory;
    assert_works(tenred_engine_create, &engine, nullptr);
    assert_works(tenred_stream_create, &stream, engine, nullptr);
    assert_works(tenred_memory_wrap, &memory, engine, values, sizeof values, false);
    assert_works(tenred_reduce, stream, &desc,
                 &(tenred_args){.src = {memory, 0}, .dst = {{memory, 12}}});
    assert_works(tenred_memory_sync, memory, stream);
    assert_true(values[3] == 7);
    CALL(tenred_memory_destroy, memory);
    CALL(tenred_stream_destroy, stream);
    CALL(tenred_engine_destroy, engine);
}

static void works_again_after_dlclose(void **) {
    pthread_barrier_init(&meeting, nullptr, 2);
    for (int round = 0; round < 2; round++) {
        library = dlopen(SHARED_LIBRARY, RTLD_NOW | RTLD_LOCAL);
        assert_non_null(library);
        sum_three_numbers();
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, nullptr, linger, nullptr), 0);
        pthread_barrier_wait(&meeting);
        assert_int_equal(dlclose(library), 0);
        assert_null(dlopen(SHARED_LIBRARY, RTLD_NOW | RTLD_NOLOAD));
        pthread_barrier_wait(&meeting);
        pthread_join(thread, nullptr);
    }
    pthread_barrier_destroy(&meeting);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(works_again_after_dlclose)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
