#include "common/table.h"

#include "common/integers.h"

#include <stdlib.h>
#include <string.h>

list table_append(table *into, const void *entries, int count, size_t entry_size) {
    if (count == 0)
        return (list){};
    size_t added = (size_t)count * entry_size;
    char *grown = realloc(into->data, into->size + added);
    if (!grown) {
        into->out_of_memory = true;
        return (list){};
    }
    if (entries)
        memcpy(grown + into->size, entries, added);
    list appended = {(int32_t)into->size, count};
    into->data = grown;
    into->size += added;
    return appended;
}

divisor make_divisor(int64_t value) {
    if (value < 1 || value > INT32_MAX)
        return (divisor){.value = value};
    const int shift = 31 + log2_up(value);
    return (divisor){value, (uint32_t)divide_up(INT64_C(1) << shift, value), (uint32_t)shift};
}

walk make_walk(table *into, int64_t base, const digits *number) {
    walk_term terms[MAX_BLOCKS];
    int count = 0;
    int64_t below = 1;
    for (int i = 1; i < number->count; i++) {
        below *= number->sizes[i - 1];
        int64_t factor = number->worths[i] - number->sizes[i - 1] * number->worths[i - 1];
        if (factor)
            terms[count++] = (walk_term){make_divisor(below), factor};
    }
    return (walk){
        .base = base,
        .factor = number->count ? number->worths[0] : 0,
        .second = count ? terms[0] : (walk_term){make_divisor(1), 0},
        .further = table_append(into, terms + 1, count ? count - 1 : 0, sizeof *terms),
    };
}

typedef enum measure {
    BY_STRIDE,
    BY_INDEX,
    BY_WEIGHT
} measure;

static walk measured_walk(table *into, int64_t base, const blocks *all, int first, measure by,
                          int64_t scale_or_dim) {
    digits number;
    number.count = 0;
    for (int i = first; i < all->count; i++) {
        const block *b = &all->at[i];
        int64_t weight = b->dim == scale_or_dim ? b->weight : 0;
        number.sizes[number.count] = b->size;
        number.worths[number.count++] = by == BY_STRIDE  ? b->stride * scale_or_dim
                                        : by == BY_INDEX ? b->index_stride
                                                         : weight;
    }
    return make_walk(into, base, &number);
}

walk offset_walk(table *into, int64_t base, const blocks *all, int first, int64_t scale) {
    return measured_walk(into, base, all, first, BY_STRIDE, scale);
}

walk index_walk(table *into, int64_t base, const blocks *all, int first) {
    return measured_walk(into, base, all, first, BY_INDEX, 0);
}

walk coordinate_walk(table *into, int64_t base, const blocks *all, int first, int dim) {
    return measured_walk(into, base, all, first, BY_WEIGHT, dim);
}
