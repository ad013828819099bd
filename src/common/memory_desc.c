#include "common/memory_desc.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

/* Multiplies numbers that are not negative; false if the product reaches MAX_TENSOR_SIZE. */
static bool multiply(int64_t *product, int64_t factor) {
    return !ckd_mul(product, *product, factor) && *product < MAX_TENSOR_SIZE;
}

static int64_t at_least_one(int64_t extent) {
    return extent > 1 ? extent : 1;
}

int64_t memory_desc_block_size(const tenred_memory_desc *md, int dim) {
    int64_t size = 1;
    for (int i = 0; i < md->block_count; i++)
        if (md->blocks[i].dim == dim)
            size *= md->blocks[i].size;
    return size;
}

int64_t memory_desc_steps(const tenred_memory_desc *md, int dim) {
    int64_t extent = md->padded_dims[dim];
    return md->block_count == 0 ? extent : extent / memory_desc_block_size(md, dim);
}

static int64_t block_volume(const tenred_memory_desc *md) {
    int64_t volume = 1;
    for (int i = 0; i < md->block_count; i++)
        volume *= md->blocks[i].size;
    return volume;
}

static bool is_empty(const tenred_memory_desc *md) {
    for (int dim = 0; dim < md->rank; dim++)
        if (md->dims[dim] == 0)
            return true;
    return false;
}

tenred_status memory_desc_set_shape(tenred_memory_desc *md, tenred_type type, int rank,
                                    const int64_t *dims, const char *role) {
    if (!tenred_type_get_info(type))
        return FAIL(TENRED_INVALID, "%s: type %d is not a tenred_type", role, (int)type);
    if (rank < 0 || rank > TENRED_MAX_DIMS)
        return FAIL(TENRED_INVALID, "%s: rank %d is outside 0 to %d", role, rank, TENRED_MAX_DIMS);
    if (rank > 0 && !dims)
        return FAIL(TENRED_INVALID, "%s: `dims` must not be NULL at rank %d", role, rank);
    *md = (tenred_memory_desc){.type = type, .rank = rank};
    for (int dim = 0; dim < rank; dim++) {
        if (dims[dim] < 0 || dims[dim] >= MAX_TENSOR_SIZE)
            return FAIL(TENRED_INVALID,
                        "%s: dimension %d has extent %" PRId64 "; it must be from 0 to 2^60 - 1",
                        role, dim, dims[dim]);
        md->dims[dim] = dims[dim];
    }
    return TENRED_OK;
}

static tenred_status check_blocks(const tenred_memory_desc *md, const char *role) {
    if (md->block_count < 0 || md->block_count > TENRED_MAX_BLOCKS)
        return FAIL(TENRED_INVALID, "%s: block_count %d is outside 0 to %d", role, md->block_count,
                    TENRED_MAX_BLOCKS);
    int64_t volume = 1;
    for (int i = 0; i < md->block_count; i++) {
        tenred_block block = md->blocks[i];
        if (block.dim < 0 || block.dim >= md->rank)
            return FAIL(TENRED_INVALID, "%s: block %d is of dimension %d, but the rank is %d", role,
                        i, block.dim, md->rank);
        if (block.size < 1)
            return FAIL(TENRED_INVALID, "%s: block %d has size %d; it must be at least 1", role, i,
                        block.size);
        if (!multiply(&volume, block.size))
            return FAIL(TENRED_INVALID, "%s: the product of the blocks must be below 2^60", role);
    }
    return TENRED_OK;
}

/* Fills in the padded extents that are 0, checks the others, and bounds their product. */
static tenred_status pad_dims(tenred_memory_desc *md, const char *role) {
    int64_t count = 1;
    for (int dim = 0; dim < md->rank; dim++) {
        int64_t block = memory_desc_block_size(md, dim);
        int64_t extent = md->dims[dim];
        int64_t *padded = &md->padded_dims[dim];
        if (*padded == 0)
            *padded = block == 1 ? extent : (extent + block - 1) / block * block;
        else if (*padded < extent || (block > 1 && *padded % block != 0))
            return FAIL(TENRED_INVALID,
                        "%s: dimension %d is padded to %" PRId64 ", which must be at least its "
                        "extent, %" PRId64 ", and a multiple of its blocks, %" PRId64,
                        role, dim, *padded, extent, block);
        if (!multiply(&count, *padded > 0 ? *padded : block))
            return FAIL(TENRED_INVALID,
                        "%s: with extent %" PRId64 " in dimension %d, the product of the extents "
                        "is too large; it must be below 2^60",
                        role, *padded, dim);
    }
    return TENRED_OK;
}

static tenred_status check_span(const tenred_memory_desc *md, const char *role) {
    int64_t limit = MAX_TENSOR_SIZE / tenred_type_get_info(md->type)->size;
    int64_t span = block_volume(md);
    bool empty = is_empty(md);
    for (int dim = 0; dim < md->rank; dim++) {
        int64_t stride = md->strides[dim];
        int64_t reach = empty ? 0 : memory_desc_steps(md, dim) - 1;
        if (stride <= -MAX_TENSOR_SIZE || stride >= MAX_TENSOR_SIZE ||
            !multiply(&reach, llabs(stride)) || span + reach >= limit)
            return FAIL(TENRED_INVALID,
                        "%s: with extent %" PRId64 " and stride %" PRId64 " in dimension %d, the "
                        "tensor is too large; it must span less than 2^60 bytes",
                        role, md->padded_dims[dim], stride, dim);
        span += reach;
    }
    return TENRED_OK;
}

tenred_status memory_desc_pack(tenred_memory_desc *md, const int *order, const char *role) {
    md->layout = TENRED_LAYOUT_STRIDED;
    memset(md->padded_dims, 0, sizeof md->padded_dims);
    memset(md->strides, 0, sizeof md->strides);
    TRY(check_blocks(md, role));
    TRY(pad_dims(md, role));
    int64_t stride = block_volume(md);
    for (int place = md->rank - 1; place >= 0; place--) {
        int dim = order ? order[place] : place;
        md->strides[dim] = stride;
        stride *= at_least_one(memory_desc_steps(md, dim));
    }
    return check_span(md, role);
}

static tenred_status check_no_layout(const tenred_memory_desc *given, const char *role) {
    const char *member = given->block_count != 0 ? "blocks" : nullptr;
    for (int dim = 0; dim < given->rank; dim++) {
        if (given->padded_dims[dim] != 0)
            member = "padded_dims";
        if (given->strides[dim] != 0)
            member = "strides";
    }
    if (member)
        return FAIL(TENRED_INVALID,
                    "%s: `%s` is set, but the layout is TENRED_LAYOUT_ROW_MAJOR; set `layout` to "
                    "TENRED_LAYOUT_STRIDED to use it",
                    role, member);
    return TENRED_OK;
}

static tenred_status copy_layout(tenred_memory_desc *md, const tenred_memory_desc *given,
                                 const char *role) {
    TRY(check_blocks(given, role));
    md->layout = TENRED_LAYOUT_STRIDED;
    md->block_count = given->block_count;
    for (int i = 0; i < given->block_count; i++)
        md->blocks[i] = given->blocks[i];
    for (int dim = 0; dim < given->rank; dim++) {
        md->padded_dims[dim] = given->padded_dims[dim];
        md->strides[dim] = given->strides[dim];
    }
    TRY(pad_dims(md, role));
    return check_span(md, role);
}

tenred_status memory_desc_complete(tenred_memory_desc *md, const tenred_memory_desc *given,
                                   const char *role) {
    tenred_memory_desc original;
    if (md == given) {
        original = *given;
        given = &original;
    }
    TRY(check_reserved(role, given->reserved, sizeof given->reserved));
    TRY(memory_desc_set_shape(md, given->type, given->rank, given->dims, role));
    switch (given->layout) {
    case TENRED_LAYOUT_ROW_MAJOR:
        TRY(check_no_layout(given, role));
        return memory_desc_pack(md, nullptr, role);
    case TENRED_LAYOUT_STRIDED: return copy_layout(md, given, role);
    case TENRED_LAYOUT_ANY:
        TRY(pad_dims(md, role));
        memset(md->padded_dims, 0, sizeof md->padded_dims);
        md->layout = TENRED_LAYOUT_ANY;
        return TENRED_OK;
    }
    return FAIL(TENRED_INVALID, "%s: layout %d is not a tenred_layout", role, (int)given->layout);
}

byte_span memory_desc_span(const tenred_memory_desc *md) {
    if (md->layout == TENRED_LAYOUT_ANY || is_empty(md))
        return (byte_span){0, 0};
    int64_t begin = 0;
    int64_t end = block_volume(md);
    for (int dim = 0; dim < md->rank; dim++) {
        int64_t reach = (memory_desc_steps(md, dim) - 1) * md->strides[dim];
        if (reach < 0)
            begin += reach;
        else
            end += reach;
    }
    int size = tenred_type_get_info(md->type)->size;
    return (byte_span){begin * size, end * size};
}

/* Of two dimensions with one stride, the one that is never stepped over lies inside. */
static bool lies_outside(const tenred_memory_desc *md, int dim, int other) {
    int64_t difference = llabs(md->strides[dim]) - llabs(md->strides[other]);
    return difference != 0 ? difference > 0
                           : memory_desc_steps(md, dim) > memory_desc_steps(md, other);
}

void memory_desc_order(const tenred_memory_desc *md, int *order) {
    int sorted[TENRED_MAX_DIMS] = {};
    int count = 0;
    for (int dim = 0; dim < md->rank; dim++) {
        if (md->strides[dim] == 0)
            continue;
        int place = count++;
        for (; place > 0 && lies_outside(md, dim, sorted[place - 1]); place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = dim;
    }
    /* A stride of zero says nothing of order, so its dimension keeps its logical place. */
    for (int dim = 0, next = 0; dim < md->rank; dim++)
        order[dim] = md->strides[dim] == 0 ? dim : sorted[next++];
}

tenred_status tenred_memory_desc_init_strided(tenred_memory_desc *md, tenred_type type, int rank,
                                              const int64_t *dims, const int64_t *strides) {
    REQUIRE(md);
    tenred_memory_desc draft;
    TRY(memory_desc_set_shape(&draft, type, rank, dims, MEMORY_DESC_ROLE));
    draft.layout = TENRED_LAYOUT_STRIDED;
    for (int dim = 0; dim < rank; dim++) {
        REQUIRE(strides);
        draft.strides[dim] = strides[dim];
    }
    TRY(memory_desc_complete(&draft, &draft, MEMORY_DESC_ROLE));
    *md = draft;
    return TENRED_OK;
}

/* Empty for a descriptor that is invalid, or whose bytes this host cannot count. */
static byte_span checked_span(const tenred_memory_desc *given) {
    tenred_memory_desc md;
    if (!given || memory_desc_complete(&md, given, MEMORY_DESC_ROLE) != TENRED_OK)
        return (byte_span){0, 0};
    byte_span span = memory_desc_span(&md);
    int64_t size = span.end - span.begin;
    return (int64_t)(size_t)size == size ? span : (byte_span){0, 0};
}

size_t tenred_memory_desc_size(const tenred_memory_desc *md) {
    byte_span span = checked_span(md);
    return (size_t)(span.end - span.begin);
}

size_t tenred_memory_desc_origin(const tenred_memory_desc *md) {
    return (size_t)-checked_span(md).begin;
}
