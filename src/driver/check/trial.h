/* One case on the device: its primitive, its tensors, and the check of what it wrote. */
#ifndef TENRED_DRIVER_CHECK_TRIAL_H
#define TENRED_DRIVER_CHECK_TRIAL_H

#include "driver/check/fill.h"
#include "driver/check/station.h"
#include "driver/problem.h"

typedef struct trial {
    station *station;
    const problem *problem;
    tenred_primitive_desc *pd;
    tenred_primitive *primitive;
    rules rules[TENRED_MAX_OUTPUTS];
    uint64_t seed;

    /* The source, the destinations, the operands, and last the caller's scratchpad, if any. */
    tensor tensors[MAX_TENSORS];
    int tensor_count, operand_count;
    int64_t copies; /* of each tensor in its device buffer */
    tenred_args args;
    tenred_arg operands[MAX_OPERANDS];

    int64_t decided; /* results so far for which the rules ruled some value out */
} trial;

/* Builds the primitive, and lays out the tensors. Close the trial even if this fails. */
bool trial_open(trial *t, station *on, const problem *p, const request *r, bool with_guards);
void trial_close(trial *t);

/* Whether the host and the device have room; if not, the failure says so. */
bool trial_fits(const trial *t);
/* With enough copies of the tensors to cover `rotation` bytes; 0 gives buffers of the exact size.
 */
bool trial_allocate(trial *t, uint64_t rotation);
/* The bytes that the source and the destinations hold. */
uint64_t trial_bytes(const trial *t);

/* Fills every copy of every tensor, with a source that suits result `suited`. */
bool trial_fill(trial *t, int suited, fill_kind kind, int round);
/* Much quicker for a large source, but leaves nothing to check against. */
bool trial_fill_blindly(trial *t);
/* Whether a post-op reads what a destination held. */
bool trial_accumulates(const trial *t);
/* Gives copy 0 of the destinations its first contents again. */
bool trial_restore(trial *t);

/* Enqueues the reduction of copy `call` modulo their number. */
bool trial_execute(trial *t, int64_t call);
/* Reads copy 0 of a tensor into the station's one buffer for that. */
bool trial_read(trial *t, int index, tensor *out);
/* Checks copy 0, once for each fill. Prints the first wrong points, and fails if there are any. */
bool trial_check(trial *t, fill_kind kind);

#endif
