#include "gpu/ocl/engine.h"

#include "gpu/ocl/prepare.h"
#include "gpu/ocl/reduce.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

constexpr int DEFAULT_MAX_PROGRAMS = 256;
constexpr uint64_t DEFAULT_CACHE_DIR_SIZE = UINT64_C(256) << 20;

static const tenred_engine_params default_params;

static tenred_status check_params(const tenred_engine_params *params) {
    TRY(check_reserved("tenred_engine_params", params->reserved, sizeof params->reserved));
    if (params->profile != TENRED_PROFILE_AUTO && !tenred_profile_name(params->profile))
        return FAIL(TENRED_INVALID, "profile %d is not a tenred_profile", (int)params->profile);
    if (params->backend != TENRED_BACKEND_AUTO && !tenred_backend_name(params->backend))
        return FAIL(TENRED_INVALID, "backend %d is not a tenred_backend", (int)params->backend);
    if (params->max_fold < 0 || params->max_fold == 1)
        return FAIL(TENRED_INVALID,
                    "max_fold is %" PRId64 "; it must be at least 2, or 0 for no cap",
                    params->max_fold);
    if (params->max_programs < 0)
        return FAIL(TENRED_INVALID, "max_programs is %d; it must not be negative",
                    params->max_programs);
    if (!params->cache_dir)
        return TENRED_OK;
    size_t length = strlen(params->cache_dir);
    if (length == 0 || length > MAX_CACHE_PATH)
        return FAIL(TENRED_INVALID, "cache_dir has %zu bytes; it must have 1 to %d, or be NULL",
                    length, MAX_CACHE_PATH);
    if (params->store.load || params->store.store)
        return FAIL(TENRED_INVALID, "both cache_dir and store are set; use one of them");
    return TENRED_OK;
}

static tenred_status check_device_choice(const tenred_engine_params *params) {
    if ((unsigned)params->kind > TENRED_DEVICE_CPU)
        return FAIL(TENRED_INVALID, "kind %d is not a tenred_device_kind", (int)params->kind);
    if (params->index < 0)
        return FAIL(TENRED_INVALID, "index is %d; it must not be negative", params->index);
    return TENRED_OK;
}

static tenred_status configure(ocl_device *device, const tenred_engine_params *params) {
    if (device->id && !device->can_compile)
        return FAIL(TENRED_UNSUPPORTED,
                    "%s cannot be used: a device must be available, and have OpenCL 1.2, a "
                    "compiler and 64-bit integers",
                    device->info.name);
    return device_configure(device, params);
}

static void write_bench_flags(tenred_engine *engine, const tenred_engine_params *params) {
    const tenred_device_info *info = &engine->device.info;
    text flags = {engine->bench_flags, sizeof engine->bench_flags, 0};
    if (engine->context && (params->kind != TENRED_DEVICE_DEFAULT || info->index != 0))
        text_printf(&flags, "--engine=%s:%d ", info->kind == TENRED_DEVICE_CPU ? "cpu" : "gpu",
                    info->index > 0 ? info->index : 0);
    if (params->profile != TENRED_PROFILE_AUTO)
        text_printf(&flags, "--profile=%s ", tenred_profile_name(params->profile));
    if (params->backend != TENRED_BACKEND_AUTO)
        text_printf(&flags, "--backend=%s ", tenred_backend_name(params->backend));
    if (params->max_fold != 0)
        text_printf(&flags, "--max-fold=%" PRId64 " ", params->max_fold);
}

/* Takes over one reference to `context`, on failure too. */
static tenred_status assemble(tenred_engine **result, const ocl_device *device, cl_context context,
                              const tenred_engine_params *params) {
    tenred_engine *engine = malloc(sizeof *engine);
    if (!engine) {
        if (context)
            clReleaseContext(context);
        return OUT_OF_MEMORY("an engine");
    }
    const char *verbose = getenv("TENRED_VERBOSE");
    *engine = (tenred_engine){.references = 1,
                              .callers = 1,
                              .device = *device,
                              .context = context,
                              .verbose = verbose && *verbose && strcmp(verbose, "0") != 0,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    write_bench_flags(engine, params);
    tenred_binary_store store = params->store;
    if (params->cache_dir && context)
        store = cache_folder_open(&engine->folder, params->cache_dir,
                                  params->cache_dir_size ? params->cache_dir_size
                                                         : DEFAULT_CACHE_DIR_SIZE);
    program_cache_init(&engine->programs,
                       params->max_programs ? params->max_programs : DEFAULT_MAX_PROGRAMS);
    builder_init(&engine->programs.tools, context, &engine->device, store);
    *result = engine;
    return TENRED_OK;
}

tenred_status tenred_engine_create(tenred_engine **engine, const tenred_engine_params *params) {
    REQUIRE(engine);
    params = params ? params : &default_params;
    TRY(check_params(params));
    TRY(check_device_choice(params));
    ocl_device device;
    if (params->plan_only) {
        device_imagine(&device, params->profile);
        TRY(configure(&device, params));
        return assemble(engine, &device, nullptr, params);
    }
    TRY(device_find(&device, params->kind, params->index));
    TRY(configure(&device, params));
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device.platform, 0};
    cl_int code;
    cl_context context = clCreateContext(properties, 1, &device.id, nullptr, nullptr, &code);
    TRY(driver_status("clCreateContext", code));
    return assemble(engine, &device, context, params);
}

static tenred_status check_context_has(cl_context context, const ocl_device *device) {
    cl_device_id ids[MAX_CONTEXT_DEVICES];
    size_t size;
    TRY_CL(clGetContextInfo, context, CL_CONTEXT_DEVICES, 0, nullptr, &size);
    if (size > sizeof ids)
        return FAIL(TENRED_UNSUPPORTED, "the context has %zu devices; the limit is %d",
                    size / sizeof(cl_device_id), MAX_CONTEXT_DEVICES);
    TRY_CL(clGetContextInfo, context, CL_CONTEXT_DEVICES, size, ids, nullptr);
    /* PoCL lists a sub-device's parent in its place. */
    for (cl_device_id id = device->id; id;) {
        for (size_t i = 0; i < size / sizeof(cl_device_id); i++)
            if (ids[i] == id)
                return TENRED_OK;
        TRY_CL(clGetDeviceInfo, id, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &id, nullptr);
    }
    return FAIL(TENRED_INVALID, "%s is not one of the context's devices", device->info.name);
}

tenred_status tenred_engine_from_cl(tenred_engine **engine, cl_context context, cl_device_id device,
                                    const tenred_engine_params *params) {
    REQUIRE(engine);
    REQUIRE(context);
    REQUIRE(device);
    params = params ? params : &default_params;
    TRY(check_params(params));
    if (params->plan_only)
        return FAIL(TENRED_INVALID, "plan_only is set, but such an engine has no context");
    ocl_device queried;
    TRY(device_query(&queried, device));
    TRY(check_context_has(context, &queried));
    TRY(configure(&queried, params));
    TRY_CL(clRetainContext, context); /* which keeps its devices alive */
    return assemble(engine, &queried, context, params);
}

tenred_engine *engine_retain(tenred_engine *engine) {
    refcount_retain(&engine->references);
    return engine;
}

void engine_release(tenred_engine *engine) {
    if (!refcount_release(&engine->references))
        return;
    forget_prepared(engine);
    program_cache_release(&engine->programs);
    if (engine->context)
        clReleaseContext(engine->context);
    pthread_mutex_destroy(&engine->lock);
    free(engine);
}

tenred_engine *engine_add_caller(tenred_engine *engine) {
    refcount_retain(&engine->callers);
    return engine_retain(engine);
}

void tenred_engine_destroy(tenred_engine *engine) {
    if (!engine)
        return;
    if (refcount_release(&engine->callers))
        forget_reductions(engine, 0);
    engine_release(engine);
}

tenred_status engine_check_runs(const tenred_engine *engine) {
    REQUIRE(engine);
    if (!engine->context)
        return FAIL(TENRED_NO_DEVICE, "the engine was made with plan_only, so it runs nothing");
    return TENRED_OK;
}

const tenred_device_info *tenred_engine_get_device(const tenred_engine *engine) {
    return engine ? &engine->device.info : nullptr;
}

tenred_engine_stats tenred_engine_get_stats(tenred_engine *engine) {
    return engine ? program_cache_stats(&engine->programs) : (tenred_engine_stats){};
}

cl_context tenred_engine_get_cl_context(const tenred_engine *engine) {
    return engine ? engine->context : nullptr;
}

cl_device_id tenred_engine_get_cl_device(const tenred_engine *engine) {
    return engine ? engine->device.id : nullptr;
}
