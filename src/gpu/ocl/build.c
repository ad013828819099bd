#include "gpu/ocl/build.h"

#include "common/compiler_log.h"
#include "common/plan.h"
#include "gpu/ocl/binary_store.h"
#include "gpu/ocl/intel_binary.h"

#include <stdlib.h>
#include <string.h>

void builder_init(builder *tools, cl_context context, const ocl_device *device,
                  tenred_binary_store store) {
    *tools = (builder){.context = context, .device = device, .store = store};
    text options = {tools->options, sizeof tools->options, 0};
    /* Some drivers print their count of warnings on the host's terminal. */
    text_append(&options, "-w");
    if (device->caps.backend == TENRED_BACKEND_KHRONOS &&
        device->caps.profile != TENRED_PROFILE_CPU)
        text_append(&options, device->version >= 30 ? " -cl-std=CL3.0" : " -cl-std=CL2.0");
    else
        text_append(&options, " -cl-std=CL1.2"); /* PoCL's default is its newest */
    /* It inlines everything itself, and Mesa 22 crashes on what clang's own inlining leaves. */
    if (strcmp(device->info.platform, "rusticl") == 0)
        text_append(&options, " -Dalways_inline=unused");
    if (device->is_intel_gpu && device->info.max_buffer_size > INTEL_SMALL_BUFFER_LIMIT)
        text_append(&options, " -cl-intel-greater-than-4GB-buffer-required");
}

digest builder_key(const builder *tools, const char *source) {
    digest key = tools->device->identity;
    digest_add_string(&key, tools->options);
    digest_add_string(&key, source);
    return key;
}

void built_kernel_release(built_kernel *built) {
    if (built->kernel)
        clReleaseKernel(built->kernel);
    if (built->program)
        clReleaseProgram(built->program);
    *built = (built_kernel){};
}

static tenred_status report_log(cl_program program, const ocl_device *device, const char *source) {
    size_t size = 0;
    char *log = nullptr;
    if (clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size) ==
        CL_SUCCESS)
        log = calloc(size + 1, 1);
    if (log)
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, nullptr);
    char mapped[MESSAGE_SIZE];
    print_compiler_log(&(text){mapped, sizeof mapped, 0},
                       log && *log ? log : "(the driver gave no log)", source);
    set_error("the program does not compile for %s:\n%s", device->info.name, mapped);
    free(log);
    return TENRED_BUILD_FAILED;
}

static tenred_status read_limits(built_kernel *built, const ocl_device *device) {
    TRY_CL(clGetKernelWorkGroupInfo, built->kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE,
           sizeof built->local_memory, &built->local_memory, nullptr);
    TRY_CL(clGetKernelWorkGroupInfo, built->kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE,
           sizeof built->group_limit, &built->group_limit, nullptr);
    /* NVIDIA's driver may answer 256 for any kernel, but its assembler fits the registers to the
     * group size that a kernel requires. */
    if (device->is_nvidia_gpu) {
        size_t required[3];
        TRY_CL(clGetKernelWorkGroupInfo, built->kernel, device->id,
               CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, nullptr);
        if (required[0] > built->group_limit)
            built->group_limit = required[0];
    }
    return TENRED_OK;
}

static tenred_status finish_program(built_kernel *built, const builder *tools, const char *source) {
    const ocl_device *device = tools->device;
    cl_int code = clBuildProgram(built->program, 1, &device->id, tools->options, nullptr, nullptr);
    if (code == CL_BUILD_PROGRAM_FAILURE)
        return report_log(built->program, device, source);
    TRY(driver_status("clBuildProgram", code));
    built->kernel = clCreateKernel(built->program, KERNEL_NAME, &code);
    TRY(driver_status("clCreateKernel", code));
    return read_limits(built, device);
}

static bool load_binary(built_kernel *built, const builder *tools, const unsigned char *binary,
                        size_t size) {
    cl_int code;
    built->program = clCreateProgramWithBinary(tools->context, 1, &tools->device->id, &size,
                                               &binary, nullptr, &code);
    built->was_loaded = code == CL_SUCCESS && finish_program(built, tools, nullptr) == TENRED_OK;
    if (!built->was_loaded)
        built_kernel_release(built);
    return built->was_loaded;
}

static bool load(built_kernel *built, const builder *tools, digest key) {
    size_t size;
    binary_entry *entry = binary_store_load(&tools->store, key, &size);
    bool loaded = entry && load_binary(built, tools, entry->binary, size);
    free(entry);
    return loaded;
}

static tenred_status compile(built_kernel *built, const builder *tools, const char *source) {
    cl_int code;
    built->program = clCreateProgramWithSource(tools->context, 1, &source, nullptr, &code);
    TRY(driver_status("clCreateProgramWithSource", code));
    return finish_program(built, tools, source);
}

/* A program has a place for a binary for each device of its context. NULL on failure. */
static binary_entry *read_binary(cl_program program, const builder *tools, size_t *size) {
    cl_device_id devices[MAX_CONTEXT_DEVICES];
    size_t sizes[MAX_CONTEXT_DEVICES];
    unsigned char *binaries[MAX_CONTEXT_DEVICES] = {};
    size_t devices_size;
    if (clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &devices_size) !=
        CL_SUCCESS)
        return nullptr;
    size_t count = devices_size / sizeof(cl_device_id);
    size_t place = 0;
    /* A lone device is ours, even if the driver names its parent. */
    while (count > 1 && place < count && devices[place] != tools->device->id)
        place++;
    if (place == count ||
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, nullptr) !=
            CL_SUCCESS ||
        sizes[place] == 0 || sizes[place] > MAX_ENTRY_SIZE - sizeof(binary_entry))
        return nullptr;
    *size = sizes[place];
    binary_entry *entry = calloc(sizeof *entry + *size, 1);
    if (!entry)
        return nullptr;
    binaries[place] = entry->binary;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *binaries, binaries,
                         nullptr) == CL_SUCCESS)
        return entry;
    free(entry);
    return nullptr;
}

/* Beside the machine code, Intel's CPU runtime keeps the unoptimised IR, and parsing that twice is
 * four fifths of a load. An empty program's IR takes its place. A runtime that fell back on it
 * would find no kernel there, which costs a rebuild. */
static bool drop_intel_ir(binary_entry *entry, size_t *size, const builder *tools) {
    const char *source = "void nothing(void) {}";
    cl_int code;
    cl_program empty = clCreateProgramWithSource(tools->context, 1, &source, nullptr, &code);
    if (code != CL_SUCCESS)
        return false;
    size_t donor_size;
    binary_entry *donor =
        clBuildProgram(empty, 1, &tools->device->id, tools->options, nullptr, nullptr) == CL_SUCCESS
            ? read_binary(empty, tools, &donor_size)
            : nullptr;
    clReleaseProgram(empty);
    built_kernel trial = {};
    bool loads = donor && replace_intel_ir(entry->binary, size, donor->binary, donor_size) &&
                 load_binary(&trial, tools, entry->binary, *size);
    built_kernel_release(&trial);
    free(donor);
    return loads;
}

/* Failure costs a rebuild. */
static void save(cl_program program, const builder *tools, digest key) {
    size_t size;
    binary_entry *entry = read_binary(program, tools, &size);
    if (entry && tools->device->is_intel_cpu && !drop_intel_ir(entry, &size, tools)) {
        free(entry);
        entry = read_binary(program, tools, &size);
    }
    if (entry)
        binary_store_save(&tools->store, key, entry, size);
    free(entry);
}

tenred_status build_kernel(built_kernel *built, const builder *tools, const char *source,
                           digest key) {
    *built = (built_kernel){};
    if (load(built, tools, key))
        return TENRED_OK;
    tenred_status status = compile(built, tools, source);
    if (status != TENRED_OK)
        built_kernel_release(built);
    else if (tools->store.store)
        save(built->program, tools, key); /* only now: Mali compiles as the kernel is created */
    return status;
}
