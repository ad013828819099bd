/* A plan, for people. */
#include "common/defines.h"
#include "common/draft.h"

#include <inttypes.h>

static void print_blocks(text *out, const char *name, const blocks *all, int first, int end) {
    text_printf(out, "  %-8s", name);
    for (int i = end - 1; i >= first; i--)
        text_printf(out, " %" PRId64 " (stride %" PRId64 ")%s", all->at[i].size, all->at[i].stride,
                    i > first ? " x" : "");
    text_append(out, end > first ? "\n" : " 1\n");
}

static void print_collapse(text *out, const problem *job, const slots *all) {
    shape form;
    collapse(&form, job, all->uses_index);
    int inner_count = !form.reduces_fastest;
    text_append(out, "collapse:\n");
    print_blocks(out, "outer", &form.kept, inner_count, form.kept.count);
    print_blocks(out, "reduced", &form.reduced, 0, form.reduced.count);
    print_blocks(out, "inner", &form.kept, 0, inner_count);
}

static void print_phases(text *out, const plan *planned, const problem *job) {
    const tenred_plan_info *info = &planned->info;
    int64_t left = job->reduced_count;
    const launch *current = planned->launches;
    for (int i = 0; i < info->phase_count; i++) {
        bool launched = i < info->launch_count;
        current = launched ? &planned->launches[i] : current;
        int64_t next = launched ? current->phase.splits
                                : divide_up(left, INT64_C(1) << current->phase.arrival_shift);
        text_printf(out, "phase %d: %s, %" PRId64 " -> %" PRId64 " for each result", i + 1,
                    launched ? schedule_name(current->variant.schedule) : "merge on arrival", left,
                    next);
        if (launched)
            text_printf(out, "; %" PRId64 " groups of %d, each on %" PRId64 " results",
                        current->group_count, current->variant.group_size,
                        current->phase.width.value);
        if (next > 1)
            text_printf(out, "; into scratchpad %d", launched ? i % 2 : 0);
        text_append(out, "\n");
        left = next;
    }
}

void plan_print(text *out, const plan *planned, const problem *job, const device_caps *device) {
    text_printf(out, "profile: %s, back end: %s%s\n", tenred_profile_name(device->profile),
                tenred_backend_name(device->backend),
                planned->info.general ? ", general programs" : "");
    if (planned->info.launch_count == 0) {
        text_append(out, "no results, so no phases\n");
        return;
    }
    const slots all = choose_reducers(job, device, planned->launches[0].variant.sizes);
    print_collapse(out, job, &all);
    print_phases(out, planned, job);
    text_printf(out, "scratchpads: %zu bytes\n", planned->scratch_size);
    for (int k = 0; k < job->output_count; k++) {
        const reducer *chosen = &all.reducers[k];
        if (chosen->words)
            text_printf(out, "reducer %d: %s, with a state of %d bytes\n", k,
                        chosen->file ? chosen->file : "the user's", 4 * chosen->words);
    }
    text_append(out, "defines of phase 1:\n");
    print_defines(out, job, device, &planned->launches[0].variant);
}
