/* Runs a hazard on each schedule and sub-group back end, with one phase and with several. The
 * lines have whatever length the schedule needs, and at least 5 elements. */
#ifndef TENRED_TESTS_SCHEDULES_H
#define TENRED_TESTS_SCHEDULES_H

#include "hazards/lines.h"

constexpr int KIT_TURNS = 9;

void on_every_schedule(const kit *uses, hazard *write);
/* With the reduced axis in blocks that it does not fill. */
void on_every_padded_schedule(const kit *uses, hazard *write);
/* With lines so long that the planner splits them of its own accord. */
void on_every_schedule_at_length(const kit *uses, hazard *write);
/* Where a lane reads whole vectors of one result. */
void on_gpu_rows(const kit *uses, hazard *write);

#endif
