/* How many programs 10,000 shapes of one algorithm and type need, on each kind of device. */
#include "common/defines.h"
#include "common/digest.h"
#include "support/matrix.h"

#include <string.h>

constexpr int SHAPES = 10000;
constexpr int MAX_PROGRAMS = 200;

typedef struct programs {
    digest keys[MAX_PROGRAMS];
    int count;
} programs;

static void add_program(programs *known, const problem *job, const device_caps *device,
                        const variant *kind) {
    char defines[4096];
    text out = {defines, sizeof defines, 0};
    text_append(&out, schedule_name(kind->schedule));
    print_defines(&out, job, device, kind);
    digest key = {};
    digest_add_string(&key, defines);
    for (int i = 0; i < known->count; i++) {
        if (memcmp(&known->keys[i], &key, sizeof key) == 0)
            return;
    }
    assert_true(known->count < MAX_PROGRAMS);
    known->keys[known->count++] = key;
}

/* Makes the source a slice of a larger tensor, perhaps with steps. */
static void slice(tenred_memory_desc *src, uint64_t *seed) {
    src->layout = TENRED_LAYOUT_STRIDED;
    int64_t stride = 1;
    for (int dim = src->rank - 1; dim >= 0; dim--) {
        src->strides[dim] = stride * (random_below(seed, 8) ? 1 : 2);
        stride = src->strides[dim] * (src->dims[dim] + (random_below(seed, 4) ? 0 : 5));
    }
}

static void count_programs(tenred_profile kind, tenred_type type, int size_bits, bool sliced) {
    device_caps device = typical_device(kind);
    device.max_group_size = 1024;
    programs known = {};
    uint64_t seed = 1;
    for (int i = 0; i < SHAPES; i++) {
        tenred_reduction_desc desc = random_sum(&seed, size_bits);
        desc.src.type = type;
        if (sliced)
            slice(&desc.src, &seed);
        problem job;
        plan planned;
        assert_ok(problem_init(&job, &desc, &device));
        assert_ok(plan_init(&planned, &job, &device, false));
        for (int k = 0; k < planned.info.launch_count; k++)
            add_program(&known, &job, &device, &planned.launches[k].variant);
        plan_release(&planned);
        problem_release(&job);
    }
    print_message("%s, %s, up to 2^%d elements%s: %d programs\n", tenred_profile_name(kind),
                  tenred_type_get_info(type)->name, size_bits, sliced ? ", sliced" : "",
                  known.count);
}

static void many_shapes_need_few_programs(void **) {
    for (tenred_profile kind = TENRED_PROFILE_CPU; tenred_profile_name(kind); kind++) {
        for (int sliced = 0; sliced < 2; sliced++) {
            count_programs(kind, TENRED_F32, 18, sliced);
            count_programs(kind, TENRED_F16, 24, sliced);
        }
        count_programs(kind, TENRED_F32, 30, false);
        count_programs(kind, TENRED_U8, 32, false);
    }
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(many_shapes_need_few_programs)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
