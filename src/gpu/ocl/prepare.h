/* The reductions whose general programs an engine has built ahead. */
#ifndef TENRED_OCL_PREPARE_H
#define TENRED_OCL_PREPARE_H

#include "gpu/ocl/engine.h"

/* If such a reduction was prepared, sets `caps` to the limits that its programs were built for. */
tenred_status find_prepared(tenred_engine *engine, const problem *job, bool *found,
                            device_caps *caps);
void forget_prepared(tenred_engine *engine);

#endif
