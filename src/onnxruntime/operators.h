/* ONNX's reductions and element types, in the library's terms. */
#ifndef TENRED_ONNXRUNTIME_OPERATORS_H
#define TENRED_ONNXRUNTIME_OPERATORS_H

#include "ort.h"

/* How an operator names its axes. */
typedef enum family {
    FAMILY_REDUCE, /* `axes`, an attribute or an input; by default all */
    FAMILY_ARG,    /* `axis` */
    FAMILY_POOL,   /* all but the first two */
} family;

typedef struct operation {
    const char *name;
    family family;
    tenred_alg alg;
    bool takes_log; /* of the algorithm's result */
    int first_opset;
} operation;

/* Ends with a NULL name. */
extern const operation operations[];

/* NULL if the node is none of them. */
const operation *operation_of(const OrtNode *node);
bool node_is(const OrtNode *node, const char *name);

typedef struct axis_list {
    const int64_t *axes;
    size_t count;
} axis_list;

/* The contents of an `axes` input, valid as long as it. */
OrtStatus *axes_in(const OrtValue *input, axis_list *list);
/* Sets bit i for each reduced axis i. An empty list means all, and as in ONNX Runtime an axis may
 * be listed twice. */
OrtStatus *reduced_axes(const operation *op, axis_list list, int rank, unsigned *reduced);

/* 0 for a type that the library lacks. */
tenred_type type_of(ONNXTensorElementDataType type);

#endif
