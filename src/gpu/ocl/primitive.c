#include "gpu/ocl/primitive.h"

#include <stdlib.h>

static void drop_own_plan(tenred_primitive *primitive) {
    if (primitive->planned == &primitive->replanned)
        plan_release(&primitive->replanned);
    primitive->planned = &primitive->pd->planned;
}

static tenred_status find_programs(tenred_primitive *primitive) {
    const tenred_primitive_desc *pd = primitive->pd;
    program_set *programs = &primitive->programs;
    device_caps caps = pd->caps;
    while (programs->count < primitive->planned->info.launch_count) {
        const variant *kind = &primitive->planned->launches[programs->count].variant;
        TRY(program_set_add(programs, &pd->engine->programs, &pd->job, &caps, kind));
        if (programs->count == 0) {
            drop_own_plan(primitive);
            TRY(plan_init(&primitive->replanned, &pd->job, &caps, pd->general));
            primitive->planned = &primitive->replanned;
        }
    }
    return TENRED_OK;
}

static tenred_status upload_table(tenred_primitive *primitive) {
    const plan *planned = primitive->planned;
    if (planned->table_size == 0)
        return TENRED_OK;
    cl_int code;
    primitive->table =
        clCreateBuffer(primitive->pd->engine->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                       planned->table_size, planned->table, &code);
    return driver_status("clCreateBuffer", code);
}

static tenred_status reserve_user_scratch(tenred_primitive *primitive) {
    if (primitive->pd->job.desc.scratchpad != TENRED_SCRATCHPAD_USER)
        return TENRED_OK;
    primitive->user_scratch_size = tenred_primitive_desc_get_scratchpad_size(primitive->pd);
    if (primitive->planned->scratch_size > primitive->user_scratch_size)
        return FAIL(TENRED_UNSUPPORTED,
                    "this driver's kernels need %zu bytes of scratch, more than the %zu that the "
                    "descriptor asked for; use TENRED_SCRATCHPAD_LIBRARY",
                    primitive->planned->scratch_size, primitive->user_scratch_size);
    return TENRED_OK;
}

static tenred_status complete(tenred_primitive *primitive) {
    TRY(find_programs(primitive));
    TRY(reserve_user_scratch(primitive));
    return upload_table(primitive);
}

tenred_status tenred_primitive_create(tenred_primitive **primitive,
                                      const tenred_primitive_desc *pd) {
    REQUIRE(primitive);
    REQUIRE(pd);
    TRY(engine_check_runs(pd->engine));
    tenred_primitive *created = malloc(sizeof *created);
    if (!created)
        return OUT_OF_MEMORY("a primitive");
    *created = (tenred_primitive){.references = 1,
                                  .serial = new_serial(),
                                  .pd = (tenred_primitive_desc *)pd,
                                  .planned = &pd->planned};
    refcount_retain(&created->pd->references);
    tenred_status status = complete(created);
    if (status != TENRED_OK) {
        tenred_primitive_destroy(created);
        return status;
    }
    log_event(pd, created->planned, "create", nullptr);
    *primitive = created;
    return TENRED_OK;
}

void tenred_primitive_destroy(tenred_primitive *primitive) {
    if (!primitive || !refcount_release(&primitive->references))
        return;
    if (primitive->table)
        clReleaseMemObject(primitive->table);
    program_set_release(&primitive->programs);
    drop_own_plan(primitive);
    tenred_primitive_desc_destroy(primitive->pd);
    free(primitive);
}
