/* Running one node. Tensors stay in ONNX Runtime's host memory, and are wrapped for each run. */
#ifndef TENRED_ONNXRUNTIME_KERNEL_H
#define TENRED_ONNXRUNTIME_KERNEL_H

#include "ort.h"

/* Adds a kernel for each operator, over all its opsets. */
OrtStatus *register_kernels(OrtKernelRegistry *registry);

#endif
