#include "support/spy.h"

#include <string.h>

spy_state spy;

int spy_reset(void **) {
    spy = (spy_state){};
    return 0;
}

bool spy_fails(const char *call) {
    if (spy.calls_until_failure == 0)
        return false;
    if (--spy.calls_until_failure > 0)
        return false;
    spy.failed_call = call;
    return true;
}

bool spy_answers(cl_uint name, size_t size, void *value, size_t *full_size) {
    for (int i = 0; i < COUNT_OF(spy.driver.answers); i++) {
        const spy_answer *answer = &spy.driver.answers[i];
        if (answer->name != name)
            continue;
        if (value) {
            assert_true(size >= answer->size);
            memcpy(value, answer->value, answer->size);
        }
        if (full_size)
            *full_size = answer->size;
        return true;
    }
    return false;
}
