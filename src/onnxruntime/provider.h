/* The execution provider of one session: its options, its engine and its kernels. */
#ifndef TENRED_ONNXRUNTIME_PROVIDER_H
#define TENRED_ONNXRUNTIME_PROVIDER_H

#include "ort.h"

typedef struct provider {
    OrtEp base;
    const OrtLogger *logger;
    OrtKernelRegistry *registry;
    OrtKeyValuePairs *options; /* holds the text of params.cache_dir */
    bool claims_all;
    tenred_engine_params params;
    bool has_tried_device;
    tenred_engine *engine;
    tenred_stream *stream;
} provider;

OrtStatus *provider_create(OrtEp **out, const OrtSessionOptions *options, const OrtLogger *logger);
void provider_destroy(OrtEp *base);

/* Opens the device when the first node wants it, since loading a driver takes time. NULL if there
 * is none. */
const tenred_device_info *provider_device(provider *p);

#endif
