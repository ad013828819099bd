/* The text of a program: its defines, and the embedded kernel files that they select. */
#ifndef TENRED_OCL_SOURCE_H
#define TENRED_OCL_SOURCE_H

#include "common/plan.h"

/* The text needs no build options but the language version that the back end's built-ins need. */
void print_program(text *out, const problem *job, const device_caps *device, const variant *kind);

#endif
