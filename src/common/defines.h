/* The #defines that specialise the kernel files. The host writes these, and never kernel logic. */
#ifndef TENRED_COMMON_DEFINES_H
#define TENRED_COMMON_DEFINES_H

#include "common/plan.h"

/* Those that hold for a whole program. */
void print_defines(text *out, const problem *job, const device_caps *device, const variant *kind);

/* Those round one copy of a reducer's file, or of the output's: set before it, and unset after. */
void print_slot_defines(text *out, const slots *all, int slot, bool set);
void print_output_defines(text *out, const problem *job, const slots *all, int output, bool set);

#endif
