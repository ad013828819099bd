#include "common/collapse.h"

#include "common/integers.h"

#include <stdlib.h>

static void add_block(blocks *into, int first_of_dim, block next) {
    block *last = into->count > first_of_dim ? &into->at[into->count - 1] : nullptr;
    if (last && next.stride == last->size * last->stride)
        last->size *= next.size;
    else if (next.size > 1)
        into->at[into->count++] = next;
}

void add_blocks(blocks *into, const tenred_memory_desc *md, int dim, int64_t extent) {
    int first = into->count;
    int64_t stride = 1;
    int64_t weight = 1;
    for (int i = md->block_count - 1; i >= 0; i--) {
        int64_t size = md->blocks[i].size;
        if (md->blocks[i].dim == dim) {
            add_block(into, first, (block){size, stride, .weight = weight, .dim = dim});
            weight *= size;
        }
        stride *= size;
    }
    block outer = {memory_desc_steps(md, dim), md->strides[dim], .weight = weight, .dim = dim};
    add_block(into, first, outer);

    while (into->count > first && into->at[into->count - 1].weight >= extent)
        into->count--;
    if (into->count > first) {
        block *heaviest = &into->at[into->count - 1];
        heaviest->size = divide_up(extent, heaviest->weight);
    }
}

static bool is_faster(const block *a, const block *b) {
    return (uint64_t)llabs(a->stride) - 1 < (uint64_t)llabs(b->stride) - 1;
}

void sort_blocks(blocks *all) {
    for (int next = 1; next < all->count; next++) {
        block moving = all->at[next];
        int place = next;
        for (; place > 0 && is_faster(&moving, &all->at[place - 1]); place--)
            all->at[place] = all->at[place - 1];
        all->at[place] = moving;
    }
}

block block_at(const blocks *all, int place) {
    return place < all->count ? all->at[place] : (block){.size = 1};
}

int64_t blocks_size(const blocks *all, int first) {
    int64_t size = 1;
    for (int i = first; i < all->count; i++)
        size *= all->at[i].size;
    return size;
}

static void turn_round(shape *s, block *b) {
    s->offset += (b->size - 1) * b->stride;
    s->index += (b->size - 1) * b->index_stride;
    s->coordinates[b->dim] += (b->size - 1) * b->weight;
    b->stride = -b->stride;
    b->index_stride = -b->index_stride;
    b->weight = -b->weight;
}

static void add_dimension(shape *s, const tenred_memory_desc *src, int dim, bool reduced,
                          int64_t index_stride) {
    blocks *into = reduced ? &s->reduced : &s->digits;
    int first = into->count;
    add_blocks(into, src, dim, src->dims[dim]);
    bool padded = blocks_size(into, first) > src->dims[dim];
    s->padded_dims |= (uint32_t)padded << dim;
    for (int i = first; i < into->count; i++) {
        block *b = &into->at[i];
        b->index_stride = b->weight * index_stride;
        /* Padding must stay at the end of a run. */
        if (b->stride < 0 && !(reduced && padded))
            turn_round(s, b);
    }
}

static void merge_neighbours(blocks *all, uint32_t unmergeable_dims) {
    int count = 0;
    for (int i = 0; i < all->count; i++) {
        const block next = all->at[i];
        block *last = count ? &all->at[count - 1] : nullptr;
        if (last && next.stride == last->size * last->stride &&
            next.index_stride == last->size * last->index_stride &&
            !((unmergeable_dims >> last->dim | unmergeable_dims >> next.dim) & 1))
            last->size *= next.size;
        else
            all->at[count++] = next;
    }
    all->count = count;
}

void collapse(shape *result, const problem *job, bool uses_index) {
    const tenred_memory_desc *src = &job->desc.src;
    *result = (shape){};
    for (int dim = src->rank - 1; dim >= 0; dim--) {
        if (!(job->reduced_dims >> dim & 1))
            add_dimension(result, src, dim, false, 0);
    }
    int64_t index_stride = uses_index;
    for (int i = job->desc.axis_count - 1; i >= 0 && job->reduced_count > 0; i--) {
        add_dimension(result, src, job->desc.axes[i], true, index_stride);
        index_stride *= src->dims[job->desc.axes[i]];
    }

    sort_blocks(&result->digits);
    sort_blocks(&result->reduced);
    result->kept = result->digits;
    merge_neighbours(&result->kept, 0);
    merge_neighbours(&result->reduced, result->padded_dims);

    if (job->reduced_count == 0)
        result->reduced = (blocks){1, {{.size = 0, .stride = 1}}};
    result->reduces_fastest =
        result->kept.count == 0 ||
        (result->reduced.count > 0 && !is_faster(&result->kept.at[0], &result->reduced.at[0]));
}
