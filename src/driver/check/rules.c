#include "driver/check/rules.h"

static void find_axes(rules *r, const tenred_reduction_desc *desc, const tenred_memory_desc *dst) {
    const tenred_memory_desc *src = &desc->src;
    int axes[TENRED_MAX_DIMS], count = 0;
    for (int i = 0; i < desc->axis_count; i++)
        axes[count++] = desc->axes[i] + (desc->axes[i] < 0 ? src->rank : 0);
    for (int dim = 0; dim < src->rank && desc->axis_count == 0; dim++)
        if (dst->dims[dim] != src->dims[dim])
            axes[count++] = dim;

    uint32_t reduced = 0;
    int64_t stride = 1;
    for (int i = count - 1; i >= 0; i--) {
        reduced |= 1U << axes[i];
        r->indices.dims[axes[i]] = src->dims[axes[i]];
        r->indices.strides[axes[i]] = stride;
        stride *= src->dims[axes[i]];
    }
    r->kept = walk_over(src, ~reduced, false);
    r->reduced = walk_over(src, reduced, false);
}

tenred_type rules_accumulator(const tenred_reduction_desc *desc, int result) {
    bool in_f64 = desc->src.type == TENRED_F64 || desc->outputs[result].dst.type == TENRED_F64 ||
                  desc->acc_mode == TENRED_ACC_F64;
    return in_f64 ? TENRED_F64 : TENRED_F32;
}

rules rules_for(const tenred_reduction_desc *desc, int result, tenred_alg alg) {
    const tenred_output_desc *output = &desc->outputs[result];
    tenred_type src = desc->src.type, dst = output->dst.type;
    rules r = {
        .alg = alg,
        .src = src,
        .dst = dst,
        .accumulator = rules_accumulator(desc, result),
        .p = alg == TENRED_L2 || alg == TENRED_SUMSQUARE ? 2 : 1,
        .correction = output->correction,
        .post_ops = output->post_ops,
        .post_op_count = output->post_op_count,
        .skips_nan = desc->nan == TENRED_NAN_SKIP,
        .takes_last_tie = desc->ties == TENRED_TIES_LAST,
        .wraps = desc->overflow == TENRED_OVERFLOW_WRAP,
        .truncates = desc->rounding == TENRED_ROUNDING_TRUNCATE,
        .adds_pairs = desc->acc_mode == TENRED_ACC_F16 && src == TENRED_F16,
    };
    if (tenred_alg_get_info(alg)->uses_p_and_eps) {
        r.p = output->p == 0 ? 1 : output->p;
        r.eps = output->eps;
    }
    find_axes(&r, desc, &output->dst);
    return r;
}
