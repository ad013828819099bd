/* The kernel: gathers its arguments, and runs the schedule on this work-group's tile. */

#ifndef SUB_GROUP_ATTRIBUTE
#define SUB_GROUP_ATTRIBUTE
#endif

typedef struct bindings {
    long src_offset;
    ulong scalars[8];
    long scratch_offset;
    long tensor_offsets[TENSOR_COUNT];
} bindings;

INLINE scalars make_scalars(const ulong *bits, int count, const geometry *g) {
    scalars args;
    EACH (i, 8) {
        args.bits[i] = i < count ? bits[i] : 0;
        args.at[i] = as_real((real_bits)args.bits[i]);
    }
    args.had_elements = g->reduced_count > 0;
    return args;
}

/* Sets the memory to work on the start of the source while the lanes still find their places. */
INLINE void fetch_head(const context *c) {
#if PTX >= 90
    const uint size = c->phase->head_size;
    if (get_local_id(0) == 0 && get_group_id(0) < c->phase->head_groups) {
        const __global uchar *at = c->src + -(uint)(size_t)c->src % 16 + get_group_id(0) * size;
        __asm__ volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(at), "r"(size));
    }
#endif
}

#define TENSOR_PARAMETER(k) , __global uchar *tensor_##k
#define BIND_TENSOR(k) c.tensors[k] = tensor_##k + bound_to.tensor_offsets[k];
#define BIND_SCALARS(k)                                                                            \
    c.args.of[k] = k == CUSTOM_SLOT ? make_scalars(bound_to.scalars, 8, &g)                        \
                                    : make_scalars(g.parameters[k], SLOT_PARAMETERS, &g);

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) SUB_GROUP_ATTRIBUTE void reduce(
#if GEOMETRY_IN_TABLE /* the tensors leave no room for it among the arguments */
    long unused,
#else
    geometry g,
#endif
    phase p, bindings bound_to, const __global uchar *restrict table, __global uint *counters,
    __global uchar *scratch, const __global uchar *restrict src EACH_TENSOR(TENSOR_PARAMETER)) {
#if GEOMETRY_IN_TABLE
    geometry g = *(const __global geometry *)table;
#endif
    context c;
    c.geometry = &g;
    c.phase = &p;
    c.table = table;
    c.src = src + bound_to.src_offset;
    fetch_head(&c);
    c.counters = counters;
    scratch += bound_to.scratch_offset;
    c.scratch = (__global uint *)(scratch + -(uint)(size_t)scratch % 4);
    EACH_TENSOR(BIND_TENSOR)
    EACH_SLOT(BIND_SCALARS)

    const uint padding_groups = FINISHES && !DENSE ? p.padding_groups : 0;
    tile t = find_tile(&c, (number)get_group_id(0) - padding_groups);
#if FINISHES
    if (get_group_id(0) < padding_groups) {
        zero_padding(&c);
        return;
    }
#endif
#if ON_CPU
    fold_tile(&c, &t);
#else
    __local uint4 shared[(BOARD_WORDS + 3) / 4 + STAGE_VECTORS];
    __local uint *board = (__local uint *)(shared + STAGE_VECTORS);
#if FINISHES
    read_operands_early(&c, &t, first_to_deliver(&c));
#endif
    fold_tile(&c, &t, board, shared);
#endif
}
