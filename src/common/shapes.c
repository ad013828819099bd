#include "common/shapes.h"

#include "common/collapse.h"
#include "common/integers.h"

#include <inttypes.h>
#include <stdlib.h>

tensor_name tensor_role(const problem *job, int tensor) {
    tensor_name name;
    text out = {name.text, sizeof name.text, 0};
    if (tensor >= job->output_count)
        text_printf(&out, "operand %d", tensor - job->output_count);
    else if (job->output_count > 1)
        text_printf(&out, "destination %d", tensor);
    else
        text_append(&out, "the destination");
    return name;
}

int source_dim(const problem *job, const tenred_memory_desc *md, int dim) {
    if (md->rank == job->desc.src.rank)
        return dim;
    for (int source = 0;; source++) {
        if (!(job->reduced_dims >> source & 1) && dim-- == 0)
            return source;
    }
}

static tenred_status list_axes(tenred_reduction_desc *desc) {
    const tenred_memory_desc *dst = &desc->outputs[0].dst;
    bool all = desc->axis_count == TENRED_ALL_AXES;
    if (!all && dst->rank != desc->src.rank)
        return FAIL(TENRED_INVALID,
                    "the destination has rank %d and the source %d, but without `axes` they must "
                    "have the same",
                    dst->rank, desc->src.rank);
    desc->axis_count = 0;
    for (int dim = 0; dim < desc->src.rank; dim++) {
        if (all || (dst->dims[dim] == 1 && desc->src.dims[dim] != 1))
            desc->axes[desc->axis_count++] = dim;
    }
    return TENRED_OK;
}

static tenred_status resolve_axes(problem *job) {
    tenred_reduction_desc *desc = &job->desc;
    int rank = desc->src.rank;
    if (desc->axis_count < TENRED_ALL_AXES || desc->axis_count > TENRED_MAX_DIMS)
        return FAIL(TENRED_INVALID, "axis_count is %d, but it must be 0 to %d or TENRED_ALL_AXES",
                    desc->axis_count, TENRED_MAX_DIMS);
    if (desc->axis_count <= 0)
        TRY(list_axes(desc));
    for (int i = 0; i < desc->axis_count; i++) {
        int given = desc->axes[i];
        if (given < -rank || given >= rank)
            return FAIL(TENRED_INVALID, "axis %d does not exist in a source of rank %d", given,
                        rank);
        desc->axes[i] = given < 0 ? given + rank : given;
        if (job->reduced_dims >> desc->axes[i] & 1)
            return FAIL(TENRED_INVALID, "axis %d is repeated, but each may be reduced only once",
                        given);
        job->reduced_dims |= 1u << desc->axes[i];
    }
    return TENRED_OK;
}

/* The product of the source's extents along `dims`, or MAX_TENSOR_SIZE if that is less. */
static int64_t count_along(const tenred_memory_desc *src, uint32_t dims) {
    int64_t count = 1;
    for (int dim = 0; dim < src->rank; dim++) {
        int64_t extent = dims >> dim & 1 ? src->dims[dim] : 1;
        count = extent && count > MAX_TENSOR_SIZE / extent ? MAX_TENSOR_SIZE : count * extent;
    }
    return count;
}

static tenred_status check_counts(const problem *job) {
    if (job->result_count > 0 && job->reduced_count > INT64_C(1) << MAX_COUNT_BITS)
        return FAIL(TENRED_UNSUPPORTED,
                    "each result has %" PRId64 " elements, but the limit is 2^%d",
                    job->reduced_count, MAX_COUNT_BITS);
    for (int k = 0; k < job->output_count; k++) {
        const tenred_output_desc *output = &job->desc.outputs[k];
        const tenred_alg_info *alg = tenred_alg_get_info(output->alg);
        if (output->alg == TENRED_COPY && job->reduced_count != 1)
            return FAIL(TENRED_INVALID,
                        "`copy` reduces no axes, but each result has %" PRId64 " elements",
                        job->reduced_count);
        if (alg->result != TENRED_RESULT_INDEX || job->result_count == 0)
            continue;
        if (job->reduced_count == 0)
            return FAIL(TENRED_INVALID,
                        "a reduced extent is 0, but `%s` needs an element to point to", alg->name);
        if (output->dst.type == TENRED_S32 && job->reduced_count - 1 > INT32_MAX)
            return FAIL(TENRED_INVALID,
                        "an index among %" PRId64 " elements does not fit s32: use s64",
                        job->reduced_count);
    }
    return TENRED_OK;
}

static tenred_status check_dst_dims(const problem *job, const tenred_memory_desc *dst,
                                    const char *name) {
    const tenred_memory_desc *src = &job->desc.src;
    int dropped_rank = src->rank - job->desc.axis_count;
    if (dst->rank != src->rank && dst->rank != dropped_rank)
        return FAIL(TENRED_INVALID,
                    "%s has rank %d, but it must have %d, or %d without the reduced axes", name,
                    dst->rank, src->rank, dropped_rank);
    for (int dim = 0; dim < dst->rank; dim++) {
        int source = source_dim(job, dst, dim);
        bool reduced = job->reduced_dims >> source & 1;
        int64_t expected = reduced ? 1 : src->dims[source];
        if (dst->dims[dim] != expected)
            return FAIL(TENRED_INVALID,
                        "dimension %d of %s is %" PRId64 ", but it must be %" PRId64
                        ", since the source's axis %d is %s",
                        dim, name, dst->dims[dim], expected, source, reduced ? "reduced" : "kept");
    }
    return TENRED_OK;
}

static tenred_status check_operand_dims(const tenred_memory_desc *operand,
                                        const tenred_memory_desc *dst, const char *name) {
    if (operand->rank != dst->rank)
        return FAIL(TENRED_INVALID, "%s has rank %d, but it must have its destination's, %d", name,
                    operand->rank, dst->rank);
    for (int dim = 0; dim < dst->rank; dim++) {
        if (operand->dims[dim] != dst->dims[dim] && operand->dims[dim] != 1)
            return FAIL(TENRED_INVALID,
                        "dimension %d of %s is %" PRId64
                        ", but it must be 1 or its destination's, %" PRId64,
                        dim, name, operand->dims[dim], dst->dims[dim]);
    }
    return TENRED_OK;
}

/* Resolves `any`: the source's order and blocks, in the dimensions that `md` has. An operand has
 * no use for the padding that a block would give a broadcast dimension. */
static tenred_status follow_source(const problem *job, tenred_memory_desc *md, bool is_operand,
                                   const char *name) {
    const tenred_memory_desc *src = &job->desc.src;
    int own_dim[TENRED_MAX_DIMS];
    for (int dim = 0; dim < src->rank; dim++)
        own_dim[dim] = -1;
    for (int dim = 0; dim < md->rank; dim++)
        own_dim[source_dim(job, md, dim)] = dim;

    int order[TENRED_MAX_DIMS];
    memory_desc_order(src, order);
    for (int place = 0, count = 0; place < src->rank; place++) {
        if (own_dim[order[place]] >= 0)
            order[count++] = own_dim[order[place]];
    }
    for (int i = 0; i < src->block_count; i++) {
        int dim = own_dim[src->blocks[i].dim];
        if (dim >= 0 && !(is_operand && md->dims[dim] == 1))
            md->blocks[md->block_count++] = (tenred_block){dim, src->blocks[i].size};
    }
    return memory_desc_pack(md, order, name);
}

static tenred_status check_no_self_overlap(const tenred_memory_desc *dst, const char *name) {
    blocks all;
    all.count = 0;
    for (int dim = 0; dim < dst->rank; dim++)
        add_blocks(&all, dst, dim, dst->padded_dims[dim]);
    sort_blocks(&all);
    int64_t reach = 1;
    for (int i = 0; i < all.count; i++) {
        const block *b = &all.at[i];
        if (llabs(b->stride) < reach)
            return FAIL(TENRED_INVALID,
                        "%s may overlap itself: dimension %d has the stride %" PRId64
                        ", but it must step over the %" PRId64 " elements of the faster ones",
                        name, b->dim, b->stride, reach);
        reach += (b->size - 1) * llabs(b->stride);
    }
    return TENRED_OK;
}

static tenred_status resolve_tensor(problem *job, int index) {
    problem_tensor *tensor = &job->tensors[index];
    tenred_memory_desc *md = (tenred_memory_desc *)tensor->md; /* the problem's own copy */
    bool is_operand = index >= job->output_count;
    tensor_name name = tensor_role(job, index);
    TRY(memory_desc_complete(md, md, name.text));
    TRY(is_operand ? check_operand_dims(md, job->tensors[tensor->output].md, name.text)
                   : check_dst_dims(job, md, name.text));
    if (md->layout == TENRED_LAYOUT_ANY)
        TRY(follow_source(job, md, is_operand, name.text));
    tensor->span = memory_desc_span(md);
    return is_operand || job->result_count == 0 ? TENRED_OK : check_no_self_overlap(md, name.text);
}

tenred_status resolve_shapes(problem *job) {
    tenred_memory_desc *src = &job->desc.src;
    TRY(memory_desc_complete(src, src, "the source"));
    if (src->layout == TENRED_LAYOUT_ANY)
        return FAIL(TENRED_INVALID,
                    "the source's layout is `any`, which is for destinations and operands");
    job->src_span = memory_desc_span(src);
    TRY(resolve_axes(job));
    job->reduced_count = count_along(src, job->reduced_dims);
    job->result_count = count_along(src, ~job->reduced_dims);
    for (int i = 0; i < job->tensor_count; i++)
        TRY(resolve_tensor(job, i));
    return check_counts(job);
}
