/* Any bytes as the batch file `cases`: it expands to as many cases as were counted, or is refused
 * with a reason. */
#include "driver/bench/cases.h"
#include "driver/failure.h"
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

constexpr int MOST_CASES = 64;

static bool count_case(void *count, const bench_case *c) {
    ++*(int64_t *)count;
    return strchr(c->line, ':') != nullptr;
}

static void expand() {
    static script s;
    int64_t counted, visited = 0;
    failure_set("%s", "");
    if (script_load(&s, 1, (char *[]){"--batch=cases"}) && cases_count(&s, "bench", &counted)) {
        if (counted <= MOST_CASES && (!cases_visit(&s, count_case, &visited) || visited != counted))
            abort();
    } else if (!*failure_text()) {
        abort();
    }
    script_free(&s);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* Without a slash, nothing outside the folder can be included. */
    if (size > 0 && memchr(data, '/', size))
        return 0;
    char folder[] = "/tmp/tenred-fuzz-XXXXXX", before[PATH_MAX];
    if (!getcwd(before, sizeof before) || !mkdtemp(folder) || chdir(folder) != 0)
        abort();
    FILE *file = fopen("cases", "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
    expand();
    if (remove("cases") != 0 || chdir(before) != 0 || remove(folder) != 0)
        abort();
    return 0;
}
