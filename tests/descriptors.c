/* A bad descriptor gets its status, and a message that names the value and the rule. */
#include "support/matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define POWER(bits) (INT64_C(1) << (bits))

/* What a case changes: the row sums of an f32 matrix of 6x10. */
static tenred_reduction_desc desc;
static tenred_output_desc *const output = &desc.outputs[0];
static tenred_post_op post_ops[TENRED_MAX_POST_OPS + 1];

static int start_afresh(void **) {
    desc = matrix_desc(6, 10, 1);
    memset(post_ops, 0, sizeof post_ops);
    return 0;
}

/* For a device without fp64. */
static void check_created(tenred_status wanted, const char *value, const char *rule, int line) {
    tenred_engine *engine = nullptr;
    tenred_primitive_desc *pd = nullptr;
    assert_ok(tenred_engine_create(
        &engine, &(tenred_engine_params){.plan_only = true, .profile = TENRED_PROFILE_MOBILE}));
    check_status(tenred_primitive_desc_create(&pd, engine, &desc), wanted, value, __FILE__, line);
    if (wanted != TENRED_OK)
        check_contains(tenred_last_error(), rule, __FILE__, line);
    assert_true((pd != nullptr) == (wanted == TENRED_OK));
    tenred_primitive_desc_destroy(pd);
    tenred_engine_destroy(engine);
    start_afresh(nullptr);
}

#define INVALID(change, value, rule)                                                               \
    ((change), check_created(TENRED_INVALID, value, rule, __LINE__))
#define UNSUPPORTED(change, value, rule)                                                           \
    ((change), check_created(TENRED_UNSUPPORTED, value, rule, __LINE__))
#define VALID(change) ((change), check_created(TENRED_OK, nullptr, nullptr, __LINE__))

static void use(tenred_alg alg, tenred_type type) {
    output->alg = alg;
    output->dst.type = type;
}

static void options_are_checked(void **) {
    INVALID(desc.nan = 2, "`nan` is 2", "0 to 1");
    INVALID(desc.ties = -1, "`ties` is -1", "0 to 1");
    INVALID(desc.overflow = 7, "`overflow` is 7", "0 to 1");
    INVALID(desc.rounding = 2, "`rounding` is 2", "0 to 1");
    INVALID(desc.acc_mode = 3, "`acc_mode` is 3", "0 to 2");
    INVALID(desc.scratchpad = 2, "`scratchpad` is 2", "0 to 1");
    INVALID(desc.reserved[15] = 1, "tenred_reduction_desc", "zero");
    INVALID(output->reserved[0] = 1, "tenred_output_desc", "zero");
    INVALID(desc.reducer.reserved[1] = 1, "tenred_reducer", "zero");
}

static void algorithms_and_types_are_checked(void **) {
    INVALID(desc.src.type = 99, "the source has the type 99", "not a tenred_type");
    INVALID(output->dst.type = 0, "the destination has the type 0", "not a tenred_type");
    INVALID(output->alg = 99, "algorithm 99", "not a tenred_alg");
    INVALID(output->alg = 0, "output 0 has no algorithm", "needs one");
    INVALID(desc.outputs[2] = *output, "output 2", "output 1 before it has none");
    INVALID(output->alg = TENRED_XOR, "`xor`", "integer or bool source, not f32");
    INVALID(use(TENRED_ARGMAX, TENRED_U32), "`argmax`", "s32 or s64, not u32");
    INVALID(output->alg = TENRED_COPY, "10 elements", "`copy` reduces no axes");
}

static void f64_needs_a_device_that_has_it(void **) {
    UNSUPPORTED(desc.src.type = TENRED_F64, "f64", "a device with fp64");
    UNSUPPORTED(output->dst.type = TENRED_F64, "f64", "a device with fp64");
    UNSUPPORTED(desc.acc_mode = TENRED_ACC_F64, "acc-mode=f64", "a device with fp64");
    for (tenred_type type = TENRED_F16; tenred_type_get_info(type); type++)
        VALID(desc.src.type = output->dst.type = type);
}

static void norm(double p, double eps) {
    output->alg = TENRED_NORM_LP_SUM;
    output->p = p;
    output->eps = eps;
}

static void parameters_are_checked_where_they_count(void **) {
    INVALID(norm(0.5, 0), "p is 0.5", "at least 1");
    INVALID(norm(INFINITY, 0), "p is inf", "finite");
    INVALID(norm(NAN, 0), "p is nan", "finite");
    INVALID(norm(2, -1), "eps is -1", "not negative");
    INVALID(norm(2, INFINITY), "eps is inf", "finite");
    output->alg = TENRED_VAR;
    INVALID(output->correction = NAN, "correction is nan", "finite");
    VALID(norm(0, 0));
    VALID(output->p = output->eps = output->correction = NAN);
}

static void list_axes(int first, int second) {
    desc.axes[0] = first;
    desc.axes[1] = second;
    desc.axis_count = 2;
    output->dst = (tenred_memory_desc){.type = TENRED_F32};
}

static void set_dst(int rank, int64_t first, int64_t second) {
    output->dst = (tenred_memory_desc){.type = TENRED_F32, .rank = rank, .dims = {first, second}};
}

static void axes_and_extents_are_checked(void **) {
    INVALID(desc.axes[0] = 2, "axis 2", "rank 2");
    INVALID(desc.axes[0] = -3, "axis -3", "rank 2");
    INVALID(list_axes(1, -1), "axis -1 is repeated", "only once");
    VALID(list_axes(-1, 0));
    INVALID(desc.axis_count = 13, "axis_count is 13", "0 to 12");
    INVALID(desc.axis_count = -2, "axis_count is -2", "TENRED_ALL_AXES");
    INVALID(desc.axis_count = 0, "rank 1 and the source 2", "without `axes`");
    INVALID(output->dst.rank = 3, "the destination has rank 3", "2, or 1 without the reduced axes");
    INVALID(set_dst(1, 5, 0), "dimension 0 of the destination is 5", "must be 6");
    INVALID(set_dst(2, 6, 10), "dimension 1 of the destination is 10", "axis 1 is reduced");
    INVALID(desc.src.rank = 13, "the source: rank 13", "0 to 12");
    INVALID(desc.src.dims[1] = -4, "extent -4", "from 0");
    desc.outputs[1] = *output;
    INVALID(desc.outputs[1].dst.dims[0] = 7, "destination 1 is 7", "must be 6");
    desc.src.dims[1] = 0;
    INVALID(use(TENRED_ARGMIN, TENRED_S64), "a reduced extent is 0", "`argmin` needs an element");
}

static void set_strides(tenred_memory_desc *md, int64_t first, int64_t second) {
    md->layout = TENRED_LAYOUT_STRIDED;
    md->strides[0] = first;
    md->strides[1] = second;
}

static void layouts_are_checked(void **) {
    INVALID(desc.src.layout = TENRED_LAYOUT_ANY, "the source's layout is `any`",
            "for destinations");
    INVALID(desc.src.strides[0] = 10, "`strides` is set", "TENRED_LAYOUT_STRIDED");
    INVALID(set_strides(&output->dst, 0, 0), "stride 0", "overlap itself");
    VALID(set_strides(&output->dst, -3, 0));
    desc.axis_count = 0;
    set_dst(2, 6, 10);
    INVALID(set_strides(&output->dst, 9, 1), "stride 9", "step over the 10 elements");
}

static void broadcast(int64_t rows, int64_t columns) {
    desc = matrix_desc(rows, columns, 1);
    set_strides(&desc.src, 0, 0);
}

static void sizes_have_limits_and_never_overflow(void **) {
    VALID(broadcast(1, POWER(46)));
    UNSUPPORTED(broadcast(1, POWER(46) + 1), "70368744177665 elements", "2^46");
    INVALID(broadcast(POWER(32), POWER(32)), "4294967296", "below 2^60");
    INVALID(desc = matrix_desc(POWER(32), POWER(32), 1), "4294967296", "2^60");
    INVALID(desc = matrix_desc(INT64_MAX, 2, 1), "9223372036854775807", "2^60");
    INVALID(desc = matrix_desc(POWER(30), POWER(29), 1), "the source", "2^60 bytes");
    INVALID(set_strides(&desc.src, POWER(62), 1), "stride 4611686018427387904", "2^60 bytes");
    INVALID(set_strides(&desc.src, 10, INT64_MIN), "stride -9223372036854775808", "2^60 bytes");
    INVALID(set_strides(&output->dst, POWER(61), 0), "the destination", "2^60 bytes");
    broadcast(1, POWER(31));
    VALID(use(TENRED_ARGMAX, TENRED_S32));
    broadcast(1, POWER(31) + 1);
    INVALID(use(TENRED_ARGMAX, TENRED_S32), "2147483649 elements", "use s64");
}

static tenred_post_op *chain(int count, tenred_post_op_kind kind) {
    for (int i = 0; i < count; i++)
        post_ops[i] = (tenred_post_op){kind, .operand = output->dst, .condition = output->dst};
    output->post_ops = post_ops;
    output->post_op_count = count;
    return post_ops;
}

static void post_ops_are_checked(void **) {
    VALID(chain(32, TENRED_POST_ADD));
    INVALID(chain(33, TENRED_POST_RELU), "33 post-ops", "0 to 32");
    INVALID(output->post_op_count = -1, "-1 post-ops", "0 to 32");
    INVALID(output->post_op_count = 2, "2 post-ops", "`post_ops` is NULL");
    INVALID(chain(2, TENRED_POST_RELU)[1].kind = 99, "post-op 1 of output 0 has the kind 99",
            "not a tenred_post_op_kind");
    INVALID(chain(1, TENRED_POST_RELU)->reserved[0] = 1, "tenred_post_op", "zero");
    INVALID(chain(1, TENRED_POST_ADD)->operand.rank = 2, "operand 0 has rank 2",
            "destination's, 1");
    INVALID(chain(1, TENRED_POST_SELECT)->condition.dims[0] = 3, "operand 1 is 3",
            "1 or its destination's, 6");
    UNSUPPORTED(chain(1, TENRED_POST_MUL)->operand.type = TENRED_F64, "f64", "a device with fp64");
    UNSUPPORTED(chain(32, TENRED_POST_SELECT), "65 destinations and operands",
                "the device allows 1024");
    chain(32, TENRED_POST_SELECT);
    UNSUPPORTED(desc.outputs[1] = *output, "tensors", "more than 68");
}

static void reducer(const char *source, size_t state_size) {
    output->alg = TENRED_CUSTOM;
    desc.reducer = (tenred_reducer){.source = source, .state_size = state_size};
}

static void reducers_are_checked(void **) {
    INVALID(reducer(nullptr, 0), "`custom`", "needs a reducer's source");
    INVALID(desc.reducer.source = "", "a reducer", "no output has the algorithm `custom`");
    INVALID(reducer(" \n", 0), "source is empty", "`lift`");
    VALID(reducer(";", 128));
    UNSUPPORTED(reducer(";", 129), "state_size is 129", "128 bytes");
    constexpr int TOO_LONG = 1 << 20;
    char *source = calloc(TOO_LONG + 1, 1);
    for (int i = 0; i < TOO_LONG; i++)
        source[i] = i % 2 ? ';' : 'a';
    UNSUPPORTED(reducer(source, 0), "has 1048576 bytes", "fewer than 1048576");
    VALID(reducer(source + 1, 0));
    free(source);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(options_are_checked, start_afresh),
        cmocka_unit_test_setup(algorithms_and_types_are_checked, start_afresh),
        cmocka_unit_test_setup(f64_needs_a_device_that_has_it, start_afresh),
        cmocka_unit_test_setup(parameters_are_checked_where_they_count, start_afresh),
        cmocka_unit_test_setup(axes_and_extents_are_checked, start_afresh),
        cmocka_unit_test_setup(layouts_are_checked, start_afresh),
        cmocka_unit_test_setup(sizes_have_limits_and_never_overflow, start_afresh),
        cmocka_unit_test_setup(post_ops_are_checked, start_afresh),
        cmocka_unit_test_setup(reducers_are_checked, start_afresh),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
