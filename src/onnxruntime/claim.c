#include "claim.h"

#include "operators.h"

#include <stdlib.h>

/* Below this, handing a tensor to another pool of threads costs what it gains. */
constexpr double LEAST_BYTES = 8.0 * (1 << 20);

constexpr int MAX_INPUTS = 2;
constexpr int MAX_CONSUMERS = 8;
/* ONNX Runtime's loops run along the innermost extent, and crawl below this one. */
constexpr int NARROW = 8;
/* From this length on, a row's arithmetic outweighs its upkeep. */
constexpr int LONG = 256;

typedef struct candidate {
    const OrtNode *node;
    const operation *op;
    const OrtValueInfo *inputs[MAX_INPUTS];
    const OrtNode *producer; /* of the data, or NULL */
    tenred_type type;
    size_t rank; /* 0 if unknown, too */
    int64_t dims[TENRED_MAX_DIMS];
    double least_bytes; /* with each dynamic extent as 1 */
} candidate;

static OrtStatus *inspect(candidate *c) {
    size_t count;
    const OrtTypeInfo *info;
    const OrtTensorTypeAndShapeInfo *tensor;
    ONNXTensorElementDataType type;
    TRY(ort->Node_GetNumInputs(c->node, &count));
    if (count < 1 || count > MAX_INPUTS)
        return nullptr;
    TRY(ort->Node_GetInputs(c->node, c->inputs, count));
    TRY(ort->ValueInfo_GetValueProducer(c->inputs[0], &c->producer, nullptr));
    TRY(ort->GetValueInfoTypeInfo(c->inputs[0], &info));
    TRY(ort->CastTypeInfoToTensorInfo(info, &tensor));
    TRY(ort->GetTensorElementType(tensor, &type));
    TRY(ort->GetDimensionsCount(tensor, &c->rank));
    if (c->rank > TENRED_MAX_DIMS || !type_of(type))
        return nullptr;
    TRY(ort->GetDimensions(tensor, c->dims, c->rank));
    c->type = type_of(type);
    c->least_bytes = tenred_type_get_info(c->type)->size;
    for (size_t i = 0; i < c->rank; i++)
        c->least_bytes *= c->dims[i] < 0 ? 1 : (double)c->dims[i];
    return nullptr;
}

/* Gives the number of values, or 0 if the attribute is absent or longer. */
static size_t read_attribute(const OrtNode *node, const char *name, OrtOpAttrType type,
                             int64_t *values, size_t capacity) {
    const OrtOpAttr *attribute = nullptr;
    size_t size;
    bool found =
        went_well(ort->Node_GetAttributeByName(node, name, &attribute)) && attribute &&
        went_well(ort->ReadOpAttr(attribute, type, values, capacity * sizeof *values, &size));
    return found ? size / sizeof *values : 0;
}

static bool lacks_a_norm(const candidate *c) {
    int64_t p;
    return c->op->alg == TENRED_NORM_LP_SUM &&
           read_attribute(c->node, "p", ORT_OP_ATTR_INT, &p, 1) && p < 1;
}

/* Without the plugin, a model with such a node does not load. */
static bool only_runs_here(const candidate *c) {
    return c->type == TENRED_BF16 || c->type == TENRED_S16 || c->type == TENRED_U16 ||
           c->type == TENRED_U32 || c->type == TENRED_U64;
}

/* Where an integer result or a sum on its way overflows, ONNX Runtime wraps or saturates, by
 * version. Only an operator that picks an element is sure to agree with it. */
static bool may_overflow(const candidate *c) {
    bool picks =
        c->op->family == FAMILY_ARG || c->op->alg == TENRED_MIN || c->op->alg == TENRED_MAX;
    return !picks && !tenred_type_get_info(c->type)->is_float;
}

static bool feeds(const OrtNode *node, const char *name) {
    const OrtValueInfo *output;
    const OrtNode *consumers[MAX_CONSUMERS];
    int64_t places[MAX_CONSUMERS];
    size_t count;
    if (!went_well(ort->Node_GetOutputs(node, &output, 1)) ||
        !went_well(ort->ValueInfo_GetValueNumConsumers(output, &count)) || count > MAX_CONSUMERS ||
        !went_well(ort->ValueInfo_GetValueConsumers(output, consumers, places, count)))
        return false;
    for (size_t i = 0; i < count; i++)
        if (node_is(consumers[i], name))
            return true;
    return false;
}

/* ONNX Runtime fuses after the providers have chosen, and only nodes that are left to it. */
static bool may_be_fused(const candidate *c) {
    /* Layer and RMS normalisation: x - mean(x), and mean(x^2) + epsilon. */
    if (c->op->alg == TENRED_MEAN && c->op->family == FAMILY_REDUCE &&
        (feeds(c->node, "Sub") || node_is(c->producer, "Pow")))
        return true;
    /* Pools join the blocked layout of the convolutions before them. */
    if (c->op->family == FAMILY_POOL && c->producer)
        return true;
    /* A run of f16 nodes works in f32 from end to end, and a quantised one in integers. */
    return (c->type == TENRED_F16 && c->producer) || node_is(c->producer, "DequantizeLinear");
}

/* Sets bit i for each reduced axis i, or gives false if they are known only at run time. */
static bool read_axes(const candidate *c, unsigned *reduced) {
    int64_t listed[TENRED_MAX_DIMS] = {};
    axis_list axes = {listed, 1};
    const OrtValue *constant = nullptr;
    if (c->op->family == FAMILY_ARG)
        read_attribute(c->node, "axis", ORT_OP_ATTR_INT, listed, 1);
    else if (!c->inputs[1])
        axes.count = read_attribute(c->node, "axes", ORT_OP_ATTR_INTS, listed, TENRED_MAX_DIMS);
    else if (!went_well(ort->ValueInfo_GetInitializerValue(c->inputs[1], &constant)) || !constant ||
             !went_well(axes_in(constant, &axes)))
        return false;
    return went_well(reduced_axes(c->op, axes, (int)c->rank, reduced));
}

/* Whether ONNX Runtime's own kernel is far from the memory's speed. A small gain is not enough:
 * after another node its threads still spin, and take up to half of the cores from the driver. */
static bool is_slow_there(const candidate *c) {
    tenred_alg alg = c->op->alg;
    bool is_plain = (alg == TENRED_SUM && !c->op->takes_log) || alg == TENRED_MEAN ||
                    alg == TENRED_MIN || alg == TENRED_MAX;
    /* It converts f16 in a pass of its own, and has no vector code for bool or exp. */
    if (alg == TENRED_LOGSUMEXP || (is_plain && (c->type == TENRED_F16 || c->type == TENRED_BOOL)))
        return true;
    unsigned reduced;
    if (c->rank == 0 || !read_axes(c, &reduced))
        return false;

    /* The innermost axes that are all reduced or all kept. */
    int dim = (int)c->rank - 1;
    while (dim > 0 && c->dims[dim] == 1)
        dim--;
    bool are_rows = reduced >> dim & 1, is_known = true;
    double inner = 1;
    for (; dim >= 0 && (c->dims[dim] == 1 || (reduced >> dim & 1) == are_rows); dim--) {
        is_known &= c->dims[dim] >= 0;
        inner *= c->dims[dim] < 0 ? 1 : (double)c->dims[dim];
    }
    if (dim < 0) /* one long row, or nothing to reduce */
        return false;
    bool is_narrow = is_known && inner < NARROW;
    if (!are_rows)
        return is_narrow || !is_plain;
    return !is_plain && !c->producer && inner >= LONG;
}

/* Why the node stays with ONNX Runtime on any device, or NULL. */
static const char *objection(const provider *p, const candidate *c) {
    if (!c->type || lacks_a_norm(c))
        return "its type, rank or power is not one of the library's";
    if (p->claims_all || only_runs_here(c))
        return nullptr;
    if (c->least_bytes < LEAST_BYTES)
        return "its input is not known to be large";
    if (may_overflow(c))
        return "its integers may overflow, and then differ from ONNX Runtime's";
    if (may_be_fused(c))
        return "it may belong to a fusion";
    if (!is_slow_there(c))
        return "ONNX Runtime's own kernel may be as fast";
    return nullptr;
}

static const char *objection_of_device(provider *p, const candidate *c) {
    const tenred_device_info *device = provider_device(p);
    if (!device)
        return "there is no device";
    if (c->type == TENRED_F64 && !device->has_f64)
        return "the device has no f64";
    if (c->least_bytes > (double)device->max_buffer_size)
        return "its input does not fit in one buffer";
    if (!p->claims_all && !only_runs_here(c) && !device->shares_host_memory)
        return "its input would cross a bus";
    return nullptr;
}

static OrtStatus *consider(provider *p, const OrtNode *node, OrtEpGraphSupportInfo *support) {
    candidate c = {.node = node, .op = operation_of(node)};
    const OrtKernelDef *kernel = nullptr;
    if (c.op)
        TRY(ort_ep->EpGraphSupportInfo_LookUpKernel(support, node, &kernel));
    if (!kernel)
        return nullptr;
    const char *name;
    TRY(ort->Node_GetName(node, &name));
    const char *reason = went_well(inspect(&c)) ? objection(p, &c) : "its input has no known type";
    if (!reason)
        reason = objection_of_device(p, &c);
    say(p->logger, ORT_LOGGING_LEVEL_INFO, "%s %s '%s'%s%s", reason ? "leaves" : "claims",
        c.op->name, name, reason ? ": " : "", reason ? reason : "");
    return reason ? nullptr : ort_ep->EpGraphSupportInfo_AddSingleNode(support, node);
}

OrtStatus *claim_nodes(provider *p, const OrtGraph *graph, OrtEpGraphSupportInfo *support) {
    size_t count;
    TRY(ort->Graph_GetNumNodes(graph, &count));
    if (count == 0)
        return nullptr;
    const OrtNode **nodes = calloc(count, sizeof(const OrtNode *));
    if (!nodes)
        return fail(ORT_FAIL, "there is no memory for a list of %zu nodes", count);
    OrtStatus *status = ort->Graph_GetNodes(graph, nodes, count);
    for (size_t i = 0; !status && i < count; i++)
        status = consider(p, nodes[i], support);
    free(nodes);
    return status;
}
