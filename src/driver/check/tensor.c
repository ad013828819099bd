#include "driver/check/tensor.h"

#include "driver/check/parallel.h"
#include "driver/check/walk.h"
#include "driver/dice.h"
#include "driver/values.h"

#include <string.h>

constexpr int STROKE = 2048; /* elements that one task paints */

typedef struct painting {
    const tensor *canvas;
    const palette *colours;
    walk elements;
} painting;

tensor tensor_of_bytes(tenred_type type, unsigned char *bytes, size_t size) {
    tenred_memory_desc md = {
        .type = type,
        .rank = 1,
        .dims = {(int64_t)size / format_of(type)->size},
        .layout = TENRED_LAYOUT_STRIDED,
        .strides = {1},
    };
    return (tensor){md, bytes, size, 0};
}

unsigned char *tensor_element(const tensor *t, int64_t offset) {
    return t->bytes + t->origin + offset * format_of(t->md.type)->size;
}

/* Leaves out the dimensions that a stride of zero repeats. */
static walk distinct_elements(const tenred_memory_desc *md, bool padding_too) {
    uint32_t mask = 0;
    for (int dim = 0; dim < md->rank; dim++)
        if (md->strides[dim] != 0 || md->dims[dim] == 0)
            mask |= 1U << dim;
    for (int i = 0; i < md->block_count; i++)
        mask |= 1U << md->blocks[i].dim;
    return walk_over(md, mask, padding_too);
}

uint64_t tensor_held_bytes(const tensor *t) {
    return min_of(distinct_elements(&t->md, true).count * format_of(t->md.type)->size,
                  (int64_t)tenred_memory_desc_size(&t->md));
}

/* Inlined with each size as a constant, which makes the copy one store. */
static inline void paint_offsets(unsigned char *origin, int size, const palette *colours,
                                 const int64_t *offsets, int count) {
    uint64_t rare_below = (uint64_t)(colours->rare_share * 0x1p48), seed = colours->seed;
    for (int i = 0; i < count; i++) {
        uint64_t draw = random_at(seed, offsets[i]);
        const uint64_t *bits = draw >> 16 < rare_below ? &colours->rare[draw % RARE_COUNT]
                                                       : &colours->common[draw % COMMON_COUNT];
        memcpy(origin + offsets[i] * size, bits, size);
    }
}

static void paint_stroke(void *context, int64_t stroke) {
    const painting *job = context;
    int64_t offsets[STROKE];
    int count = (int)min_of(STROKE, job->elements.count - stroke * STROKE);
    walk_offsets(&job->elements, &job->canvas->md, stroke * STROKE, count, offsets);
    unsigned char *origin = tensor_element(job->canvas, 0);
    switch (format_of(job->canvas->md.type)->size) {
    case 1: paint_offsets(origin, 1, job->colours, offsets, count); break;
    case 2: paint_offsets(origin, 2, job->colours, offsets, count); break;
    case 4: paint_offsets(origin, 4, job->colours, offsets, count); break;
    default: paint_offsets(origin, 8, job->colours, offsets, count); break;
    }
}

static bool is_dense(const tensor *t, bool padding_too) {
    return (size_t)distinct_elements(&t->md, padding_too).count * format_of(t->md.type)->size ==
           tenred_memory_desc_size(&t->md);
}

size_t tensor_first_byte(const tensor *t) {
    return t->origin - tenred_memory_desc_origin(&t->md);
}

static void paint_elements(const tensor *t, const palette *colours, bool padding_too) {
    tensor flat = tensor_of_bytes(t->md.type, t->bytes + tensor_first_byte(t),
                                  tenred_memory_desc_size(&t->md));
    painting job = {is_dense(t, padding_too) ? &flat : t, colours, {}};
    job.elements = distinct_elements(&job.canvas->md, padding_too);
    parallel_for(divide_up(job.elements.count, STROKE), STROKE, paint_stroke, &job);
}

static void poison(const tensor *t, uint64_t bits, size_t begin, size_t end) {
    if (begin == end)
        return;
    store_bits(t->md.type, bits, t->bytes + begin);
    for (size_t done = format_of(t->md.type)->size; done < end - begin; done *= 2)
        memcpy(t->bytes + begin + done, t->bytes + begin, min_of(done, end - begin - done));
}

void tensor_paint(const tensor *t, const palette *colours) {
    size_t begin = tensor_first_byte(t);
    size_t end = is_dense(t, false) ? begin + tenred_memory_desc_size(&t->md) : begin;
    poison(t, colours->poison, 0, begin);
    poison(t, colours->poison, end, t->size);
    paint_elements(t, colours, false);
}

void tensor_clear(const tensor *t, bool padding_too) {
    static const palette zeros;
    paint_elements(t, &zeros, padding_too);
}
