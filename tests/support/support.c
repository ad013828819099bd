#include "support/support.h"

#include <stdlib.h>
#include <string.h>

void check_contains(const char *text, const char *fragment, const char *file, int line) {
    if (strstr(text, fragment))
        return;
    print_error("\"%s\" is not in \"%s\"\n", fragment, text);
    _fail(file, line);
}

void check_status(tenred_status got, tenred_status expected, const char *fragment, const char *file,
                  int line) {
    if (got != expected) {
        print_error("expected %s, got %s: %s\n", tenred_status_name(expected),
                    tenred_status_name(got), got == TENRED_OK ? "" : tenred_last_error());
        _fail(file, line);
    }
    if (expected != TENRED_OK)
        check_contains(tenred_last_error(), fragment, file, line);
}

rig rig_open(const tenred_engine_params *params) {
    rig opened = {};
    assert_ok(tenred_engine_create(&opened.engine, params));
    assert_ok(tenred_stream_create(&opened.stream, opened.engine, nullptr));
    return opened;
}

void rig_close(rig *opened) {
    assert_ok(tenred_stream_wait(opened->stream));
    tenred_stream_destroy(opened->stream);
    tenred_engine_destroy(opened->engine);
    *opened = (rig){};
}

int rig_setup(void **state) {
    static rig shared;
    shared = rig_open(nullptr);
    *state = &shared;
    return 0;
}

int rig_teardown(void **state) {
    if (*state)
        rig_close(*state);
    return 0;
}

tenred_memory *upload(const rig *on, const void *data, size_t size) {
    tenred_memory *memory = nullptr;
    assert_ok(tenred_memory_create(&memory, on->engine, size));
    if (data)
        assert_ok(tenred_memory_write(memory, on->stream, 0, data, size));
    return memory;
}

tenred_primitive *make_primitive(tenred_engine *engine, const tenred_reduction_desc *desc) {
    tenred_primitive_desc *pd = nullptr;
    tenred_primitive *primitive = nullptr;
    assert_ok(tenred_primitive_desc_create(&pd, engine, desc));
    assert_ok(tenred_primitive_create(&primitive, pd));
    tenred_primitive_desc_destroy(pd);
    return primitive;
}

FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    assert_non_null(file);
    return file;
}

FILE *open_temporary_file() {
    FILE *file = tmpfile();
    assert_non_null(file);
    return file;
}

int64_t random_below(uint64_t *seed, int64_t bound) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)((*seed >> 24) % (uint64_t)bound);
}

int64_t count_from_environment(const char *variable, int64_t by_default) {
    const char *text = getenv(variable);
    if (!text)
        return by_default;
    char *end;
    int64_t count = strtoll(text, &end, 10);
    if (count < 1 || *end)
        fail_msg("%s is \"%s\"; it must be a positive integer", variable, text);
    return count;
}
