/* A driver's threads do not survive a fork, so a child that used it would wait for ever. */
#ifndef TENRED_ONNXRUNTIME_FORK_H
#define TENRED_ONNXRUNTIME_FORK_H

#include "ort.h"

#define FORKED_MESSAGE "OpenCL cannot be used in a process that was forked after its first use"

/* Whether this process may use OpenCL: the first to ask may, and its descendants may not. The
 * Python package asks too, since it shares the driver but has its own copy of the library. */
EXPORTED bool tenred_onnxruntime_own_the_driver();

#endif
