/* Embedded files cannot #include, so this lists them, layer by layer. */
#include "gpu/ocl/source.h"

#include "common/defines.h"
#include "common/profile.h"
#include "kernel_files.h"

#include <string.h>

typedef struct embedded_file {
    const char *stem;
    const char *contents;
} embedded_file;

/* #line keeps a compiler's messages in terms of the file. */
static void add_text(text *out, const char *name, const char *contents) {
    text_printf(out, "#line 1 \"%s\"\n", name);
    text_append(out, contents);
    text_append(out, "\n");
}

static void add_file(text *out, const char *stem) {
    static const embedded_file files[] = {EMBEDDED_FILES};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        if (strcmp(files[i].stem, stem) == 0)
            add_text(out, stem, files[i].contents);
    }
}

static void add_files(text *out, const char *const *stems) {
    for (; *stems; stems++)
        add_file(out, *stems);
}

#define ADD_FILES(out, ...) add_files(out, (const char *const[]){__VA_ARGS__, nullptr})

static void add_reducers(text *out, const problem *job, const slots *all) {
    for (int k = 0; k < job->output_count; k++) {
        if (all->reducers[k].words == 0)
            continue;
        print_slot_defines(out, all, k, true);
        if (k == all->custom)
            add_text(out, "reducer", job->desc.reducer.source);
        else
            add_file(out, all->reducers[k].file);
        add_file(out, "slot");
        print_slot_defines(out, all, k, false);
    }
}

static void add_epilogue(text *out, const problem *job, const slots *all, bool on_cpu) {
    ADD_FILES(out, "post_ops", "strip", on_cpu ? "cpu_strip" : "gpu_strip");
    for (int k = 0; k < job->output_count; k++) {
        print_output_defines(out, job, all, k, true);
        add_file(out, "output");
        print_output_defines(out, job, all, k, false);
    }
}

void print_program(text *out, const problem *job, const device_caps *device, const variant *kind) {
    const slots all = choose_reducers(job, device, kind->sizes);
    const bool on_cpu = profile_tuning(device->profile)->on_cpu;
    print_defines(out, job, device, kind);
    ADD_FILES(out, "base", "geometry", "types", "values", "pairs", "math", "batch", "words");
    add_reducers(out, job, &all);
    ADD_FILES(out, "states", "context", "steps");
    if (kind->finishes)
        add_epilogue(out, job, &all, on_cpu);
    add_file(out, "deliver");
    const char *schedule_file = schedule_name(kind->schedule);
    if (on_cpu)
        ADD_FILES(out, "accumulators", schedule_file, "cpu_tiles");
    else
        ADD_FILES(out, tenred_backend_name(device->backend), "vectors", "masks", "work_group",
                  schedule_file);
    add_file(out, "entry");
}
