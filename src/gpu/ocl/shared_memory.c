/* Memory from pointers: shared virtual memory, and Intel's unified shared memory. */
#include "gpu/ocl/memory.h"

/* From cl_intel_unified_shared_memory, which not every platform's headers define. */
constexpr int MEM_ALLOC_BASE_PTR_INTEL = 0x419B;
constexpr int MEM_ALLOC_SIZE_INTEL = 0x419C;
typedef cl_int CL_API_CALL allocation_info_function(cl_context context, const void *pointer,
                                                    cl_uint name, size_t size, void *answer,
                                                    size_t *full_size);

static tenred_status start_draft(tenred_memory *draft, tenred_engine *engine, void *pointer,
                                 size_t size) {
    TRY(engine_check_runs(engine));
    if (size > 0)
        REQUIRE(pointer);
    if (size >= MAX_TENSOR_SIZE)
        return FAIL(TENRED_INVALID, "the size is %zu bytes; it must be below 2^60", size);
    *draft = (tenred_memory){.engine = engine,
                             .size = size,
                             .flags = CL_MEM_READ_WRITE,
                             .pointer = pointer,
                             .place = (uintptr_t)pointer};
    return memory_check_reach(engine, size);
}

tenred_status tenred_memory_from_svm(tenred_memory **memory, tenred_engine *engine, void *pointer,
                                     size_t size) {
    REQUIRE(memory);
    tenred_memory draft;
    TRY(start_draft(&draft, engine, pointer, size));
#ifdef CL_VERSION_2_0 /* Apple's OpenCL ends at 1.2 */
    draft.set_pointer = clSetKernelArgSVMPointer;
    draft.copy = clEnqueueSVMMemcpy;
#endif
    if (!engine->device.has_svm || !draft.copy)
        return FAIL(TENRED_UNSUPPORTED, "%s has no shared virtual memory",
                    engine->device.info.name);
    return memory_assemble(memory, &draft);
}

static tenred_status check_allocation(const tenred_memory *draft, allocation_info_function *ask) {
    cl_context context = draft->engine->context;
    void *base = nullptr;
    size_t size = 0;
    TRY(driver_status(
        "clGetMemAllocInfoINTEL",
        ask(context, draft->pointer, MEM_ALLOC_BASE_PTR_INTEL, sizeof base, &base, nullptr)));
    if (!base)
        return FAIL(TENRED_INVALID, "%p is not unified shared memory of the engine's context",
                    draft->pointer);
    TRY(driver_status("clGetMemAllocInfoINTEL", ask(context, draft->pointer, MEM_ALLOC_SIZE_INTEL,
                                                    sizeof size, &size, nullptr)));
    size_t left = size - ((uintptr_t)draft->pointer - (uintptr_t)base);
    if (draft->size > left)
        return FAIL(TENRED_INVALID, "the size is %zu bytes, but the allocation ends after %zu",
                    draft->size, left);
    return TENRED_OK;
}

static void *find_function(const tenred_engine *engine, const char *name) {
    const ocl_device *device = &engine->device;
    return device->has_usm ? clGetExtensionFunctionAddressForPlatform(device->platform, name)
                           : nullptr;
}

tenred_status tenred_memory_from_usm(tenred_memory **memory, tenred_engine *engine, void *pointer,
                                     size_t size) {
    REQUIRE(memory);
    tenred_memory draft;
    TRY(start_draft(&draft, engine, pointer, size));
    draft.set_pointer =
        (set_pointer_function *)find_function(engine, "clSetKernelArgMemPointerINTEL");
    draft.copy = (copy_function *)find_function(engine, "clEnqueueMemcpyINTEL");
    allocation_info_function *ask =
        (allocation_info_function *)find_function(engine, "clGetMemAllocInfoINTEL");
    if (!draft.set_pointer || !draft.copy || !ask)
        return FAIL(TENRED_UNSUPPORTED, "%s lacks cl_intel_unified_shared_memory",
                    engine->device.info.name);
    if (size > 0)
        TRY(check_allocation(&draft, ask));
    return memory_assemble(memory, &draft);
}
