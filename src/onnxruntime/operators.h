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

/* 0 for a type that the library lacks. */
tenred_type type_of(ONNXTensorElementDataType type);

#endif
