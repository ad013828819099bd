/* The engines that the hazards run on. They stay open, so that tests share their programs. */
#ifndef TENRED_TESTS_ENGINES_H
#define TENRED_TESTS_ENGINES_H

#include "support/support.h"

constexpr int MAX_TARGETS = 5;

/* A family of schedules, on one sub-group back end. */
typedef struct target {
    tenred_profile profile;
    tenred_backend backend;
} target;

/* Whether TENRED_TEST_MATRIX asks for more than a sample: for "all" targets, for the "cpu"
 * schedules, or for the GPU schedules on the back end that it names. */
bool runs_full_matrix();

/* Both return the count. The first lists the CPU schedules, then the GPU schedules on each back
 * end of the device; in a sample, on its best alone. The second has, in a sample, only what the
 * device takes by default. */
int targets_of_both_families(target targets[MAX_TARGETS]);
int targets_for_examples(target targets[MAX_TARGETS]);

const rig *rig_for(target wanted, int64_t max_fold);
/* A cmocka teardown. */
int close_rigs(void **state);

tenred_plan_info plan_of(const rig *on, const tenred_reduction_desc *desc);
/* Valid until the next call. */
const char *text_of(const rig *on, const tenred_reduction_desc *desc, tenred_text what);

#endif
