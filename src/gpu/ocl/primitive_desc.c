#include "gpu/ocl/primitive.h"

#include "common/problem_line.h"
#include "gpu/ocl/prepare.h"
#include "gpu/ocl/source.h"

#include <stdio.h>
#include <stdlib.h>

static tenred_status check_and_plan(tenred_primitive_desc *pd, const tenred_reduction_desc *desc) {
    TRY(problem_init(&pd->job, desc, &pd->caps));
    tenred_status status = find_prepared(pd->engine, &pd->job, &pd->general, &pd->caps);
    if (status == TENRED_OK)
        status = plan_init(&pd->planned, &pd->job, &pd->caps, pd->general);
    if (status != TENRED_OK)
        problem_release(&pd->job);
    return status;
}

tenred_status tenred_primitive_desc_create(tenred_primitive_desc **pd, tenred_engine *engine,
                                           const tenred_reduction_desc *desc) {
    REQUIRE(pd);
    REQUIRE(engine);
    REQUIRE(desc);
    tenred_primitive_desc *created = malloc(sizeof *created);
    if (!created)
        return OUT_OF_MEMORY("a primitive descriptor");
    atomic_init(&created->references, 1);
    created->engine = engine;
    created->caps = engine->device.caps;
    tenred_status status = check_and_plan(created, desc);
    if (status != TENRED_OK) {
        free(created);
        return status;
    }
    engine_retain(engine);
    *pd = created;
    return TENRED_OK;
}

void tenred_primitive_desc_destroy(tenred_primitive_desc *pd) {
    if (!pd || !refcount_release(&pd->references))
        return;
    plan_release(&pd->planned);
    problem_release(&pd->job);
    engine_release(pd->engine);
    free(pd);
}

const tenred_memory_desc *tenred_primitive_desc_get_dst(const tenred_primitive_desc *pd,
                                                        int output) {
    return pd && output >= 0 && output < pd->job.output_count ? pd->job.tensors[output].md
                                                              : nullptr;
}

const tenred_memory_desc *tenred_primitive_desc_get_operand(const tenred_primitive_desc *pd,
                                                            int operand) {
    if (!pd || operand < 0 || operand >= pd->job.tensor_count - pd->job.output_count)
        return nullptr;
    return pd->job.tensors[pd->job.output_count + operand].md;
}

size_t tenred_primitive_desc_get_scratchpad_size(const tenred_primitive_desc *pd) {
    return pd ? plan_scratch_bound(&pd->job, &pd->caps, pd->general) : 0;
}

tenred_plan_info tenred_primitive_desc_get_plan(const tenred_primitive_desc *pd) {
    return pd ? pd->planned.info : (tenred_plan_info){};
}

static void print_bench_arguments(text *out, const tenred_primitive_desc *pd,
                                  const tenred_args *args) {
    text_append(out, pd->engine->bench_flags);
    print_problem_line(out, &pd->job, args);
}

static tenred_status print(text *out, const tenred_primitive_desc *pd, tenred_text what,
                           int launch_index) {
    REQUIRE(pd);
    if (!out->data && out->capacity > 0)
        return FAIL(TENRED_INVALID, "`buffer` must not be NULL with a capacity of %zu",
                    out->capacity);
    text_append(out, "");
    switch (what) {
    case TENRED_TEXT_PROBLEM: print_bench_arguments(out, pd, nullptr); return TENRED_OK;
    case TENRED_TEXT_PLAN: plan_print(out, &pd->planned, &pd->job, &pd->caps); return TENRED_OK;
    case TENRED_TEXT_SOURCE:
        if (launch_index < 0 || launch_index >= pd->planned.info.launch_count)
            return FAIL(TENRED_INVALID, "there is no launch %d; the plan has %d", launch_index,
                        pd->planned.info.launch_count);
        print_program(out, &pd->job, &pd->caps, &pd->planned.launches[launch_index].variant);
        return TENRED_OK;
    }
    return FAIL(TENRED_INVALID, "%d is not a tenred_text", (int)what);
}

size_t tenred_primitive_desc_print(const tenred_primitive_desc *pd, tenred_text what,
                                   int launch_index, char *buffer, size_t capacity) {
    text out = {.capacity = capacity};
    out.data = buffer;
    return print(&out, pd, what, launch_index) == TENRED_OK ? out.length : 0;
}

void log_event(const tenred_primitive_desc *pd, const plan *planned, const char *event,
               const tenred_args *args) {
    if (!pd->engine->verbose)
        return;
    char line[16384]; /* four outputs of 32 post-ops fit */
    print_bench_arguments(&(text){line, sizeof line, 0}, pd, args);
    const tenred_plan_info *info = &planned->info;
    fprintf(stderr, "tenred bench %s # %s: schedule %s, phases %d, launches %d\n", line, event,
            info->schedule ? info->schedule : "none", info->phase_count, info->launch_count);
}
