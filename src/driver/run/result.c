#include "driver/run/result.h"

#include "driver/values.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void print_real(double x, bool is_f64) {
    char text[64] = "nan";
    for (int digits = is_f64 ? DBL_DIG : FLT_DIG; !isnan(x); digits++) {
        snprintf(text, sizeof text, "%.*g", digits, x);
        if (digits == DBL_DECIMAL_DIG ||
            (is_f64 ? strtod(text, nullptr) : strtof(text, nullptr)) == x)
            break;
    }
    fputs(text, stdout);
}

static void print_element(tenred_type type, const void *element) {
    const tenred_type_info *info = tenred_type_get_info(type);
    if (info->is_float)
        print_real((double)load_real(type, element), type == TENRED_F64);
    else if (type == TENRED_BOOL)
        fputs(load_integer(type, element) ? "true" : "false", stdout);
    else if (info->is_signed)
        printf("%" PRId64, (int64_t)load_integer(type, element));
    else
        printf("%" PRIu64, (uint64_t)load_integer(type, element));
}

/* Returns the element after those that it printed. */
static const char *print_from_axis(const result *r, int axis, const char *element) {
    if (axis == r->shape.rank) {
        print_element(r->type, element);
        return element + tenred_type_get_info(r->type)->size;
    }
    putchar('[');
    for (int64_t i = 0; i < r->shape.dims[axis]; i++) {
        if (i > 0 && axis + 1 == r->shape.rank)
            fputs(", ", stdout);
        else if (i > 0)
            printf(",\n%*s", axis + 1, "");
        element = print_from_axis(r, axis + 1, element);
    }
    putchar(']');
    return element;
}

void result_print(const result *r) {
    if (r->size == 0)
        fputs("[]", stdout);
    else
        print_from_axis(r, 0, r->elements);
    putchar('\n');
}
