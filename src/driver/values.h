/* Elements of the 15 types as plain numbers. Pointers need no alignment. */
#ifndef TENRED_DRIVER_VALUES_H
#define TENRED_DRIVER_VALUES_H

#include <tenred/tenred.h>

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

typedef struct number_format {
    int size;
    bool is_float;
    int precision;    /* significant bits */
    int min_exponent; /* of a float: its least normal number is 2 to this power */
    bool has_infinity;
    bool saturates; /* a float that turns what is too large, infinity too, into its limit */
    long double lowest, highest; /* finite */
} number_format;

const number_format *format_of(tenred_type type);

/* Exact for every type. */
long double load_real(tenred_type type, const void *element);
/* Integer types and bool only. */
int128 load_integer(tenred_type type, const void *element);
/* The same for many elements, given by their offsets from `origin`, in elements. */
void load_reals(tenred_type type, const void *origin, const int64_t *offsets, int count,
                long double *values);
void load_integers(tenred_type type, const void *origin, const int64_t *offsets, int count,
                   int128 *values);

/* The value that the type holds in place of `x`, by tenred's default rules: nearest with ties to
 * even; integers saturate and turn NaN into 0; bool is 1 for anything but zero. */
long double round_to(tenred_type type, long double x);
/* Stores round_to(type, x). */
void store_real(tenred_type type, long double x, void *element);
/* Stores the low bits, into an integer type or bool. */
void store_bits(tenred_type type, uint64_t bits, void *element);

#endif
