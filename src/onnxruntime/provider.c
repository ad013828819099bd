#include "provider.h"

#include "claim.h"
#include "fork.h"
#include "kernel.h"

#include <stdlib.h>
#include <string.h>

/* ONNX Runtime puts this before the name of each option. */
#define OPTION_PREFIX "ep.tenredexecutionprovider."

static bool parse_device(const char *text, tenred_engine_params *params) {
    if (strcmp(text, "auto") == 0)
        return true;
    if (strncmp(text, "gpu", 3) != 0 && strncmp(text, "cpu", 3) != 0)
        return false;
    params->kind = *text == 'g' ? TENRED_DEVICE_GPU : TENRED_DEVICE_CPU;
    if (!text[3])
        return true;
    const char *number = text + 4;
    size_t digits = strspn(number, "0123456789");
    params->index = (int)strtol(number, nullptr, 10);
    return text[3] == ':' && digits > 0 && digits < 10 && !number[digits];
}

static OrtStatus *set_option(provider *p, const char *name, const char *value) {
    if (strcmp(name, "device") == 0) {
        if (!parse_device(value, &p->params))
            return fail(ORT_INVALID_ARGUMENT, "device is '%s'; it must be auto, gpu[:N] or cpu[:N]",
                        value);
    } else if (strcmp(name, "claim") == 0) {
        p->claims_all = strcmp(value, "all") == 0;
        if (!p->claims_all && strcmp(value, "auto") != 0)
            return fail(ORT_INVALID_ARGUMENT, "claim is '%s'; it must be auto or all", value);
    } else if (strcmp(name, "cache_dir") == 0) {
        p->params.cache_dir = *value ? value : nullptr;
    } else {
        return fail(ORT_INVALID_ARGUMENT,
                    "there is no option '%s'; there are device, claim and cache_dir", name);
    }
    return nullptr;
}

static OrtStatus *read_options(provider *p, const OrtSessionOptions *options) {
    const char *const *keys, *const *values;
    size_t count, skipped = strlen(OPTION_PREFIX);
    TRY(ort->GetSessionOptionsConfigEntries(options, &p->options));
    ort->GetKeyValuePairs(p->options, &keys, &values, &count);
    for (size_t i = 0; i < count; i++)
        if (strncmp(keys[i], OPTION_PREFIX, skipped) == 0)
            TRY(set_option(p, keys[i] + skipped, values[i]));
    return nullptr;
}

static tenred_status open_device(provider *p) {
    p->has_tried_device = true;
    tenred_status status = tenred_engine_create(&p->engine, &p->params);
    return status == TENRED_OK ? tenred_stream_create(&p->stream, p->engine, nullptr) : status;
}

/* The library would pick a GPU behind a bus, for which no node is worth claiming. */
static void prefer_shared_memory(tenred_engine_params *params) {
    int capacity, count;
    if (tenred_list_devices(nullptr, 0, &capacity) != TENRED_OK || capacity == 0)
        return;
    tenred_device_info *devices = calloc((size_t)capacity, sizeof *devices);
    if (!devices || tenred_list_devices(devices, capacity, &count) != TENRED_OK)
        count = 0;
    for (int i = 0; i < count && i < capacity && params->kind != TENRED_DEVICE_GPU; i++) {
        if (devices[i].shares_host_memory && devices[i].kind != params->kind) {
            params->kind = devices[i].kind;
            params->index = devices[i].index;
        }
    }
    free(devices);
}

const tenred_device_info *provider_device(provider *p) {
    if (!p->has_tried_device && !tenred_onnxruntime_own_the_driver()) {
        p->has_tried_device = true;
        say(p->logger, ORT_LOGGING_LEVEL_WARNING, "claims no node: " FORKED_MESSAGE);
    }
    if (!p->has_tried_device) {
        if (!p->claims_all)
            prefer_shared_memory(&p->params);
        if (open_device(p) != TENRED_OK)
            say(p->logger, ORT_LOGGING_LEVEL_WARNING, "claims no node: %s", tenred_last_error());
    }
    return p->stream ? tenred_engine_get_device(p->engine) : nullptr;
}

/* A device that the user named must exist, unless this process can use none at all. */
static OrtStatus *open_named_device(provider *p) {
    int count = 0;
    if (p->params.kind == TENRED_DEVICE_DEFAULT || !tenred_onnxruntime_own_the_driver())
        return nullptr;
    TRY(status_of(tenred_list_devices(nullptr, 0, &count)));
    return count > 0 ? status_of(open_device(p)) : nullptr;
}

static const char *ORT_API_CALL get_name(const OrtEp *) {
    return PROVIDER_NAME;
}

static OrtStatus *ORT_API_CALL get_capability(OrtEp *base, const OrtGraph *graph,
                                              OrtEpGraphSupportInfo *support) {
    return claim_nodes((provider *)base, graph, support);
}

static OrtStatus *ORT_API_CALL get_registry(OrtEp *base, const OrtKernelRegistry **registry) {
    *registry = ((provider *)base)->registry;
    return nullptr;
}

static OrtStatus *set_up(provider *p, const OrtSessionOptions *options) {
    TRY(read_options(p, options));
    TRY(ort_ep->CreateKernelRegistry(&p->registry));
    TRY(register_kernels(p->registry));
    return open_named_device(p);
}

OrtStatus *provider_create(OrtEp **out, const OrtSessionOptions *options, const OrtLogger *logger) {
    provider *p = malloc(sizeof *p);
    if (!p)
        return fail(ORT_FAIL, "there is no memory for a provider");
    *p = (provider){.base = {.ort_version_supported = API_VERSION,
                             .GetName = get_name,
                             .GetCapability = get_capability,
                             .GetKernelRegistry = get_registry},
                    .logger = logger};
    OrtStatus *status = set_up(p, options);
    if (status)
        provider_destroy(&p->base);
    else
        *out = &p->base;
    return status;
}

void provider_destroy(OrtEp *base) {
    provider *p = (provider *)base;
    /* In a forked child, even releasing the parent's objects may hang. */
    if (p->engine && tenred_onnxruntime_own_the_driver()) {
        tenred_stream_destroy(p->stream);
        tenred_engine_destroy(p->engine);
    }
    if (p->registry)
        ort_ep->ReleaseKernelRegistry(p->registry);
    if (p->options)
        ort->ReleaseKeyValuePairs(p->options);
    free(p);
}
