/* The structs that the host fills in and the kernels read. */
#ifndef TENRED_COMMON_GEOMETRY_H
#define TENRED_COMMON_GEOMETRY_H

#include <stdint.h>

typedef struct geometry {
    int64_t result_count;
} geometry;

typedef struct phase {
    int64_t splits;
} phase;

#endif
