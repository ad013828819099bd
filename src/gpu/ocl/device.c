#include "gpu/ocl/device.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Queries that not every platform's headers define. */
constexpr int DEVICE_SVM_CAPABILITIES = 0x1053;
constexpr int DEVICE_MAX_NUM_SUB_GROUPS = 0x105C;
constexpr int DEVICE_COMPUTE_CAPABILITY_MAJOR_NV = 0x4000;
constexpr int DEVICE_COMPUTE_CAPABILITY_MINOR_NV = 0x4001;
constexpr int DEVICE_SUB_GROUP_SIZES_INTEL = 0x4108;

constexpr int OLDEST_COMPUTE_CAPABILITY = 70; /* that the NVIDIA back end's PTX is written for */

#define ASK(device, name, variable)                                                                \
    TRY_CL(clGetDeviceInfo, (device)->id, name, sizeof(variable), &(variable), nullptr)

typedef enum device_string {
    NAME,
    VENDOR,
    VERSION,
    DRIVER,
    OPENCL_PROFILE,
    EXTENSIONS,
    PLATFORM_NAME,
    PLATFORM_VERSION,
    STRING_COUNT,
} device_string;

static tenred_status ask(const ocl_device *device, cl_uint name, size_t size, void *answer,
                         size_t *full_size) {
    if (name == CL_PLATFORM_NAME || name == CL_PLATFORM_VERSION)
        return CALL_CL(clGetPlatformInfo, device->platform, name, size, answer, full_size);
    return CALL_CL(clGetDeviceInfo, device->id, name, size, answer, full_size);
}

/* An answer of any length, with a zero byte after it. The caller frees it, on failure too. */
static tenred_status ask_long(const ocl_device *device, cl_uint name, void **answer, size_t *size) {
    TRY(ask(device, name, 0, nullptr, size));
    *answer = calloc(*size + 1, 1);
    if (!*answer)
        return OUT_OF_MEMORY("a device's description");
    return *size > 0 ? ask(device, name, *size, *answer, nullptr) : TENRED_OK;
}

static bool has_word(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = strstr(words, word); at; at = strstr(at + length, word))
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

static int to_int(uint64_t number) {
    return number < INT_MAX ? (int)number : INT_MAX;
}

/* From "OpenCL 3.0 anything". */
static int parse_version(const char *version) {
    char *rest;
    long major = strtol(version + strcspn(version, "0123456789"), &rest, 10);
    long minor = *rest == '.' ? strtol(rest + 1, nullptr, 10) : 0;
    return (int)(10 * major + minor);
}

static tenred_profile gpu_profile(const char *vendor) {
    static const struct {
        const char *vendor;
        tenred_profile profile;
    } vendors[] = {
        {"NVIDIA", TENRED_PROFILE_NVIDIA},      {"Intel", TENRED_PROFILE_INTEL},
        {"Advanced Micro", TENRED_PROFILE_AMD}, {"AMD", TENRED_PROFILE_AMD},
        {"ARM", TENRED_PROFILE_MOBILE},         {"QUALCOMM", TENRED_PROFILE_MOBILE},
        {"Qualcomm", TENRED_PROFILE_MOBILE},    {"Imagination", TENRED_PROFILE_MOBILE},
    };
    for (size_t i = 0; i < sizeof vendors / sizeof *vendors; i++)
        if (strstr(vendor, vendors[i].vendor))
            return vendors[i].profile;
    return TENRED_PROFILE_GENERIC;
}

static tenred_status read_group_limit(ocl_device *device) {
    size_t group_size;
    ASK(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, group_size);
    void *answer = nullptr;
    size_t size;
    tenred_status status = ask_long(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, &answer, &size);
    const size_t *item_sizes = answer;
    if (status == TENRED_OK && size >= sizeof *item_sizes && item_sizes[0] < group_size)
        group_size = item_sizes[0];
    free(answer);
    device->caps.max_group_size = group_size > 0 ? to_int(group_size) : 1;
    return status;
}

static tenred_status read_limits(ocl_device *device) {
    cl_uint compute_units;
    cl_ulong local_size;
    size_t argument_size;
    cl_bool shares_memory;
    cl_command_queue_properties queue_properties;
    ASK(device, CL_DEVICE_MAX_COMPUTE_UNITS, compute_units);
    ASK(device, CL_DEVICE_LOCAL_MEM_SIZE, local_size);
    ASK(device, CL_DEVICE_MAX_PARAMETER_SIZE, argument_size);
    ASK(device, CL_DEVICE_HOST_UNIFIED_MEMORY, shares_memory);
    ASK(device, CL_DEVICE_QUEUE_PROPERTIES, queue_properties);
    ASK(device, CL_DEVICE_GLOBAL_MEM_SIZE, device->info.memory_size);
    ASK(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->info.max_buffer_size);
    ASK(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, device->info.cache_size);
    device->caps.compute_units = compute_units > 0 ? to_int(compute_units) : 1;
    device->caps.local_memory_size = to_int(local_size);
    device->caps.max_argument_size = to_int(argument_size);
    device->info.compute_units = device->caps.compute_units;
    device->info.shares_host_memory = shares_memory;
    device->has_out_of_order = queue_properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    return read_group_limit(device);
}

static tenred_status read_features(ocl_device *device, char *const *strings) {
    const char *extensions = strings[EXTENSIONS];
    cl_bool available;
    cl_bool has_compiler;
    cl_bitfield svm = 0;
    ASK(device, CL_DEVICE_AVAILABLE, available);
    ASK(device, CL_DEVICE_COMPILER_AVAILABLE, has_compiler);
    if (device->version >= 20)
        ASK(device, DEVICE_SVM_CAPABILITIES, svm);
    bool has_int64 = strcmp(strings[OPENCL_PROFILE], "EMBEDDED_PROFILE") != 0 ||
                     has_word(extensions, "cles_khr_int64");
    device->can_compile = available && has_compiler && has_int64 && device->version >= 12;
    device->has_svm = svm != 0;
    device->has_usm = has_word(extensions, "cl_intel_unified_shared_memory");
    device->caps.has_f16 = has_word(extensions, "cl_khr_fp16");
    device->caps.has_f64 = has_word(extensions, "cl_khr_fp64");
    device->info.has_f64 = device->caps.has_f64;
    return TENRED_OK;
}

static tenred_status find_intel_backend(ocl_device *device, const char *extensions) {
    static const size_t preferred_sizes[] = {16, 32, 8};
    if (!has_word(extensions, "cl_intel_subgroups") ||
        !has_word(extensions, "cl_intel_required_subgroup_size"))
        return TENRED_OK;
    void *answer = nullptr;
    size_t size;
    tenred_status status = ask_long(device, DEVICE_SUB_GROUP_SIZES_INTEL, &answer, &size);
    const size_t *offered = answer;
    size_t count = status == TENRED_OK ? size / sizeof *offered : 0;
    for (size_t i = 0; i < sizeof preferred_sizes / sizeof *preferred_sizes; i++)
        for (size_t j = 0; j < count && device->caps.sub_group_size == 0; j++)
            if (offered[j] == preferred_sizes[i])
                device->caps.sub_group_size = (int)offered[j];
    free(answer);
    if (device->caps.sub_group_size != 0)
        device->backends |= 1U << TENRED_BACKEND_INTEL;
    return status;
}

static tenred_status find_khronos_backend(ocl_device *device, const char *extensions) {
    if (device->version < 20 || !has_word(extensions, "cl_khr_subgroup_shuffle"))
        return TENRED_OK;
    /* From 2.1 on, a device may have the built-ins without listing the extension. */
    cl_uint sub_groups = has_word(extensions, "cl_khr_subgroups");
    if (sub_groups == 0 && device->version >= 21)
        ASK(device, DEVICE_MAX_NUM_SUB_GROUPS, sub_groups);
    if (sub_groups > 0)
        device->backends |= 1U << TENRED_BACKEND_KHRONOS;
    return TENRED_OK;
}

static tenred_status find_nvidia_backend(ocl_device *device, const char *extensions) {
    if (!has_word(extensions, "cl_nv_device_attribute_query"))
        return TENRED_OK;
    cl_uint major;
    cl_uint minor;
    ASK(device, DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, major);
    ASK(device, DEVICE_COMPUTE_CAPABILITY_MINOR_NV, minor);
    device->compute_capability = to_int(10 * major + minor);
    /* Those of data centres, from P100 to B200. */
    device->caps.has_quick_f64 = device->caps.has_f64 && minor == 0 && major >= 6 && major <= 10;
    if (device->compute_capability >= OLDEST_COMPUTE_CAPABILITY)
        device->backends |= 1U << TENRED_BACKEND_NVIDIA;
    return TENRED_OK;
}

static tenred_status describe(ocl_device *device, char *const *strings) {
    tenred_device_info *info = &device->info;
    snprintf(info->name, sizeof info->name, "%s", strings[NAME]);
    snprintf(info->platform, sizeof info->platform, "%s", strings[PLATFORM_NAME]);
    snprintf(info->driver, sizeof info->driver, "%s", strings[DRIVER]);
    for (int i = 0; i < STRING_COUNT; i++)
        digest_add_string(&device->identity, strings[i]);
    device->version = parse_version(strings[VERSION]);

    TRY(device_kind(device->id, &info->kind));
    info->profile =
        info->kind == TENRED_DEVICE_CPU ? TENRED_PROFILE_CPU : gpu_profile(strings[VENDOR]);
    device->is_intel_gpu = info->profile == TENRED_PROFILE_INTEL && strstr(info->platform, "Intel");
    device->is_intel_cpu = info->kind == TENRED_DEVICE_CPU && strstr(info->platform, "Intel");
    device->is_nvidia_gpu =
        info->profile == TENRED_PROFILE_NVIDIA && strstr(info->platform, "NVIDIA");

    TRY(read_limits(device));
    TRY(read_features(device, strings));
    device->caps.has_quick_f64 = device->caps.has_f64 && info->kind == TENRED_DEVICE_CPU;
    TRY(find_intel_backend(device, strings[EXTENSIONS]));
    TRY(find_khronos_backend(device, strings[EXTENSIONS]));
    TRY(find_nvidia_backend(device, strings[EXTENSIONS]));
    return device_configure(device, &(tenred_engine_params){});
}

tenred_status device_kind(cl_device_id id, tenred_device_kind *kind) {
    cl_device_type type;
    TRY_CL(clGetDeviceInfo, id, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
    /* A simulator may claim to be of every type. */
    bool is_cpu = (type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) == CL_DEVICE_TYPE_CPU;
    *kind = is_cpu ? TENRED_DEVICE_CPU : TENRED_DEVICE_GPU;
    return TENRED_OK;
}

tenred_status device_query(ocl_device *device, cl_device_id id) {
    static const cl_uint names[STRING_COUNT] = {
        [NAME] = CL_DEVICE_NAME,
        [VENDOR] = CL_DEVICE_VENDOR,
        [VERSION] = CL_DEVICE_VERSION,
        [DRIVER] = CL_DRIVER_VERSION,
        [OPENCL_PROFILE] = CL_DEVICE_PROFILE,
        [EXTENSIONS] = CL_DEVICE_EXTENSIONS,
        [PLATFORM_NAME] = CL_PLATFORM_NAME,
        [PLATFORM_VERSION] = CL_PLATFORM_VERSION,
    };
    *device = (ocl_device){.id = id, .info.index = -1, .backends = 1U << TENRED_BACKEND_LOCAL};
    TRY_CL(clGetDeviceInfo, id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &device->platform,
           nullptr);
    char *strings[STRING_COUNT] = {};
    tenred_status status = TENRED_OK;
    for (int i = 0; i < STRING_COUNT && status == TENRED_OK; i++) {
        void *answer = nullptr;
        size_t size;
        status = ask_long(device, names[i], &answer, &size);
        strings[i] = answer;
    }
    if (status == TENRED_OK)
        status = describe(device, strings);
    for (int i = 0; i < STRING_COUNT; i++)
        free(strings[i]);
    return status;
}

void device_imagine(ocl_device *device, tenred_profile profile) {
    device_caps caps =
        typical_device(profile == TENRED_PROFILE_AUTO ? TENRED_PROFILE_GENERIC : profile);
    if (caps.sub_group_size == 0)
        caps.sub_group_size = typical_device(TENRED_PROFILE_INTEL).sub_group_size;
    *device = (ocl_device){
        .info = {.kind = profile == TENRED_PROFILE_CPU ? TENRED_DEVICE_CPU : TENRED_DEVICE_GPU,
                 .index = -1,
                 .profile = caps.profile,
                 .compute_units = caps.compute_units,
                 .has_f64 = caps.has_f64},
        .caps = caps,
        .backends = UINT_MAX,
        .compute_capability = typical_device(TENRED_PROFILE_NVIDIA).compute_capability,
    };
    snprintf(device->info.name, sizeof device->info.name, "a typical %s device",
             tenred_profile_name(caps.profile));
}

tenred_status device_configure(ocl_device *device, const tenred_engine_params *params) {
    static const char *const needs[] = {
        [TENRED_BACKEND_KHRONOS] = "sub-groups and cl_khr_subgroup_shuffle",
        [TENRED_BACKEND_INTEL] = "cl_intel_subgroups and cl_intel_required_subgroup_size",
        [TENRED_BACKEND_NVIDIA] = "an NVIDIA GPU of compute capability 7.0 or more",
    };
    tenred_profile profile = params->profile ? params->profile : device->info.profile;
    tenred_backend backend = params->backend ? params->backend : profile_backend(profile);
    if (!(device->backends >> backend & 1)) {
        if (params->backend != TENRED_BACKEND_AUTO)
            return FAIL(TENRED_UNSUPPORTED, "%s lacks the %s back end, which needs %s",
                        device->info.name, tenred_backend_name(backend), needs[backend]);
        backend = TENRED_BACKEND_LOCAL;
    }
    device->caps.profile = device->info.profile = profile;
    device->caps.backend = device->info.backend = backend;
    device->caps.max_fold = params->max_fold;
    device->caps.compute_capability =
        backend == TENRED_BACKEND_NVIDIA ? device->compute_capability : 0;
    return TENRED_OK;
}
