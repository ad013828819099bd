/* The reference against answers that were worked out without it: it must take each right answer,
 * and refuse the wrong one that a known kind of fault gives. */
#include "command.h"

#include "driver/check/judge.h"
#include "driver/problem.h"

#include <math.h>

typedef struct example {
    const char *flags;
    int count; /* the last of the values repeats up to this many */
    long double values[3];
    long double right, wrong;
} example;

static const example examples[] = {
    {"--alg=sum", 3, {1, 2, 4}, 7.00006L, 7.00008L},
    {"--alg=sum", 0, {0}, 0, 1e-40L},
    {"--alg=sum", 3, {1, INFINITY, 1}, INFINITY, NAN},
    {"--alg=sum", 2, {-INFINITY, INFINITY}, NAN, 0},
    {"--alg=sum --nan=skip", 3, {1, NAN, 2}, 3, NAN},
    {"--alg=sum --sdt=f64 --ddt=f64", 2, {1, 1}, 2 + 1e-13L, 2 + 3e-13L},
    {"--alg=sum --sdt=f16 --ddt=f16", 2, {6e4, 6e4}, INFINITY, 65504},
    {"--alg=sum --ddt=f8_e5m2", 1, {INFINITY}, 57344, 49152},
    {"--alg=sum --sdt=s32 --ddt=s32", 2, {0x1p24L, 1}, 0x1p24L + 1, 0x1p24L},
    {"--alg=sum --sdt=u64 --ddt=s8", 2, {UINT64_MAX, UINT64_MAX}, 127, -2},
    {"--alg=sum --sdt=u64 --ddt=s8 --overflow=wrap", 2, {UINT64_MAX, UINT64_MAX}, -2, 127},
    {"--alg=sum --ddt=s8", 1, {NAN}, 0, 127},
    {"--alg=sum --ddt=bool", 1, {NAN}, 1, 0},
    {"--alg=mean --sdt=s32 --ddt=s32", 2, {INT32_MAX, INT32_MAX}, INT32_MAX, -1},
    {"--alg=mean --sdt=s8 --ddt=s8", 2, {-2, -3}, -2, -3},
    {"--alg=mean --sdt=s8 --ddt=s8", 2, {3, 4}, 4, 3},
    {"--alg=mean --sdt=s8 --ddt=s8 --rounding=truncate", 3, {-4, -4, -3}, -3, -4},
    {"--alg=mean --nan=skip", 3, {1, NAN, 2}, 1.5, 1},
    {"--alg=mean", 0, {0}, NAN, 0},
    {"--alg=mul", 70000, {3, -0.5, -1}, -1.5, 1.5},
    {"--alg=mul", 2, {0, INFINITY}, NAN, 0},
    {"--alg=mul --sdt=s8 --ddt=s64", 101, {-2, -2, -2}, INT64_MIN, 0},
    {"--alg=mul --sdt=u8 --ddt=u8 --overflow=wrap", 600, {3, 3, 3}, 225, 255},
    {"--alg=prodnz", 3, {2, 0, 3}, 6, 0},
    {"--alg=max", 5, {-INFINITY, -INFINITY, -INFINITY}, -INFINITY, -0x1.fffffep127L},
    {"--alg=max", 3, {1, NAN, 2}, NAN, 2},
    {"--alg=max", 2, {-0.0, 0}, 0, -0.0},
    {"--alg=min", 70000, {0, -0.0, 0}, -0.0, 0},
    {"--alg=min --nan=skip", 1, {NAN}, NAN, INFINITY},
    {"--alg=min --sdt=s16 --ddt=s32", 0, {0}, INT16_MAX, INT32_MAX},
    {"--alg=max --sdt=s64 --ddt=s64", 2, {0x1p53L, 0x1p53L + 1}, 0x1p53L + 1, 0x1p53L},
    {"--alg=absmax --sdt=s8 --ddt=s32", 2, {-128, 127}, 128, 127},
    {"--alg=argmax", 70000, {0, 1, 1}, 1, 2},
    {"--alg=argmax --ties=last", 70000, {0, 1, 1}, 69999, 1},
    {"--alg=argmax", 2, {0, 0x1p-149L}, 1, 0},
    {"--alg=argmin", 2, {0, -0.0}, 0, 1},
    {"--alg=argmin", 70000, {-1, NAN, NAN}, 1, 0},
    {"--alg=argmin --nan=skip --ties=last", 2, {NAN, NAN}, 0, 1},
    {"--alg=and --sdt=s8 --ddt=s32", 2, {-2, -5}, -6, 250},
    {"--alg=or --sdt=u16 --ddt=u8", 2, {0x101, 2}, 3, 255},
    {"--alg=xor --sdt=u8 --ddt=u8", 70001, {1, 2, 4}, 7, 3},
    {"--alg=all --ddt=bool", 2, {NAN, 1}, 1, 0},
    {"--alg=any --ddt=bool --nan=skip", 2, {NAN, -0.0}, 0, 1},
    {"--alg=count_nonzero --ddt=s32", 70000, {NAN, -0.0, INFINITY}, 69999, 70000},
    {"--alg=l1", 2, {-3, 2}, 5, 1},
    {"--alg=l2", 2, {3e20L, 4e20L}, 5e20L, INFINITY},
    {"--alg=l2", 2, {3e-30L, 4e-30L}, 5e-30L, 0},
    {"--alg=sumsquare --sdt=s8 --ddt=s32", 771, {-3, -3, -3}, 6939, 6938},
    {"--alg=norm_lp_sum --p=1.5 --eps=1", 2, {4, -9}, 10.902723556992836L, 14},
    {"--alg=norm_lp_max --p=1000", 2, {1e30L, 1e30L}, 1.0006933874625807e30L, 1e30L},
    {"--alg=norm_lp_power_p_max --p=3 --eps=10", 2, {1, 2}, 10, 9},
    {"--alg=norm_lp_power_p_sum --p=3 --eps=10", 70000, {4, 2, 1}, 70080, 70082},
    {"--alg=logsumexp", 2, {100, 100}, 100.693147L, INFINITY},
    {"--alg=logsumexp", 70000, {-INFINITY, 2, -INFINITY}, 2, NAN},
    {"--alg=var", 2, {4000, 4001}, 0.25, 0.2501L},
    {"--alg=var", 1 << 20, {1e4, 1, 1}, 95.348L, 95.36L},
    {"--alg=var", 3, {1, INFINITY, 1}, NAN, INFINITY},
    {"--alg=std --correction=1", 3, {1, 2, 3}, 1, 0.8165L},
    {"--alg=std --correction=1", 1, {1}, NAN, 0},
    {"--alg=copy --ddt=s8", 1, {2.5}, 2, 3},
    {"--alg=copy --sdt=f64 --ddt=f16", 1, {2049.0000001L}, 2050, 2048},
    {"--alg=max --attr-post-ops=linear:2:1+sqrt", 1, {4}, 3, 3.0001L},
    {"--alg=max --attr-post-ops=gelu_erf", 1, {1}, 0.8413447L, 0.8411920L},
    {"--alg=max --attr-post-ops=gelu_tanh", 1, {1}, 0.8411920L, 0.8413447L},
    {"--alg=max --attr-post-ops=mish", 1, {-1}, -0.3034015L, -0.3035L},
    {"--alg=max --attr-post-ops=soft_relu:2", 1, {100}, 100, INFINITY},
    {"--alg=max --attr-post-ops=log", 1, {-1}, NAN, 0},
    /* The sum's bound reaches both sides of the step, and no farther. */
    {"--alg=sum --attr-post-ops=round", 2, {1, 1.5}, 3, 4},
    {"--alg=sum --attr-post-ops=round", 2, {1, 1.5}, 2, 1},
};

static bool accepts(const example *e, long double answer) {
    static request wanted;
    static problem p;
    request_reset(&wanted);
    for (span rest = span_of(e->flags), each, value; span_next(&rest, ' ', &each);) {
        char text[64];
        assert_true(span_copy(each, text, sizeof text));
        const flag *found = flag_find(reduction_flags, text, &value);
        assert_true(
            flag_set(found ? found : flag_find(layout_flags, text, &value), &wanted, value));
    }
    assert_true(
        problem_from_shapes(&p, &wanted, &(shapes){.rank = 1, .src = {e->count}, .dst = {1}}));
    rules r = rules_for(&p.desc, 0, wanted.algs.at[0]);

    size_t size = format_of(r.src)->size;
    unsigned char result[8];
    tensor src = {p.desc.src, test_malloc(e->count * size + 1), e->count * size, 0};
    tensor dst = tensor_of_bytes(r.dst, result, format_of(r.dst)->size);
    for (int i = 0; i < e->count; i++)
        store_real(r.src, e->values[i < 2 ? i : 2], tensor_element(&src, i));
    store_real(r.dst, answer, result);
    verdict v;
    assert_true(judge(&r, &(evidence){&src, &dst, &dst, nullptr}, &v));
    test_free(src.bytes);
    return v.wrong == 0;
}

static void right_answers_pass_and_wrong_ones_fail(void **) {
    for (const example *e = examples; e < examples + COUNT_OF(examples); e++) {
        if (!accepts(e, e->right))
            fail_msg("%s refused %Lg", e->flags, e->right);
        if (accepts(e, e->wrong))
            fail_msg("%s accepted %Lg", e->flags, e->wrong);
    }
}

static void narrow_floats_round_to_even(void **) {
    static const struct {
        tenred_type type;
        unsigned one, highest; /* their bits */
    } kinds[] = {
        {TENRED_F16, 0x3c00, 0x7bff},
        {TENRED_BF16, 0x3f80, 0x7f7f},
        {TENRED_F8_E4M3, 0x38, 0x7e},
        {TENRED_F8_E5M2, 0x3c, 0x7b},
    };
    for (int k = 0; k < COUNT_OF(kinds); k++) {
        tenred_type type = kinds[k].type;
        assert_true(load_real(type, &kinds[k].one) == 1);
        assert_true(load_real(type, &kinds[k].highest) == format_of(type)->highest);
        for (unsigned bits = 0, next = 1; bits < kinds[k].highest; bits++, next++) {
            long double low = load_real(type, &bits), high = load_real(type, &next);
            long double middle = (low + high) / 2;
            unsigned stored = 0;
            store_real(type, low, &stored);
            assert_true(stored == bits && low < high);
            assert_true(round_to(type, -middle) == -(bits % 2 ? high : low));
            assert_true(round_to(type, nextafterl(middle, 0)) == low);
            assert_true(round_to(type, nextafterl(middle, high)) == high);
        }
    }
}

static void walks_follow_the_blocks(void **) {
    tenred_memory_desc md;
    assert_ok(tenred_memory_desc_init(&md, TENRED_U8, 3, (int64_t[]){5, 19, 3}, "ABc2b4a3b"));
    walk w = walk_over(&md, UINT32_MAX, false);
    assert_int_equal(w.count, 5 * 19 * 3);
    int64_t offsets[5 * 19 * 3], at[3];
    for (int first = 0; first < w.count; first++) {
        walk_offsets(&w, &md, first, (int)w.count - first, offsets);
        for (int i = first; i < w.count; i++) {
            walk_coordinates(&w, i, at);
            int64_t a = at[0], b = at[1], c = at[2];
            assert_int_equal(offsets[i - first], ((a / 4 * 4 + b / 6) * 3 + c) * 24 +
                                                     b / 3 % 2 * 12 + a % 4 * 3 + b % 3);
        }
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_answers_pass_and_wrong_ones_fail),
        cmocka_unit_test(narrow_floats_round_to_even),
        cmocka_unit_test(walks_follow_the_blocks),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
