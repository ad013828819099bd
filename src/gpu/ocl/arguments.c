#include "gpu/ocl/arguments.h"

#include "common/overlap.h"
#include "gpu/ocl/memory.h"

#include <inttypes.h>
#include <stdio.h>

constexpr int MAX_VIEWS = MAX_TENSORS + 2;

typedef enum role {
    SOURCE,
    DESTINATION,
    OPERAND,
    SCRATCHPAD
} role;

/* A tensor that is not empty, in its memory. */
typedef struct view {
    role role;
    int index;  /* in tenred_args */
    int output; /* that it belongs to, or -1 */
    const tenred_memory_desc *md;
    byte_span span;
    tenred_arg arg;
} view;

typedef struct view_name {
    char text[32];
} view_name;

static view_name name_of(const view *tensor) {
    static const char *const members[] = {"src", "dst", "operands", "scratchpad"};
    view_name name;
    if (tensor->role == DESTINATION || tensor->role == OPERAND)
        snprintf(name.text, sizeof name.text, "%s[%d]", members[tensor->role], tensor->index);
    else
        snprintf(name.text, sizeof name.text, "%s", members[tensor->role]);
    return name;
}

#define REFUSE(tensor, format, ...)                                                                \
    FAIL(TENRED_INVALID, "args.%s: " format, name_of(tensor).text, __VA_ARGS__)

static bool is_written(const view *tensor) {
    return tensor->role == DESTINATION || tensor->role == SCRATCHPAD;
}

static bool is_read(const view *tensor, const problem *job) {
    if (tensor->role != DESTINATION)
        return true;
    const tenred_output_desc *output = &job->desc.outputs[tensor->index];
    for (int i = 0; i < output->post_op_count; i++)
        if (output->post_ops[i].kind == TENRED_POST_SUM)
            return true;
    return false;
}

static tenred_status check_memory(const view *tensor, const tenred_primitive_desc *pd) {
    const tenred_memory *memory = tensor->arg.memory;
    if (!memory)
        return REFUSE(tensor, "the memory is NULL, but %" PRId64 " bytes are needed",
                      tensor->span.end - tensor->span.begin);
    if (memory->engine->context != pd->engine->context)
        return REFUSE(tensor, "%s", "the memory is of another context than the primitive");
    if (memory->flags & CL_MEM_READ_ONLY && is_written(tensor))
        return REFUSE(tensor, "%s", "the memory is read-only, but must be written");
    if (memory->flags & CL_MEM_WRITE_ONLY && is_read(tensor, &pd->job))
        return REFUSE(tensor, "%s", "the memory is write-only, but must be read");
    return TENRED_OK;
}

static tenred_status check_place(const view *tensor) {
    const tenred_memory *memory = tensor->arg.memory;
    size_t offset = tensor->arg.offset;
    size_t size = (size_t)tenred_type_get_info(tensor->md->type)->size; /* a power of two */
    if (offset & (size - 1))
        return REFUSE(tensor, "offset %zu is not a multiple of the element size, %zu", offset,
                      size);
    if (memory->place & (size - 1))
        return REFUSE(tensor,
                      "the memory's address, 0x%" PRIx64
                      ", is not a multiple of the element size, %zu",
                      memory->place, size);
    if (offset < (uint64_t)-tensor->span.begin)
        return REFUSE(tensor,
                      "the offset is %zu, but negative strides reach %" PRId64 " bytes before it",
                      offset, -tensor->span.begin);
    if (offset > memory->size || (uint64_t)tensor->span.end > memory->size - offset)
        return REFUSE(tensor,
                      "%" PRId64
                      " bytes are needed from offset %zu, but the memory has only %zu in all",
                      tensor->span.end, offset, memory->size);
    return TENRED_OK;
}

/* Each result is read from such an operand just before it is stored there. */
static bool is_in_place(const view *written, const view *other, int64_t distance) {
    return other->role == OPERAND && other->output == written->output && distance == 0 &&
           same_layout(written->md, other->md);
}

static tenred_status check_apart(const view *written, const view *other) {
    if (written->arg.memory->space != other->arg.memory->space)
        return TENRED_OK;
    int64_t distance = (int64_t)(other->arg.memory->place + other->arg.offset -
                                 (written->arg.memory->place + written->arg.offset));
    if (distance >= written->span.end - other->span.begin ||
        distance <= written->span.begin - other->span.end || is_in_place(written, other, distance))
        return TENRED_OK;
    overlap found = find_overlap(written->md, other->md, distance);
    if (found == OVERLAP_NONE)
        return TENRED_OK;
    return REFUSE(
        written, "it %s args.%s; what is written must share no byte with another argument",
        found == OVERLAP_FOUND ? "overlaps" : "interleaves irregularly with, and may overlap,",
        name_of(other).text);
}

static tenred_status check_views(const view *views, int count, const tenred_primitive_desc *pd) {
    for (int i = 0; i < count; i++) {
        TRY(check_memory(&views[i], pd));
        TRY(check_place(&views[i]));
    }
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count && is_written(&views[i]); j++)
            if (j < i || !is_written(&views[j]))
                TRY(check_apart(&views[i], &views[j]));
    return TENRED_OK;
}

static int keep_unless_empty(view *views, int count, view tensor) {
    views[count] = tensor;
    return count + (tensor.span.begin != tensor.span.end);
}

tenred_status check_arguments(const tenred_primitive *primitive, const tenred_args *args) {
    const problem *job = &primitive->pd->job;
    TRY(check_reserved("tenred_args", args->reserved, sizeof args->reserved));
    int operand_count = job->tensor_count - job->output_count;
    if (args->operand_count != operand_count)
        return FAIL(TENRED_INVALID, "args.operand_count is %d, but the post-ops read %d",
                    args->operand_count, operand_count);
    if (operand_count > 0)
        REQUIRE(args->operands);

    view views[MAX_VIEWS];
    int count = keep_unless_empty(views, 0,
                                  (view){SOURCE, 0, -1, &job->desc.src, job->src_span, args->src});
    for (int i = 0; i < job->tensor_count; i++) {
        const problem_tensor *tensor = &job->tensors[i];
        bool is_dst = i < job->output_count;
        count = keep_unless_empty(views, count,
                                  (view){is_dst ? DESTINATION : OPERAND,
                                         is_dst ? i : i - job->output_count, tensor->output,
                                         tensor->md, tensor->span, tensor_arg(job, args, i)});
    }
    tenred_memory_desc scratch;
    int64_t size = (int64_t)primitive->user_scratch_size;
    if (size > 0) {
        TRY(tenred_memory_desc_init(&scratch, TENRED_U8, 1, &size, nullptr));
        views[count++] = (view){SCRATCHPAD, 0, -1, &scratch, {0, size}, args->scratchpad};
    }
    return check_views(views, count, primitive->pd);
}
