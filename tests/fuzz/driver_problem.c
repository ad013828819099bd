/* Any words as flags and problems, tags included: a refusal has a reason, and a case is planned. */
#include "driver/bench/cases.h"
#include "driver/failure.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

constexpr int MOST_WORDS = 64;
constexpr int MOST_CASES = 16;

static bool plan_case(void *engine, const bench_case *c) {
    static problem p;
    tenred_primitive_desc *pd = nullptr;
    if (!*c->request.reducer_path && problem_from_shapes(&p, &c->request, &c->shapes))
        tenred_primitive_desc_create(&pd, engine, &p.desc);
    if (pd && tenred_primitive_desc_print(pd, TENRED_TEXT_PROBLEM, 0, nullptr, 0) == 0)
        abort();
    tenred_primitive_desc_destroy(pd);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static script s;
    static word words[MOST_WORDS];
    char *text = strndup((const char *)data, size), *position;
    tenred_engine *engine;
    tenred_engine_params params = {.plan_only = true, .profile = TENRED_PROFILE_CPU + size % 6};
    if (!text || tenred_engine_create(&engine, &params) != TENRED_OK)
        abort();
    s.words = words;
    s.count = 0;
    for (char *each = strtok_r(text, " \n", &position); each && s.count < MOST_WORDS;
         each = strtok_r(nullptr, " \n", &position))
        words[s.count++].text = each;

    int64_t count;
    failure_set("%s", "");
    bool is_valid = cases_count(&s, "bench", &count);
    if (is_valid ? count <= MOST_CASES && !cases_visit(&s, plan_case, engine) : !*failure_text())
        abort();
    tenred_engine_destroy(engine);
    free(text);
    return 0;
}
