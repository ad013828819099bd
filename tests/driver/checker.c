/* The checker catches faults. The linker puts this file between the command and the library, where
 * it has real kernels run on another problem than the one that is checked, or damages a buffer. */
#include "command.h"

static enum fault {
    NO_FAULT,
    DROPS_LAST_ELEMENT,
    READS_PADDING,
    WRITES_PAST_DESTINATION,
    WRITES_BEFORE_DESTINATION,
    WRITES_SECOND_ELEMENT,
    WRITES_PAST_SCRATCHPAD,
    WRITES_SOURCE,
    VARIES,
} fault;

static size_t dst_size, scratchpad_size;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
/* NOLINTBEGIN(readability-redundant-parentheses): typeof needs them */
typeof(tenred_primitive_desc_create) __real_tenred_primitive_desc_create,
    __wrap_tenred_primitive_desc_create;
typeof(tenred_primitive_execute) __real_tenred_primitive_execute, __wrap_tenred_primitive_execute;
/* NOLINTEND(readability-redundant-parentheses) */

tenred_status __wrap_tenred_primitive_desc_create(tenred_primitive_desc **pd, tenred_engine *engine,
                                                  const tenred_reduction_desc *desc) {
    tenred_reduction_desc changed = *desc;
    if (fault == DROPS_LAST_ELEMENT)
        changed.src.padded_dims[1] = --changed.src.dims[1];
    if (fault == READS_PADDING)
        changed.src.dims[1]++;
    tenred_status status = __real_tenred_primitive_desc_create(pd, engine, &changed);
    if (status == TENRED_OK) {
        dst_size = tenred_memory_desc_size(tenred_primitive_desc_get_dst(*pd, 0));
        scratchpad_size = tenred_primitive_desc_get_scratchpad_size(*pd);
    }
    return status;
}

static tenred_status write_byte(tenred_stream *stream, tenred_arg at, size_t offset) {
    static unsigned char calls;
    unsigned char byte = fault == VARIES ? calls++ : 1;
    return tenred_memory_write(at.memory, stream, at.offset + offset, &byte, 1);
}

tenred_status __wrap_tenred_primitive_execute(const tenred_primitive *primitive,
                                              tenred_stream *stream, const tenred_args *args) {
    tenred_status status = __real_tenred_primitive_execute(primitive, stream, args);
    switch (fault) {
    case WRITES_PAST_DESTINATION: return write_byte(stream, args->dst[0], dst_size);
    case WRITES_BEFORE_DESTINATION: return write_byte(stream, args->dst[0], -1);
    case WRITES_SECOND_ELEMENT: return write_byte(stream, args->dst[0], sizeof(float));
    case WRITES_PAST_SCRATCHPAD: return write_byte(stream, args->scratchpad, scratchpad_size);
    case WRITES_SOURCE: return write_byte(stream, args->src, -1);
    case VARIES: return write_byte(stream, args->dst[0], 0);
    default: return status;
    }
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Every case passes without the fault, and fails with it. */
static void assert_caught(enum fault which, const char *words, const char *reason) {
    fault = NO_FAULT;
    assert_exit(bench("%s", words), EXIT_DONE, "mistrusted:0");
    fault = which;
    assert_exit(bench("%s", words), EXIT_FAILED, reason);

    assert_int_equal(summary_count("failed"), summary_count("tests"));
}

static void one_lost_element_in_a_million(void **) {
    assert_caught(DROPS_LAST_ELEMENT,
                  "--alg=sum,mul,min,argmax,l2,var,logsumexp,all 1x1000003:1x1 "
                  "--alg=sum --sdt=bf16 --ddt=bf16 1x1000003:1x1 --sdt=u8 --ddt=u8 1x1000003:1x1",
                  "[0,0] expected");
}

static void one_element_of_padding(void **) {
    assert_caught(READS_PADDING,
                  "--stag=aBx16b --alg=sum,max 1x17x2x2:1x1x2x2 "
                  "--sdt=s8 --ddt=s32 --alg=min,and 1x17x2x2:1x1x2x2",
                  "elements are wrong");
}

static void one_stray_byte(void **) {
    assert_caught(WRITES_PAST_DESTINATION, "3x100:3x1", "byte 12 from element zero");
    assert_caught(WRITES_BEFORE_DESTINATION, "3x100:3x1", "byte -1 from element zero");
    assert_caught(WRITES_SECOND_ELEMENT, "--strides=:2x1 3x100:3x1", "byte 4 from element zero");
    assert_caught(WRITES_SECOND_ELEMENT, "--dtag=aB8b 3x100:3x1", "must be 0x00, and is 0x01");
    assert_caught(WRITES_PAST_SCRATCHPAD, "--attr-scratchpad=user 3x100:3x1", "scratchpad");
    assert_caught(WRITES_SOURCE, "3x100:3x1", "the source");
}

static void the_other_modes_check_too(void **) {
    assert_caught(VARIES, "--mode=B 3x100:3x1", "other bits");
    assert_caught(DROPS_LAST_ELEMENT, "--mode=P --cold-cache=none --max-ms-per-prb=5 3x100:3x1",
                  "timed fill");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_lost_element_in_a_million),
        cmocka_unit_test(one_element_of_padding),
        cmocka_unit_test(one_stray_byte),
        cmocka_unit_test(the_other_modes_check_too),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
