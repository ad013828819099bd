#include "hazards/engines.h"

#include <stdlib.h>
#include <string.h>

constexpr int MAX_RIGS = 32;

static struct {
    target opened_for;
    int64_t max_fold;
    rig opened;
} rigs[MAX_RIGS];
static int rig_count;

bool runs_full_matrix() {
    return getenv("TENRED_TEST_MATRIX") != nullptr;
}

static bool is_asked_for(target one) {
    const char *matrix = getenv("TENRED_TEST_MATRIX");
    const char *name = one.profile == TENRED_PROFILE_CPU ? "cpu" : tenred_backend_name(one.backend);
    return !matrix || strcmp(matrix, "all") == 0 || strcmp(matrix, name) == 0;
}

static bool device_has(tenred_backend backend) {
    tenred_engine *engine = nullptr;
    tenred_status status =
        tenred_engine_create(&engine, &(tenred_engine_params){.backend = backend});
    if (status != TENRED_UNSUPPORTED)
        assert_ok(status);
    tenred_engine_destroy(engine);
    return status == TENRED_OK;
}

int targets_of_both_families(target targets[MAX_TARGETS]) {
    static const target all[] = {
        {TENRED_PROFILE_CPU, TENRED_BACKEND_LOCAL},
        {TENRED_PROFILE_NVIDIA, TENRED_BACKEND_NVIDIA},
        {TENRED_PROFILE_INTEL, TENRED_BACKEND_INTEL},
        {TENRED_PROFILE_AMD, TENRED_BACKEND_KHRONOS},
        {TENRED_PROFILE_GENERIC, TENRED_BACKEND_LOCAL},
    };
    static target found[MAX_TARGETS];
    static int count;
    const bool known = count > 0;
    for (int i = 0; i < COUNT_OF(all) && !known; i++) {
        if ((count < 2 || runs_full_matrix()) && is_asked_for(all[i]) && device_has(all[i].backend))
            found[count++] = all[i];
    }
    if (count == 0)
        fail_msg("TENRED_TEST_MATRIX must be all, cpu or a back end that the device has");
    memcpy(targets, found, sizeof found);
    return count;
}

int targets_for_examples(target targets[MAX_TARGETS]) {
    int count = targets_of_both_families(targets);
    if (runs_full_matrix())
        return count;
    if (tenred_engine_get_device(rig_for(targets[0], 0)->engine)->kind != TENRED_DEVICE_CPU)
        targets[0] = targets[1];
    return 1;
}

const rig *rig_for(target wanted, int64_t max_fold) {
    for (int i = 0; i < rig_count; i++) {
        if (rigs[i].opened_for.profile == wanted.profile &&
            rigs[i].opened_for.backend == wanted.backend && rigs[i].max_fold == max_fold)
            return &rigs[i].opened;
    }
    assert_true(rig_count < MAX_RIGS);
    rigs[rig_count].opened_for = wanted;
    rigs[rig_count].max_fold = max_fold;
    rigs[rig_count].opened = rig_open(&(tenred_engine_params){
        .profile = wanted.profile, .backend = wanted.backend, .max_fold = max_fold});
    return &rigs[rig_count++].opened;
}

int close_rigs(void **) {
    for (; rig_count > 0; rig_count--) {
        rig *last = &rigs[rig_count - 1].opened;
        const tenred_device_info *device = tenred_engine_get_device(last->engine);
        print_message("profile %s, back end %s, max_fold %d: %d programs\n",
                      tenred_profile_name(device->profile), tenred_backend_name(device->backend),
                      (int)rigs[rig_count - 1].max_fold,
                      (int)tenred_engine_get_stats(last->engine).programs_compiled);
        rig_close(last);
    }
    return 0;
}

tenred_plan_info plan_of(const rig *on, const tenred_reduction_desc *desc) {
    tenred_primitive_desc *pd = nullptr;
    assert_ok(tenred_primitive_desc_create(&pd, on->engine, desc));
    tenred_plan_info info = tenred_primitive_desc_get_plan(pd);
    tenred_primitive_desc_destroy(pd);
    return info;
}

const char *text_of(const rig *on, const tenred_reduction_desc *desc, tenred_text what) {
    static char text[8192];
    tenred_primitive_desc *pd = nullptr;
    assert_ok(tenred_primitive_desc_create(&pd, on->engine, desc));
    assert_in_range(tenred_primitive_desc_print(pd, what, 0, text, sizeof text), 1,
                    sizeof text - 1);
    tenred_primitive_desc_destroy(pd);
    return text;
}
