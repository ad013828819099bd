#include "support/matrix.h"

#include <stdlib.h>
#include <string.h>

tenred_reduction_desc matrix_desc(int64_t rows, int64_t columns, int axis) {
    return (tenred_reduction_desc){
        .src = {.type = TENRED_F32, .rank = 2, .dims = {rows, columns}},
        .axes = {axis},
        .axis_count = 1,
        .outputs = {{.alg = TENRED_SUM,
                     .dst = {.type = TENRED_F32, .rank = 1, .dims = {axis == 0 ? columns : rows}}}},
    };
}

matrix matrix_make(int64_t rows, int64_t columns, int axis, uint64_t seed) {
    matrix made = {.desc = matrix_desc(rows, columns, axis),
                   .src_size = (size_t)(rows * columns) * sizeof(float),
                   .dst_size = (size_t)(axis == 0 ? columns : rows) * sizeof(float)};
    made.values = malloc(made.src_size);
    made.sums = calloc(made.dst_size, 1);
    for (int64_t i = 0; i < rows * columns; i++) {
        made.values[i] = (float)(1 + random_below(&seed, 7));
        made.sums[axis == 0 ? i % columns : i / columns] += made.values[i];
    }
    return made;
}

void matrix_free(matrix *made) {
    free(made->values);
    free(made->sums);
}

tenred_args matrix_upload(const rig *on, const matrix *made) {
    void *poison = memset(malloc(made->dst_size), 0xFF, made->dst_size);
    tenred_args args = {.src = {.memory = upload(on, made->values, made->src_size)},
                        .dst = {{.memory = upload(on, poison, made->dst_size)}}};
    free(poison);
    return args;
}

void args_destroy(tenred_args *args) {
    tenred_memory_destroy(args->src.memory);
    for (int k = 0; k < TENRED_MAX_OUTPUTS; k++)
        tenred_memory_destroy(args->dst[k].memory);
    tenred_memory_destroy(args->scratchpad.memory);
    *args = (tenred_args){};
}

void assert_sums(tenred_stream *stream, const matrix *made, tenred_arg dst) {
    float *got = malloc(made->dst_size);
    assert_ok(tenred_memory_read(dst.memory, stream, dst.offset, got, made->dst_size));
    assert_memory_equal(got, made->sums, made->dst_size);
    free(got);
}

void assert_reduces(const rig *on, int64_t rows, int64_t columns, int axis) {
    matrix made = matrix_make(rows, columns, axis, (uint64_t)(rows + columns));
    tenred_args args = matrix_upload(on, &made);
    assert_ok(tenred_reduce(on->stream, &made.desc, &args));
    assert_sums(on->stream, &made, args.dst[0]);
    args_destroy(&args);
    matrix_free(&made);
}

tenred_reduction_desc random_sum(uint64_t *seed, int size_bits) {
    tenred_reduction_desc desc = matrix_desc(1, 1, 0);
    tenred_memory_desc *dst = &desc.outputs[0].dst;
    desc.axis_count = 0;
    desc.src.rank = dst->rank = 1 + (int)random_below(seed, 6);
    int64_t room = (INT64_C(1) << size_bits) >> random_below(seed, 8);
    for (int i = 0, dim = (int)random_below(seed, dst->rank); i < dst->rank;
         i++, dim = (dim + 1) % dst->rank) {
        int64_t bound = INT64_C(2) << random_below(seed, 1 + (size_bits - 1) / (dst->rank - i));
        desc.src.dims[dim] = 1 + random_below(seed, bound < room ? bound : room);
        dst->dims[dim] = random_below(seed, 2) ? desc.src.dims[dim] : 1;
        room /= desc.src.dims[dim];
    }
    return desc;
}
