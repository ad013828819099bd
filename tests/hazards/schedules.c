/* Which shape gets which schedule is the planner's choice, and changes with tuning and with the
 * device. So a way names what the plan must say, and takes the first shape for which it does. */
#include "hazards/schedules.h"

#include <stdio.h>
#include <string.h>

/* Enough for the planner to specialise its programs. */
constexpr int CPU_SIZE = 300 << 10;
constexpr int GPU_SIZE = 72 << 10;
constexpr int MAX_SIZE = 32 << 20;
/* More than a sector, which the staged schedule would read whole. */
constexpr int SPACING = 40;

typedef struct way {
    const char *schedule;
    const char *tag;        /* of [outer, reduced, inner] */
    const char *defines[3]; /* that the plan has */
    bool spaced;            /* there are gaps between the elements */
    bool parted;            /* there are gaps between the blocks */
    bool takes_windows;
    bool never_splits;
} way;

#define ROWS "acb"
#define COLUMNS "abc"

static const way plain_ways[] = {
    {"cpu_rows", ROWS, .defines = {"STRIDED 0"}},
    {"cpu_rows", ROWS, {"STRIDED 1"}, .spaced = true},
    {"cpu_columns", COLUMNS, .defines = {"STRIDED 0", "PACKED 0"}},
    {"cpu_columns", COLUMNS, .defines = {"PACKED 1"}},
    {"cpu_columns", "Bac4b", .defines = {"PACKED 1"}}, /* short rows within each result */
    {"cpu_columns", ROWS, {"SHORT_ROWS 1"}, .never_splits = true},
    {"cpu_columns", COLUMNS, {"STRIDED 1"}, .spaced = true},
    {"gpu_rows", ROWS, {"STRIDED 0", "BLOCK_READS 0"}, .takes_windows = true},
    {"gpu_rows", ROWS, {"STRIDED 1"}, .spaced = true},
    {"gpu_rows", ROWS, .defines = {"BLOCK_READS 1"}},
    {"gpu_columns", COLUMNS, {"STRIDED 0", "PACKED 0", "BLOCK_READS 0"}, .takes_windows = true},
    {"gpu_columns", COLUMNS, {"PACKED 1"}, .takes_windows = true},
    {"gpu_columns", COLUMNS, {"STRIDED 1"}, .spaced = true},
    {"gpu_columns", COLUMNS, .defines = {"BLOCK_READS 1"}},
    {"gpu_staged", ROWS, {"ONE_STEP 1"}, .never_splits = true},
    {"gpu_staged", "Bac3b", {"ONE_STEP 0"}, .parted = true},
    {"gpu_columns", "Bac3b", .defines = {"ROWS_INSIDE 1"}},
    {"cpu_columns", "Bac3b", .defines = {"ROWS_INSIDE 1"}},
    {"cpu_columns", "BaC4b3c", .defines = {"PACKED 1"}}, /* bundles side by side */
};

static const way padded_ways[] = {
    {"cpu_rows", "Bac128b", .defines = {"STRIDED 0"}},
    {"cpu_columns", "Bac16b", .defines = {"PACKED 1"}},
    {"cpu_columns", "BaC16b16c", .defines = {"STRIDED 0"}},
    {"gpu_rows", "Bac16b", .defines = {"BLOCK_READS 0"}},
    {"gpu_rows", "Bac512b", .defines = {"BLOCK_READS 1"}},
    {"gpu_columns", "BaC16b16c", .defines = {"PACKED 0"}},
    {"gpu_columns", "BaC128b3c", .defines = {"PACKED 1"}},
};

typedef enum depth {
    ONE_PHASE,
    CAPPED_FOLDS, /* three launches or more */
    LONG_LINES,   /* two phases or more, which on NVIDIA's back end are one launch */
} depth;

typedef struct trial {
    const kit *uses;
    const way *how;
    target where;
    depth phases;
    bool padded;
} trial;

static bool is_for_cpu(const way *how) {
    return how->schedule[0] == 'c';
}

static bool is_by_rows(const way *how) {
    return strstr(how->tag, "ac") != nullptr;
}

static bool reads_blocks(const way *how) {
    return strcmp(how->defines[0], "BLOCK_READS 1") == 0;
}

static layout lay_out(const trial *t, int64_t n, int64_t inner, int64_t size) {
    const int64_t element_size = tenred_type_get_info(t->uses->desc.src.type)->size;
    const int64_t outer = (size / (n * inner * element_size) + 1) | 1;
    layout made = along_middle(t->uses, t->how->tag, outer < 3 && inner == 1 ? 3 : outer, n, inner);
    for (int dim = 0; dim < 3; dim++)
        made.src.strides[dim] *= t->how->spaced ? SPACING / element_size : 1 + t->how->parted;
    return made;
}

/* Where they can be had; a cap on folds gives the same way without them. */
static bool needs_windows(const trial *t) {
    return t->how->takes_windows && t->phases != CAPPED_FOLDS;
}

static bool reaches(const trial *t, const rig *on, const layout *in) {
    const tenred_reduction_desc desc = describe(t->uses, in);
    const tenred_plan_info plan = plan_of(on, &desc);
    const bool deep_enough = t->phases == ONE_PHASE      ? plan.phase_count == 1
                             : t->phases == CAPPED_FOLDS ? plan.launch_count >= 3
                                                         : plan.phase_count >= 2;
    if (strcmp(plan.schedule, t->how->schedule) != 0 || !deep_enough ||
        (in->src.padded_dims[1] > in->src.dims[1]) != t->padded)
        return false;
    const char *text = text_of(on, &desc, TENRED_TEXT_PLAN);
    for (int i = 0; i < COUNT_OF(t->how->defines) && t->how->defines[i]; i++) {
        char define[64];
        snprintf(define, sizeof define, "#define %s\n", t->how->defines[i]);
        if (!strstr(text, define))
            return false;
    }
    if (needs_windows(t) && !strstr(text, "#define WINDOWS 1"))
        return false;
    assert_int_equal(plan.block_reads, strstr(text, "#define BLOCK_READS 1") &&
                                           t->where.backend == TENRED_BACKEND_INTEL);
    return true;
}

static bool find_layout(const trial *t, const rig *on, int64_t size, layout *found) {
    static const int64_t usual_lengths[] = {1031, 1044, 4099, 4116, 263,   276,
                                            111,  67,   36,   7,    70004, 0};
    static const int64_t long_lengths[] = {262147, 262164, 32771, 4099, 1048583, 1048596, 0};
    static const int64_t no_inner[] = {1, 0},
                         inners[] = {3, 19, 67, 96, 276, 259, 516, 1044, 2051, 0};
    for (const int64_t *n = t->phases == LONG_LINES ? long_lengths : usual_lengths; *n; n++) {
        for (const int64_t *inner = is_by_rows(t->how) ? no_inner : inners; *inner; inner++) {
            *found = lay_out(t, *n, *inner, size);
            if (*n * *inner < 1 << 22 && reaches(t, on, found))
                return true;
        }
    }
    return false;
}

/* False if no shape reaches the way. A large device takes some only when it has enough to do. */
static bool run_if_reached(trial t, hazard *write) {
    if (reads_blocks(t.how))
        t.where.profile = TENRED_PROFILE_INTEL;
    const int64_t max_fold = is_by_rows(t.how) && reads_blocks(t.how) ? 256 : 32;
    const rig *on = rig_for(t.where, t.phases == CAPPED_FOLDS ? max_fold : 0);
    layout in;
    for (int64_t size = is_for_cpu(t.how) ? CPU_SIZE : GPU_SIZE; size < MAX_SIZE; size *= 4) {
        if (!find_layout(&t, on, size, &in))
            continue;
        if (makes_claims(t.uses, write))
            run_lines(on, t.uses, &in, write);
        return true;
    }
    return false;
}

/* Some ways are only for small states. */
static bool run_each_algorithm(trial t, hazard *write) {
    const kit *whole = t.uses;
    bool any = false;
    for (tenred_alg alg = TENRED_SUM; tenred_alg_get_info(alg); alg++) {
        kit part = *whole;
        part.is_part = true;
        memset(part.desc.outputs, 0, sizeof part.desc.outputs);
        part.desc.reducer = alg == TENRED_CUSTOM ? whole->desc.reducer : (tenred_reducer){};
        int count = 0;
        for (int k = 0; k < TENRED_MAX_OUTPUTS; k++) {
            if (whole->desc.outputs[k].alg == alg)
                part.desc.outputs[count++] = whole->desc.outputs[k];
        }
        t.uses = &part;
        any |= count > 0 && run_if_reached(t, write);
    }
    return any;
}

static void run_trial(trial t, hazard *write) {
    assert_true(makes_claims(t.uses, write));
    if (reads_blocks(t.how) && tenred_type_get_info(t.uses->desc.src.type)->size > 4)
        return; /* a block read deals out words, and would part an element's halves */
    if (run_if_reached(t, write))
        return;
    if (t.where.profile == TENRED_PROFILE_INTEL)
        t.where.profile = TENRED_PROFILE_GENERIC; /* Intel's reads in blocks wherever it can */
    if (!run_if_reached(t, write) && !run_each_algorithm(t, write))
        fail_msg("no shape of %s in %s reaches %s with %s at depth %d under the profile %s",
                 tenred_type_get_info(t.uses->desc.src.type)->name, t.how->tag, t.how->schedule,
                 t.how->defines[0], t.phases, tenred_profile_name(t.where.profile));
}

static void run_on_targets(trial t, hazard *write) {
    target targets[MAX_TARGETS];
    for (int i = 0, count = targets_of_both_families(targets); i < count; i++) {
        t.where = targets[i];
        if ((t.where.profile == TENRED_PROFILE_CPU) != is_for_cpu(t.how) ||
            (t.phases != ONE_PHASE && t.how->never_splits))
            continue;
        run_trial(t, write);
        if (t.phases == CAPPED_FOLDS && t.where.backend == TENRED_BACKEND_NVIDIA)
            run_trial((trial){t.uses, t.how, t.where, LONG_LINES, t.padded}, write);
    }
}

/* A sample gives each way to one kit, and several phases to one way of each family. */
static void run_way(trial t, bool sampled, bool sampled_deep, hazard *write) {
    if (runs_full_matrix() || (sampled && !sampled_deep))
        run_on_targets(t, write);
    t.phases = CAPPED_FOLDS;
    if (runs_full_matrix() || (sampled && sampled_deep))
        run_on_targets(t, write);
}

void on_every_schedule(const kit *uses, hazard *write) {
    for (int i = 0; i < COUNT_OF(plain_ways); i++)
        run_way((trial){uses, .how = &plain_ways[i]}, i % KIT_TURNS == uses->turn, i % 8 == 2,
                write);
}

void on_every_padded_schedule(const kit *uses, hazard *write) {
    for (int i = 0; i < COUNT_OF(padded_ways); i++)
        run_way((trial){uses, &padded_ways[i], .padded = true}, i == 3 + uses->turn * KIT_TURNS,
                false, write);
}

void on_every_schedule_at_length(const kit *uses, hazard *write) {
    for (int i = 0; i < COUNT_OF(plain_ways) && runs_full_matrix(); i++)
        run_on_targets((trial){uses, &plain_ways[i], .phases = LONG_LINES}, write);
}

void on_gpu_rows(const kit *uses, hazard *write) {
    for (int i = 0; i < COUNT_OF(plain_ways); i++) {
        const way *how = &plain_ways[i];
        bool sampled = !how->spaced && !reads_blocks(how);
        if (strcmp(how->schedule, "gpu_rows") == 0 && (sampled || runs_full_matrix()))
            run_on_targets((trial){uses, .how = how}, write);
    }
}
