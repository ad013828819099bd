/* Builds the read-only table of a plan, and the walks that may reach into it. */
#ifndef TENRED_COMMON_TABLE_H
#define TENRED_COMMON_TABLE_H

#include "common/collapse.h"
#include "common/geometry.h"

typedef struct table {
    char *data;
    size_t size;
    bool out_of_memory; /* checked once, at the end */
} table;

/* With no `entries`, it leaves room for them. */
list table_append(table *into, const void *entries, int count, size_t entry_size);

divisor make_divisor(int64_t value);

/* The digits of a number, least significant first, and what each is worth. */
typedef struct digits {
    int count;
    int64_t sizes[MAX_BLOCKS];
    int64_t worths[MAX_BLOCKS];
} digits;

walk make_walk(table *into, int64_t base, const digits *number);

/* Walks over the blocks from `first` on: to an offset in units of `scale` to an element, to an
 * index, and to a coordinate. */
walk offset_walk(table *into, int64_t base, const blocks *all, int first, int64_t scale);
walk index_walk(table *into, int64_t base, const blocks *all, int first);
walk coordinate_walk(table *into, int64_t base, const blocks *all, int first, int dim);

#endif
