#include "operators.h"

#include <inttypes.h>
#include <string.h>

const operation operations[] = {
    {"ReduceSum", FAMILY_REDUCE, TENRED_SUM, false, 1},
    {"ReduceProd", FAMILY_REDUCE, TENRED_MUL, false, 1},
    {"ReduceMean", FAMILY_REDUCE, TENRED_MEAN, false, 1},
    {"ReduceMin", FAMILY_REDUCE, TENRED_MIN, false, 1},
    {"ReduceMax", FAMILY_REDUCE, TENRED_MAX, false, 1},
    {"ReduceL1", FAMILY_REDUCE, TENRED_L1, false, 1},
    {"ReduceL2", FAMILY_REDUCE, TENRED_L2, false, 1},
    {"ReduceSumSquare", FAMILY_REDUCE, TENRED_SUMSQUARE, false, 1},
    {"ReduceLogSum", FAMILY_REDUCE, TENRED_SUM, true, 1},
    {"ReduceLogSumExp", FAMILY_REDUCE, TENRED_LOGSUMEXP, false, 1},
    {"ArgMin", FAMILY_ARG, TENRED_ARGMIN, false, 1},
    {"ArgMax", FAMILY_ARG, TENRED_ARGMAX, false, 1},
    {"GlobalAveragePool", FAMILY_POOL, TENRED_MEAN, false, 1},
    {"GlobalMaxPool", FAMILY_POOL, TENRED_MAX, false, 1},
    {"GlobalLpPool", FAMILY_POOL, TENRED_NORM_LP_SUM, false, 2},
    {},
};

bool node_is(const OrtNode *node, const char *name) {
    const char *domain, *type;
    return node && went_well(ort->Node_GetDomain(node, &domain)) &&
           went_well(ort->Node_GetOperatorType(node, &type)) && !*domain && strcmp(type, name) == 0;
}

const operation *operation_of(const OrtNode *node) {
    for (const operation *op = operations; op->name; op++)
        if (node_is(node, op->name))
            return op;
    return nullptr;
}

OrtStatus *axes_in(const OrtValue *input, axis_list *list) {
    ONNXTensorElementDataType type;
    const int64_t *dims;
    size_t rank;
    const void *data;
    TRY(ort->GetTensorElementTypeAndShapeDataReference(input, &type, &dims, &rank));
    TRY(ort->GetTensorData(input, &data));
    *list = (axis_list){data, 1};
    for (size_t i = 0; i < rank; i++)
        list->count *= (size_t)dims[i];
    return nullptr;
}

OrtStatus *reduced_axes(const operation *op, axis_list list, int rank, unsigned *reduced) {
    unsigned all = (1U << rank) - 1;
    if (op->family == FAMILY_POOL && rank < 2)
        return fail(ORT_INVALID_ARGUMENT, "the input of %s has rank %d; it needs N and C", op->name,
                    rank);
    *reduced = op->family == FAMILY_POOL ? all & ~3U : list.count == 0 ? all : 0;
    for (size_t i = 0; i < list.count; i++) {
        int64_t axis = list.axes[i];
        if (axis < -rank || axis >= rank)
            return fail(ORT_INVALID_ARGUMENT, "%s has the axis %" PRId64 ", and its input rank %d",
                        op->name, axis, rank);
        *reduced |= 1U << (axis < 0 ? axis + rank : axis);
    }
    return nullptr;
}

tenred_type type_of(ONNXTensorElementDataType type) {
    switch (type) {
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT: return TENRED_F32;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE: return TENRED_F64;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16: return TENRED_F16;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16: return TENRED_BF16;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8: return TENRED_S8;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16: return TENRED_S16;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32: return TENRED_S32;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64: return TENRED_S64;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8: return TENRED_U8;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16: return TENRED_U16;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32: return TENRED_U32;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64: return TENRED_U64;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL: return TENRED_BOOL;
    default: return 0;
    }
}
