#include "common/placement.h"

#include "common/integers.h"

#include <stdlib.h>
#include <string.h>

/* The level of a tensor's dimension that holds the whole of a source block, or NULL. */
static const block *level_holding(const blocks *levels, const block *digit) {
    if (levels->count == 1)
        return &levels->at[0];
    const int64_t weight = llabs(digit->weight);
    for (int i = 0; i < levels->count; i++) {
        const block *level = &levels->at[i];
        bool ends_within =
            i == levels->count - 1 || level->weight * level->size % (weight * digit->size) == 0;
        if (weight % level->weight == 0 && ends_within)
            return level;
    }
    return nullptr;
}

static bool lines_up(const blocks *levels, const blocks *source, int dim) {
    for (int i = 0; i < source->count; i++) {
        if (source->at[i].dim == dim && !level_holding(levels, &source->at[i]))
            return false;
    }
    return true;
}

static placement place_tensor(table *into, const problem *job, const shape *form,
                              const tenred_memory_desc *md) {
    const blocks *source = &form->digits;
    digits direct = {.count = source->count};
    for (int i = 0; i < source->count; i++)
        direct.sizes[i] = source->at[i].size;
    int64_t base = 0;
    reblocking reblockings[TENRED_MAX_DIMS];
    int reblocking_count = 0;

    for (int own_dim = 0; own_dim < md->rank; own_dim++) {
        int dim = source_dim(job, md, own_dim);
        blocks levels;
        levels.count = 0;
        add_blocks(&levels, md, own_dim, md->dims[own_dim]);
        if (levels.count == 0)
            continue;
        if (!lines_up(&levels, source, dim)) {
            reblockings[reblocking_count++] =
                (reblocking){coordinate_walk(into, form->coordinates[dim], source, 0, dim),
                             offset_walk(into, 0, &levels, 0, 1)};
            continue;
        }
        for (int i = 0; i < source->count; i++) {
            if (source->at[i].dim != dim)
                continue;
            const block *level = level_holding(&levels, &source->at[i]);
            direct.worths[i] = source->at[i].weight / level->weight * level->stride;
            if (source->at[i].weight < 0)
                base -= (source->at[i].size - 1) * direct.worths[i];
        }
    }
    return (placement){.offset = make_walk(into, base, &direct),
                       .reblockings =
                           table_append(into, reblockings, reblocking_count, sizeof *reblockings)};
}

static bool is_dense(const placement *p, int64_t result_count) {
    const walk *w = &p->offset;
    return w->base == 0 && (w->factor == 1 || result_count == 1) && w->second.factor == 0 &&
           p->reblockings.count == 0;
}

/* `own` holds the blocks of the padded dimension that the box covers in full, and one in part. */
static padding_box make_box(table *into, const tenred_memory_desc *md, int dim, blocks own,
                            int64_t base, bool zeroes_stretches) {
    for (int other = 0; other < md->rank; other++) {
        if (other != dim)
            add_blocks(&own, md, other, md->padded_dims[other]);
    }
    sort_blocks(&own);
    int first = 0;
    int64_t length = 1;
    for (; zeroes_stretches && first < own.count && own.at[first].stride == length; first++)
        length *= own.at[first].size;
    return (padding_box){offset_walk(into, base, &own, first, 1), blocks_size(&own, first), length};
}

/* A coordinate is padding if, in the heaviest block where it differs from the last real one, it
 * is the higher: that gives a box for each block. Boxes of two dimensions may overlap. */
static list list_padding(table *into, const tenred_memory_desc *md, bool zeroes_stretches,
                         int64_t *elements) {
    padding_box boxes[MAX_BLOCKS];
    int count = 0;
    for (int dim = 0; dim < md->rank; dim++) {
        if (md->padded_dims[dim] == md->dims[dim])
            continue;
        blocks own;
        own.count = 0;
        add_blocks(&own, md, dim, md->padded_dims[dim]);
        int64_t base = 0;
        for (; own.count > 0; own.count--) {
            block *level = &own.at[own.count - 1];
            int64_t last = (md->dims[dim] - 1) / level->weight % level->size;
            base += last * level->stride;
            level->size -= last + 1;
            if (level->size > 0)
                boxes[count++] =
                    make_box(into, md, dim, own, base + level->stride, zeroes_stretches);
        }
    }
    for (int i = 0; i < count; i++)
        *elements += boxes[i].count * boxes[i].length;
    return table_append(into, boxes, count, sizeof *boxes);
}

static result_bound bound_results(table *into, const problem *job, const shape *form, int dim) {
    const blocks *all = &form->digits;
    int heaviest = -1;
    for (int i = 0; i < all->count; i++) {
        if (all->at[i].dim == dim &&
            (heaviest < 0 || llabs(all->at[i].weight) > llabs(all->at[heaviest].weight)))
            heaviest = i;
    }
    const int64_t period = blocks_size(all, 0) / blocks_size(all, heaviest + 1);
    const int64_t last_place = period / all->at[heaviest].size;
    const int64_t begin = all->at[heaviest].weight < 0 ? last_place : 0;
    return (result_bound){coordinate_walk(into, form->coordinates[dim], all, 0, dim),
                          job->desc.src.dims[dim], make_divisor(period), begin,
                          begin + period - last_place};
}

static list list_result_bounds(table *into, const problem *job, const shape *form) {
    result_bound bounds[TENRED_MAX_DIMS];
    int count = 0;
    for (int dim = 0; dim < job->desc.src.rank; dim++) {
        if ((form->padded_dims & ~job->reduced_dims) >> dim & 1)
            bounds[count++] = bound_results(into, job, form, dim);
    }
    return table_append(into, bounds, count, sizeof *bounds);
}

static void list_post_op_parameters(uint64_t *parameters, const problem *job) {
    for (int k = 0; k < job->output_count; k++) {
        const tenred_output_desc *output = &job->desc.outputs[k];
        for (int i = 0; i < output->post_op_count; i++) {
            *parameters++ = real_bits(job, output->post_ops[i].alpha);
            *parameters++ = real_bits(job, output->post_ops[i].beta);
        }
    }
}

int64_t place_results(geometry *g, geometry_tail *tail, table *into, const problem *job,
                      const shape *form, bool zeroes_stretches) {
    g->result_bounds = list_result_bounds(into, job, form);
    list_post_op_parameters(tail->post_op_parameters, job);
    int64_t padding = 0;
    for (int i = 0; i < job->tensor_count; i++) {
        placement *placed = &tail->placements[i];
        *placed = place_tensor(into, job, form, job->tensors[i].md);
        if (i >= job->output_count)
            continue;
        placed->padding = list_padding(into, job->tensors[i].md, zeroes_stretches, &padding);
        if (is_dense(placed, g->result_count) && g->result_bounds.count == 0)
            g->dense_outputs |= 1 << i;
    }
    return padding;
}

static size_t placements_size(const problem *job) {
    return (size_t)job->tensor_count * sizeof(placement);
}

static size_t parameters_size(const problem *job) {
    return (size_t)post_op_count(job) * 2 * sizeof(uint64_t);
}

size_t whole_geometry_size(const problem *job) {
    return sizeof(geometry) + placements_size(job) + parameters_size(job);
}

void write_whole_geometry(char *to, const geometry *g, const geometry_tail *tail,
                          const problem *job) {
    memcpy(to, g, sizeof *g);
    memcpy(to + sizeof *g, tail->placements, placements_size(job));
    memcpy(to + sizeof *g + placements_size(job), tail->post_op_parameters, parameters_size(job));
}
