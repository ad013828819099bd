#include <tenred/tenred.h>

tenred_type tenred_alg_default_type(tenred_alg alg, tenred_type source, bool has_f64) {
    const tenred_alg_info *algorithm = tenred_alg_get_info(alg);
    const tenred_type_info *type = tenred_type_get_info(source);
    if (!algorithm || !type)
        return 0;
    bool numpy_lacks =
        source == TENRED_BF16 || source == TENRED_F8_E4M3 || source == TENRED_F8_E5M2;
    tenred_type same = numpy_lacks ? TENRED_F32 : source;
    if (alg == TENRED_ABSMAX && !type->is_float && type->is_signed)
        return source - TENRED_S8 + TENRED_U8; /* the magnitude of -128 does not fit s8 */
    switch (algorithm->result) {
    case TENRED_RESULT_ELEMENT: return same;
    case TENRED_RESULT_TOTAL:
        if (type->is_float)
            return same;
        return type->is_signed || source == TENRED_BOOL ? TENRED_S64 : TENRED_U64;
    case TENRED_RESULT_FRACTION: return type->is_float ? same : has_f64 ? TENRED_F64 : TENRED_F32;
    case TENRED_RESULT_TRUTH: return TENRED_BOOL;
    default: return TENRED_S64;
    }
}
