/* Which nodes the provider takes from ONNX Runtime. */
#ifndef TENRED_ONNXRUNTIME_CLAIM_H
#define TENRED_ONNXRUNTIME_CLAIM_H

#include "provider.h"

OrtStatus *claim_nodes(provider *p, const OrtGraph *graph, OrtEpGraphSupportInfo *support);

#endif
