/* Renaming the names in a user's reducer: any text keeps its lines. */
#include "common/user_source.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

static size_t count_lines(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *source = calloc(size + 1, 1);
    if (!source)
        abort();
    char *isolated = isolate_user_source(memcpy(source, data, size));
    if (!isolated || count_lines(isolated) != count_lines(source))
        abort();
    free(isolated);
    free(source);
    return 0;
}
