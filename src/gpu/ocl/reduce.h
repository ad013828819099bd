/* The primitives that tenred_reduce() keeps in its engine. */
#ifndef TENRED_OCL_REDUCE_H
#define TENRED_OCL_REDUCE_H

#include "gpu/ocl/engine.h"

/* Keeps only the `kept` that were used last. */
void forget_reductions(tenred_engine *engine, int kept);

#endif
