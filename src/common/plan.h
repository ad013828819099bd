/* A plan is data: which programs run, on how many work-groups, with which arguments.
 *
 * Every program has one kernel, KERNEL_NAME, with these arguments:
 *
 *   0  geometry      by value: the first plan.geometry_size bytes of plan.table
 *   1  phase         by value: launch.phase
 *   2  bindings      by value: the first bindings_size() bytes of a `bindings`
 *   3  table         a read-only buffer with plan.table; NULL if plan.table_size is 0
 *   4  counters      plan.counter_count 32-bit zeros, which the kernel leaves zero; or NULL
 *   5  scratch       plan.scratch_size bytes that may hold anything; or NULL
 *   6  source        NULL if it is empty
 *   7… the buffers of problem.tensors, only if launch.variant.finishes
 */
#ifndef TENRED_COMMON_PLAN_H
#define TENRED_COMMON_PLAN_H

#include "common/algorithms.h"

#define KERNEL_NAME "reduce"
constexpr int MAX_LAUNCHES = 64;
constexpr int MAX_GENERAL_VARIANTS = 8;

/* What changes from one execution to the next. Offsets are in bytes. */
typedef struct bindings {
    /* Of its lowest element. First, to share a cache line with the phase's head. */
    int64_t src_offset;
    uint64_t scalars[TENRED_MAX_SCALARS]; /* from real_bits() */
    int64_t scratch_offset;               /* any: the kernel aligns it */
    int64_t tensor_offsets[MAX_TENSORS];
} bindings;

typedef enum schedule {
    GPU_ROWS,
    GPU_COLUMNS,
    GPU_STAGED,
    GPU_MERGE,
    CPU_ROWS,
    CPU_COLUMNS,
    CPU_MERGE,
} schedule;

/* Also the name of its kernel file. */
const char *schedule_name(schedule kind);

/* How much work it is to find a run. */
typedef enum run_search {
    ANY_RUNS,     /* any number of reduced blocks, and padding */
    GRID_OF_RUNS, /* three blocks at most */
    ONE_RUN,
} run_search;

/* The structure of a program. With the problem's algorithms, types and options it fixes the text.
 * Members become defines; one that is false or 0 leaves its matter to run time. */
typedef struct variant {
    schedule schedule;
    extents sizes;
    run_search runs;
    int group_size;
    int batch;        /* elements that a reducer folds at once */
    int unroll;       /* GPU: vectors in flight in each lane */
    int vector_words; /* GPU */
    int board_places; /* GPU: states in local memory */
    int step_length;  /* 0: given at run time */
    int columns;      /* CPU: states in a row of accumulators */
    bool general;     /* serves every shape */
    bool folds_whole; /* a work-group may hold all the elements of its results */
    bool folds_part;  /* or only some */
    bool merges_on_arrival;
    bool finishes; /* holds the epilogue */
    bool dense;    /* result n is element n of every destination, which have no padding */
    bool strided;  /* the fastest block is not contiguous */
    bool aligned;  /* every vector is, if the source's start is */
    bool windows;  /* lanes read the aligned vectors that overlap a run, and mask its ends */
    bool streams;  /* loads are marked as the last use of their bytes */
    bool block_reads;
    bool unit_run_stride;
    bool whole_steps; /* no segment is cut short by the end of a run or by padding */
    bool one_step;
    /* The schedules' files explain these. */
    bool in_sub_group;
    bool packed;
    bool short_rows;
    bool banded;
    bool rows_inside;
    bool in_pieces;
    bool flat_results;
    bool one_batch;
    bool in_strips;
} variant;

typedef struct launch {
    variant variant;
    int64_t group_count;
    phase phase;
} launch;

typedef struct plan {
    tenred_plan_info info; /* no launches if there are no results */
    geometry geometry;
    size_t geometry_size;
    launch *launches;
    void *table;       /* starts with the whole geometry */
    size_t table_size; /* 0 if the kernels need only that, and get it as an argument */
    size_t scratch_size;
    size_t counter_count;
} plan;

/* A `general` plan uses only the programs of general_variants(). If a built kernel does not allow
 * its group size or local memory, plan again for a device with a lower `max_group_size`.
 * On failure there is nothing to release. */
tenred_status plan_init(plan *result, const problem *job, const device_caps *device, bool general);
void plan_release(plan *planned);

/* The most scratch that the plan for any lower `max_group_size` needs. */
size_t plan_scratch_bound(const problem *job, const device_caps *device, bool general);

/* Lists the variants that serve every shape of such a problem, and returns their number. */
int general_variants(const problem *job, const device_caps *device,
                     variant variants[MAX_GENERAL_VARIANTS]);

void plan_print(text *out, const plan *planned, const problem *job, const device_caps *device);

size_t bindings_size(const problem *job);
/* Whether the tensors leave the geometry no room among the kernel's arguments. */
bool geometry_goes_in_table(const problem *job, const device_caps *device);

#endif
