/* The names and properties of the public enums. */
#include "tenred/tenred.h"

/* The row of an enum's value in a table that starts at `first`, or NULL. */
#define ROW(table, value, first)                                                                   \
    ((size_t)(value) >= (first) && (size_t)(value) < sizeof(table) / sizeof *(table)               \
         ? &(table)[value]                                                                         \
         : nullptr)

#define SPELL(number) #number
#define SPELL_VERSION(major, minor, patch) SPELL(major) "." SPELL(minor) "." SPELL(patch)

const char *tenred_version() {
    return SPELL_VERSION(TENRED_VERSION_MAJOR, TENRED_VERSION_MINOR, TENRED_VERSION_PATCH);
}

const char *tenred_status_name(tenred_status status) {
    switch (status) {
    case TENRED_OK: return "ok";
    case TENRED_INVALID: return "invalid";
    case TENRED_UNSUPPORTED: return "unsupported";
    case TENRED_OUT_OF_MEMORY: return "out of memory";
    case TENRED_NO_DEVICE: return "no device";
    case TENRED_BUILD_FAILED: return "build failed";
    case TENRED_DRIVER_ERROR: return "driver error";
    }
    return "unknown status";
}

const tenred_type_info *tenred_type_get_info(tenred_type type) {
    static const tenred_type_info types[] = {
        [TENRED_F32] = {"f32", 4, .is_float = true, .is_signed = true},
        [TENRED_F64] = {"f64", 8, .is_float = true, .is_signed = true},
        [TENRED_F16] = {"f16", 2, .is_float = true, .is_signed = true},
        [TENRED_BF16] = {"bf16", 2, .is_float = true, .is_signed = true},
        [TENRED_F8_E4M3] = {"f8_e4m3", 1, .is_float = true, .is_signed = true},
        [TENRED_F8_E5M2] = {"f8_e5m2", 1, .is_float = true, .is_signed = true},
        [TENRED_S8] = {"s8", 1, .is_signed = true},
        [TENRED_S16] = {"s16", 2, .is_signed = true},
        [TENRED_S32] = {"s32", 4, .is_signed = true},
        [TENRED_S64] = {"s64", 8, .is_signed = true},
        [TENRED_U8] = {"u8", 1, .is_signed = false},
        [TENRED_U16] = {"u16", 2, .is_signed = false},
        [TENRED_U32] = {"u32", 4, .is_signed = false},
        [TENRED_U64] = {"u64", 8, .is_signed = false},
        [TENRED_BOOL] = {"bool", 1, .is_signed = false},
    };
    return ROW(types, type, TENRED_F32);
}

const tenred_post_op_info *tenred_post_op_get_info(tenred_post_op_kind kind) {
    static const tenred_post_op_info post_ops[] = {
        [TENRED_POST_SUM] = {"sum", 0},
        [TENRED_POST_ABS] = {"abs", 0},
        [TENRED_POST_CLIP] = {"clip", 0},
        [TENRED_POST_CLIP_V2] = {"clip_v2", 0},
        [TENRED_POST_ELU] = {"elu", 0},
        [TENRED_POST_EXP] = {"exp", 0},
        [TENRED_POST_GELU_ERF] = {"gelu_erf", 0},
        [TENRED_POST_GELU_TANH] = {"gelu_tanh", 0},
        [TENRED_POST_HARDSIGMOID] = {"hardsigmoid", 0},
        [TENRED_POST_HARDSWISH] = {"hardswish", 0},
        [TENRED_POST_LINEAR] = {"linear", 0},
        [TENRED_POST_LOG] = {"log", 0},
        [TENRED_POST_LOGISTIC] = {"logistic", 0},
        [TENRED_POST_MISH] = {"mish", 0},
        [TENRED_POST_POW] = {"pow", 0},
        [TENRED_POST_RELU] = {"relu", 0},
        [TENRED_POST_ROUND] = {"round", 0},
        [TENRED_POST_SOFT_RELU] = {"soft_relu", 0},
        [TENRED_POST_SQRT] = {"sqrt", 0},
        [TENRED_POST_SQUARE] = {"square", 0},
        [TENRED_POST_SWISH] = {"swish", 0},
        [TENRED_POST_TANH] = {"tanh", 0},
        [TENRED_POST_ADD] = {"add", 1},
        [TENRED_POST_SUB] = {"sub", 1},
        [TENRED_POST_MUL] = {"mul", 1},
        [TENRED_POST_DIV] = {"div", 1},
        [TENRED_POST_MAX] = {"max", 1},
        [TENRED_POST_MIN] = {"min", 1},
        [TENRED_POST_GE] = {"ge", 1},
        [TENRED_POST_GT] = {"gt", 1},
        [TENRED_POST_LE] = {"le", 1},
        [TENRED_POST_LT] = {"lt", 1},
        [TENRED_POST_EQ] = {"eq", 1},
        [TENRED_POST_NE] = {"ne", 1},
        [TENRED_POST_SELECT] = {"select", 2},
    };
    return ROW(post_ops, kind, TENRED_POST_SUM);
}
