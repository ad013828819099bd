#include "kernel.h"

#include "fork.h"
#include "operators.h"
#include "provider.h"

#include <limits.h>
#include <stdlib.h>
#include <tenred/opencl.h>

constexpr int PAGE = 4096;

/* Not changed by a run, so runs may be concurrent. */
typedef struct kernel {
    OrtKernelImpl base;
    const provider *owner;
    const operation *op;
    bool keeps_dims;
    bool no_axes_means_none;
    bool picks_last;
    int64_t p;
    size_t axis_count; /* of the attribute */
    int64_t axes[];
} kernel;

typedef struct tensor {
    tenred_type type;
    size_t rank;
    const int64_t *dims;
    const void *data;
} tensor;

static OrtStatus *read_source(const OrtKernelContext *context, tensor *out) {
    const OrtValue *value;
    ONNXTensorElementDataType type;
    TRY(ort->KernelContext_GetInput(context, 0, &value));
    TRY(ort->GetTensorElementTypeAndShapeDataReference(value, &type, &out->dims, &out->rank));
    out->type = type_of(type);
    return ort->GetTensorData(value, &out->data);
}

static OrtStatus *read_axes(const kernel *k, const OrtKernelContext *context, int rank,
                            unsigned *reduced) {
    axis_list list = {k->axes, k->axis_count};
    size_t input_count;
    const OrtValue *input = nullptr;
    TRY(ort->KernelContext_GetInputCount(context, &input_count));
    if (input_count > 1)
        TRY(ort->KernelContext_GetInput(context, 1, &input));
    if (input)
        TRY(axes_in(input, &list));
    *reduced = 0;
    return list.count == 0 && k->no_axes_means_none ? nullptr
                                                    : reduced_axes(k->op, list, rank, reduced);
}

static OrtStatus *describe(const kernel *k, const tensor *src, unsigned reduced,
                           tenred_reduction_desc *desc) {
    static const tenred_post_op logarithm = {.kind = TENRED_POST_LOG};
    bool is_integer = !tenred_type_get_info(src->type)->is_float;
    /* Integer results are truncated, and an f32 root may fall short of an integer. */
    bool needs_f64 =
        is_integer && tenred_engine_get_device(k->owner->engine)->has_f64 &&
        (k->op->takes_log || k->op->alg == TENRED_L2 || k->op->alg == TENRED_LOGSUMEXP);
    *desc = (tenred_reduction_desc){
        .outputs = {{.alg = k->op->alg,
                     .p = (double)k->p,
                     .post_ops = k->op->takes_log ? &logarithm : nullptr,
                     .post_op_count = k->op->takes_log}},
        .ties = k->picks_last ? TENRED_TIES_LAST : TENRED_TIES_FIRST,
        .overflow = is_integer ? TENRED_OVERFLOW_WRAP : TENRED_OVERFLOW_SATURATE,
        .rounding = is_integer ? TENRED_ROUNDING_TRUNCATE : TENRED_ROUNDING_NEAREST,
        .acc_mode = needs_f64 ? TENRED_ACC_F64 : TENRED_ACC_STRICT};
    int64_t dims[TENRED_MAX_DIMS];
    int rank = 0;
    for (int i = 0; i < (int)src->rank; i++) {
        bool is_reduced = reduced >> i & 1;
        if (is_reduced)
            desc->axes[desc->axis_count++] = i;
        if (!is_reduced || k->keeps_dims)
            dims[rank++] = is_reduced ? 1 : src->dims[i];
    }
    tenred_type result = k->op->family == FAMILY_ARG ? TENRED_S64 : src->type;
    TRY(status_of(
        tenred_memory_desc_init(&desc->src, src->type, (int)src->rank, src->dims, nullptr)));
    return status_of(tenred_memory_desc_init(&desc->outputs[0].dst, result, rank, dims, nullptr));
}

static OrtStatus *run(const provider *owner, const tenred_reduction_desc *desc, const void *src,
                      void *dst) {
    tenred_args args = {};
    size_t size = tenred_memory_desc_size(&desc->src);
    /* Some drivers share only bytes that begin a page, and copy all others. */
    if (size >= PAGE && tenred_engine_get_device(owner->engine)->shares_host_memory)
        args.src.offset = (uintptr_t)src % PAGE;
    tenred_status status =
        tenred_memory_wrap(&args.src.memory, owner->engine, (char *)src - args.src.offset,
                           size + args.src.offset, true);
    if (status == TENRED_OK)
        status = tenred_memory_wrap(&args.dst[0].memory, owner->engine, dst,
                                    tenred_memory_desc_size(&desc->outputs[0].dst), false);
    if (status == TENRED_OK)
        status = tenred_reduce(owner->stream, desc, &args);
    if (status == TENRED_OK)
        status = tenred_memory_sync(args.dst[0].memory, owner->stream);
    if (status != TENRED_OK) /* earlier phases may still be reading the tensor */
        clFinish(tenred_stream_get_cl_queue(owner->stream));
    tenred_memory_destroy(args.src.memory);
    tenred_memory_destroy(args.dst[0].memory);
    return status_of(status);
}

static OrtStatus *ORT_API_CALL compute(OrtKernelImpl *base, OrtKernelContext *context) {
    const kernel *k = (const kernel *)base;
    if (!tenred_onnxruntime_own_the_driver())
        return fail(ORT_FAIL, FORKED_MESSAGE "; create the session again in this process");
    tensor src;
    TRY(read_source(context, &src));
    if (src.rank > TENRED_MAX_DIMS)
        return fail(ORT_NOT_IMPLEMENTED, "the input of %s has rank %zu; the most is %d",
                    k->op->name, src.rank, TENRED_MAX_DIMS);
    unsigned reduced;
    tenred_reduction_desc desc;
    TRY(read_axes(k, context, (int)src.rank, &reduced));
    TRY(describe(k, &src, reduced, &desc));

    const tenred_memory_desc *dst = &desc.outputs[0].dst;
    OrtValue *output;
    void *data;
    TRY(ort->KernelContext_GetOutput(context, 0, dst->dims, (size_t)dst->rank, &output));
    TRY(ort->GetTensorMutableData(output, &data));
    return run(k->owner, &desc, src.data, data);
}

static void ORT_API_CALL release(OrtKernelImpl *base) {
    free(base);
}

static int64_t attribute(const OrtKernelInfo *info, const char *name, int64_t absent) {
    int64_t value;
    return went_well(ort->KernelInfoGetAttribute_int64(info, name, &value)) ? value : absent;
}

static OrtStatus *ORT_API_CALL create(void *state, const OrtKernelInfo *info, OrtKernelImpl **out) {
    const operation *op = state;
    const OrtEp *owner;
    TRY(ort_ep->KernelInfo_GetEp(info, &owner));
    size_t listed;
    if (!went_well(ort->KernelInfoGetAttributeArray_int64(info, "axes", nullptr, &listed)))
        listed = 0;
    kernel *k = malloc(sizeof *k + (listed + 1) * sizeof *k->axes);
    if (!k)
        return fail(ORT_FAIL, "there is no memory for a kernel");
    *k = (kernel){
        .base = {.ort_version_supported = API_VERSION, .Compute = compute, .Release = release},
        .owner = (const provider *)owner,
        .op = op,
        .keeps_dims = attribute(info, "keepdims", 1),
        .no_axes_means_none = attribute(info, "noop_with_empty_axes", 0),
        .picks_last = attribute(info, "select_last_index", 0),
        .p = op->alg == TENRED_NORM_LP_SUM ? attribute(info, "p", 2) : 0,
        .axis_count = op->family == FAMILY_ARG ? 1 : listed};
    k->axes[0] = attribute(info, "axis", 0);
    OrtStatus *status =
        listed ? ort->KernelInfoGetAttributeArray_int64(info, "axes", k->axes, &listed) : nullptr;
    if (status)
        free(k);
    else
        *out = &k->base;
    return status;
}

/* Without type constraints: the schema and claim_nodes() have settled the types. */
static OrtStatus *define(OrtKernelDefBuilder *builder, const operation *op, OrtKernelDef **def) {
    TRY(ort_ep->KernelDefBuilder_SetOperatorType(builder, op->name));
    TRY(ort_ep->KernelDefBuilder_SetDomain(builder, ""));
    TRY(ort_ep->KernelDefBuilder_SetSinceVersion(builder, op->first_opset, INT_MAX - 1));
    TRY(ort_ep->KernelDefBuilder_SetExecutionProvider(builder, PROVIDER_NAME));
    return ort_ep->KernelDefBuilder_Build(builder, def);
}

OrtStatus *register_kernels(OrtKernelRegistry *registry) {
    for (const operation *op = operations; op->name; op++) {
        OrtKernelDefBuilder *builder;
        OrtKernelDef *def;
        TRY(ort_ep->CreateKernelDefBuilder(&builder));
        OrtStatus *status = define(builder, op, &def);
        ort_ep->ReleaseKernelDefBuilder(builder);
        TRY(status);
        status = ort_ep->KernelRegistry_AddKernel(registry, def, create, (void *)op);
        ort_ep->ReleaseKernelDef(def);
        TRY(status);
    }
    return nullptr;
}
