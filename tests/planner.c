/* The planner, against made-up devices. */
#include "common/draft.h"
#include "common/problem_line.h"
#include "gpu/ocl/source.h"
#include "support/matrix.h"

#include <stdlib.h>
#include <string.h>

constexpr int RANDOM_PROBLEMS = 1500;
#define EACH_PROFILE(kind)                                                                         \
    for (tenred_profile kind = TENRED_PROFILE_CPU; tenred_profile_name(kind); (kind)++)

/* Points into itself. */
typedef struct planning {
    device_caps device;
    problem job;
    plan planned;
} planning;

static void plan_for(planning *p, const tenred_reduction_desc *desc, device_caps device,
                     bool general) {
    p->device = device;
    assert_ok(problem_init(&p->job, desc, &device));
    assert_ok(plan_init(&p->planned, &p->job, &device, general));
}

static void release(planning *p) {
    plan_release(&p->planned);
    problem_release(&p->job);
}

#define assert_plan(p, condition) check_plan(p, condition, #condition)

static void check_plan(const planning *p, bool holds, const char *condition) {
    if (holds)
        return;
    char message[8192];
    text out = {message, sizeof message, 0};
    print_problem_line(&out, &p->job, nullptr);
    text_printf(&out, "\non %d units, groups of %d, %d bytes of local memory\n",
                p->device.compute_units, p->device.max_group_size,
                (int)p->device.local_memory_size);
    plan_print(&out, &p->planned, &p->job, &p->device);
    fail_msg("not %s: %.900s", condition, message);
}

static int phases_of(int64_t n, int axis, device_caps device) {
    const tenred_reduction_desc desc = axis ? matrix_desc(3, n, 1) : matrix_desc(n, 64, 0);
    planning p;
    plan_for(&p, &desc, device, false);
    const int phases = p.planned.info.phase_count;
    release(&p);
    return phases;
}

static void a_capped_fold_takes_its_logarithm_of_phases(void **) {
    EACH_PROFILE(kind) {
        device_caps device = typical_device(kind);
        for (int fold_bits = 1; fold_bits <= 4; fold_bits++) {
            device.max_fold = 1 << fold_bits;
            for (int phases = 1; phases * fold_bits <= 40; phases++) {
                const int64_t n = INT64_C(1) << (phases * fold_bits);
                for (int axis = 0; axis < 2; axis++) {
                    assert_int_equal(phases_of(n, axis, device), phases);
                    assert_int_equal(phases_of(n + 1, axis, device), phases + 1);
                }
            }
        }
    }
}

/* Even a group of one work-item folds 32 states at a time, which is 5 bits of the extent. */
static void phases_grow_with_the_logarithm(void **) {
    EACH_PROFILE(kind) {
        device_caps device = typical_device(kind);
        for (device.max_group_size = 256; device.max_group_size > 0; device.max_group_size /= 4) {
            for (int axis = 0; axis < 2; axis++) {
                for (int bits = 0; bits <= MAX_COUNT_BITS; bits++)
                    assert_in_range(phases_of(INT64_C(1) << bits, axis, device), 1, 1 + bits / 5);
                assert_true(phases_of(INT64_C(1) << MAX_COUNT_BITS, axis, device) >= 3);
            }
        }
    }
}

static void a_large_gpu_needs_two_phases_at_most(void **) {
    for (int bits = 0; bits <= 26; bits++)
        assert_in_range(phases_of(INT64_C(1) << bits, 1, typical_device(TENRED_PROFILE_NVIDIA)), 1,
                        2);
}

static int state_words(const planning *p) {
    return choose_reducers(&p->job, &p->device, p->planned.launches[0].variant.sizes).words;
}

/* Each launch reads what the one before wrote, and writes elsewhere within the scratch. */
static void check_scratchpads(const planning *p) {
    const plan *planned = &p->planned;
    const int64_t split_words = planned->geometry.result_count * state_words(p);
    for (int i = 0; i < planned->info.launch_count; i++) {
        const phase *now = &planned->launches[i].phase;
        const variant *kind = &planned->launches[i].variant;
        const bool is_last = i == planned->info.launch_count - 1;
        assert_plan(p, kind->finishes || !is_last);
        assert_plan(p, kind->finishes == is_last || (kind->folds_whole && kind->folds_part));
        assert_plan(p, (now->splits - 1) * now->split_pitch + now->split_span >= now->steps);
        assert_plan(p, (now->splits > 1) == (!is_last || now->arrival_shift > 0));
        const int64_t output_end = now->output + now->splits * split_words;
        assert_plan(p, now->splits == 1 || 4 * output_end <= (int64_t)planned->scratch_size);
        if (i == 0)
            continue;
        const phase *before = &planned->launches[i - 1].phase;
        assert_plan(p, now->input == before->output && now->steps == before->splits);
        assert_plan(p, now->splits == 1 || output_end <= now->input ||
                           now->output >= now->input + now->steps * split_words);
        assert_plan(p, i < 2 || now->output == planned->launches[i - 2].phase.output);
    }
}

static void two_scratchpads_serve_any_number_of_phases(void **) {
    EACH_PROFILE(kind) {
        device_caps device = typical_device(kind);
        device.max_fold = 2;
        for (int phases = 3; phases <= 40; phases++) {
            const int64_t n = INT64_C(1) << phases;
            const tenred_reduction_desc desc = matrix_desc(5, n, 1);
            planning p;
            plan_for(&p, &desc, device, false);
            assert_int_equal(p.planned.info.launch_count, phases);
            check_scratchpads(&p);
            /* A half and a quarter of the source, and a few bytes to align them. */
            const size_t both = (size_t)(5 * (n / 2 + n / 4)) * sizeof(float);
            assert_in_range(p.planned.scratch_size, both, both + 64);
            release(&p);
        }
    }
}

static int64_t random_extent(uint64_t *seed, int most_bits) {
    const int64_t power = INT64_C(1) << random_below(seed, most_bits + 1);
    return random_below(seed, 3) ? power + random_below(seed, power) : power;
}

static tenred_memory_desc random_source(uint64_t *seed) {
    static const tenred_type types[] = {TENRED_F32, TENRED_F32, TENRED_F16, TENRED_S8, TENRED_S64};
    const int rank = 1 + (int)random_below(seed, 5);
    char tag[16] = "abcde";
    tag[rank] = 0;
    if (rank > 1 && random_below(seed, 4) == 0) {
        memcpy(tag + rank, "16b", 4);
        tag[1] = 'B';
    }
    int64_t dims[TENRED_MAX_DIMS];
    for (int dim = 0, bits_left = 32; dim < rank; dim++) {
        dims[dim] = random_extent(seed, bits_left > 0 ? bits_left : 0);
        bits_left -= log2_up(dims[dim]);
        const int64_t partner = random_below(seed, dim + 1);
        const char letter = tag[partner];
        tag[partner] = tag[dim];
        tag[dim] = letter;
    }
    tenred_memory_desc src;
    assert_ok(
        tenred_memory_desc_init(&src, types[random_below(seed, COUNT_OF(types))], rank, dims, tag));
    const int64_t factor = random_below(seed, 6) ? 1 : random_below(seed, 2) ? -1 : 3;
    for (int dim = 0; dim < rank; dim++)
        src.strides[dim] *= factor;
    return src;
}

static tenred_reduction_desc random_problem(uint64_t *seed) {
    static const tenred_alg algs[] = {TENRED_SUM, TENRED_MAX, TENRED_ARGMAX,
                                      TENRED_VAR, TENRED_L2,  TENRED_MUL};
    tenred_reduction_desc desc = {.src = random_source(seed),
                                  .nan = random_below(seed, 5) == 0,
                                  .batch_invariant = random_below(seed, 8) == 0};
    int64_t dims[TENRED_MAX_DIMS];
    for (int dim = 0; dim < desc.src.rank; dim++)
        dims[dim] = random_below(seed, 2) ? 1 : desc.src.dims[dim];
    const int64_t output_count =
        random_below(seed, 2) ? 1 : 1 + random_below(seed, TENRED_MAX_OUTPUTS);
    for (int k = 0; k < output_count; k++) {
        tenred_output_desc *output = &desc.outputs[k];
        output->alg = algs[random_below(seed, COUNT_OF(algs))];
        const tenred_type type = output->alg == TENRED_ARGMAX ? TENRED_S64 : TENRED_F32;
        assert_ok(tenred_memory_desc_init(&output->dst, type, desc.src.rank, dims, "any"));
    }
    return desc;
}

static device_caps random_device(uint64_t *seed, tenred_profile kind) {
    device_caps device = typical_device(kind);
    device.compute_units = (int)random_extent(seed, 8);
    device.max_group_size = (int)random_extent(seed, 10);
    device.local_memory_size = 1024 * random_extent(seed, 6);
    return device;
}

typedef enum devices {
    TYPICAL,
    RANDOM
} devices;

static void for_random_plans(devices which, bool general, void (*check)(const planning *p)) {
    uint64_t seed = 1;
    for (int i = 0; i < RANDOM_PROBLEMS; i++) {
        const tenred_reduction_desc desc = random_problem(&seed);
        EACH_PROFILE(kind) {
            planning p;
            plan_for(&p, &desc, which == RANDOM ? random_device(&seed, kind) : typical_device(kind),
                     general);
            check(&p);
            release(&p);
        }
    }
}

static void any_plan_chains_its_scratchpads(void **) {
    for_random_plans(RANDOM, false, check_scratchpads);
    for_random_plans(RANDOM, true, check_scratchpads);
}

static void check_scratch_is_small(const planning *p) {
    const int64_t source_size = p->job.src_span.end - p->job.src_span.begin;
    const int64_t needed = (int64_t)(p->planned.scratch_size + 4 * p->planned.counter_count);
    assert_plan(p, needed < 4000000 || needed < source_size / 100);
}

static void scratch_is_under_4_mb_or_1_percent(void **) {
    for_random_plans(TYPICAL, false, check_scratch_is_small);
    for_random_plans(TYPICAL, true, check_scratch_is_small);
}

static void check_bound(const planning *p) {
    const size_t bound_size = plan_scratch_bound(&p->job, &p->device, p->planned.info.general);
    device_caps smaller = p->device;
    for (; smaller.max_group_size > 0; smaller.max_group_size = smaller.max_group_size * 2 / 3) {
        plan again;
        assert_ok(plan_init(&again, &p->job, &smaller, p->planned.info.general));
        assert_plan(p, again.scratch_size <= bound_size);
        plan_release(&again);
    }
}

static void the_scratch_bound_covers_every_smaller_group(void **) {
    for_random_plans(RANDOM, false, check_bound);
    for_random_plans(RANDOM, true, check_bound);
}

/* As the kernels declare it: a board of states, skewed, and the staged schedule's vectors. */
static void check_limits(const planning *p) {
    for (int i = 0; i < p->planned.info.launch_count; i++) {
        const variant *v = &p->planned.launches[i].variant;
        const int64_t board =
            INT64_C(4) * state_words(p) * (v->board_places + v->board_places / 32);
        const int64_t stage =
            v->schedule == GPU_STAGED ? INT64_C(16) * v->group_size * v->unroll : 0;
        assert_plan(p, v->unroll <= MAX_UNROLL);
        assert_plan(p, v->group_size >= 1 && v->group_size <= p->device.max_group_size);
        assert_plan(p, round_up(board, 16) + stage + 4 <= p->device.local_memory_size);
        assert_plan(p, p->planned.launches[i].group_count >= 1);
    }
}

static void groups_and_local_memory_fit_the_device(void **) {
    for_random_plans(RANDOM, false, check_limits);
    for_random_plans(RANDOM, true, check_limits);
}

/* Every vector of a step has a lane to copy it, and a place in local memory. */
static void check_box(const planning *p) {
    const variant *v = &p->planned.launches[0].variant;
    const staging *box = &p->planned.geometry.staging;
    if (v->schedule != GPU_STAGED)
        return;
    const int64_t last = box->piece_count - 1, width = box->grid_width.value;
    const int64_t span = box->piece_size + 16 - tenred_type_get_info(p->job.desc.src.type)->size;
    const int64_t end =
        last % width * box->grid_pitches[0] + last / width * box->grid_pitches[1] + span;
    assert_plan(p, box->piece_count * box->piece_lanes.value <= v->group_size);
    assert_plan(p, span <= 16 * box->piece_lanes.value * v->unroll);
    assert_plan(p, end <= INT64_C(16) * v->group_size * v->unroll);
}

static void a_staged_box_fits_whatever_the_gaps(void **) {
    static const tenred_type types[] = {TENRED_U8, TENRED_F16, TENRED_F32, TENRED_S64};
    uint64_t seed = 1;
    for (int i = 0; i < 20 * RANDOM_PROBLEMS; i++) {
        tenred_reduction_desc desc = random_sum(&seed, 20);
        desc.src.type = types[i % COUNT_OF(types)];
        desc.src.layout = TENRED_LAYOUT_STRIDED;
        int64_t stride = 1;
        for (int dim = desc.src.rank - 1; dim >= 0; dim--) {
            desc.src.strides[dim] = stride * random_extent(&seed, 2) + random_below(&seed, 2);
            stride = desc.src.strides[dim] * desc.src.dims[dim];
        }
        EACH_PROFILE(kind) {
            planning p;
            plan_for(&p, &desc, typical_device(kind), false);
            check_box(&p);
            release(&p);
        }
    }
    for_random_plans(RANDOM, false, check_box);
    for_random_plans(RANDOM, true, check_box);
}

/* Under a cap, a comb may have one tooth and a pitch as long as the whole reduced block. */
static void idle_teeth_do_not_wrap_round(void **) {
    device_caps device = typical_device(TENRED_PROFILE_NVIDIA);
    device.max_fold = 31;
    const tenred_reduction_desc desc = {
        .src = {.type = TENRED_U8,
                .layout = TENRED_LAYOUT_STRIDED,
                .rank = 2,
                .dims = {800'000'000, 2},
                .strides = {0, 1}},
        .outputs = {{.alg = TENRED_SUM, .dst = {.type = TENRED_F32, .rank = 2, .dims = {1, 1}}}},
        .batch_invariant = true,
    };
    planning p;
    plan_for(&p, &desc, device, false);
    const variant *v = &p.planned.launches[0].variant;
    assert_plan(&p, v->sizes.wide || v->unroll * p.planned.geometry.comb.pitch.value <= INT32_MAX);
    release(&p);
}

static char *program_text(const problem *job, const device_caps *device, const variant *kind) {
    constexpr int CAPACITY = 1 << 18;
    text out = {malloc(CAPACITY), CAPACITY, 0};
    print_program(&out, job, device, kind);
    assert_true(out.length < CAPACITY);
    return out.data;
}

/* The programs are prepared from a descriptor that has no shapes. */
static void check_general(const planning *p) {
    tenred_reduction_desc desc = p->job.desc;
    desc.src = (tenred_memory_desc){.type = desc.src.type};
    desc.axis_count = 0;
    problem shapeless;
    assert_ok(problem_init_shapeless(&shapeless, &desc, &p->device));
    variant prepared[MAX_GENERAL_VARIANTS];
    const int count = general_variants(&shapeless, &p->device, prepared);
    for (int i = 0; i < p->planned.info.launch_count; i++) {
        const variant *used = &p->planned.launches[i].variant;
        char *wanted = program_text(&p->job, &p->device, used);
        bool found = false;
        for (int k = 0; k < count && !found; k++) {
            if (prepared[k].schedule != used->schedule)
                continue;
            char *offered = program_text(&shapeless, &p->device, &prepared[k]);
            found = strcmp(wanted, offered) == 0;
            free(offered);
        }
        free(wanted);
        assert_plan(p, found);
    }
    problem_release(&shapeless);
}

static void a_general_plan_uses_only_the_general_programs(void **) {
    for_random_plans(TYPICAL, true, check_general);
    for_random_plans(RANDOM, true, check_general);
}

/* A quotient can be wrong only if the highest number below a multiple is. */
static void a_divisor_is_exact_for_31_bits(void **) {
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        const int64_t power = INT64_C(1) << i % 31;
        const int64_t value =
            i < 93 ? greater(power + i / 31 - 1, 1) : power + random_below(&seed, power);
        const divisor d = make_divisor(value);
        const uint64_t multiple = (uint64_t)(INT32_MAX / value * value);
        const uint64_t numbers[] = {multiple - 1, multiple, INT32_MAX};
        for (int k = 0; k < 3; k++)
            assert_int_equal(numbers[k] * d.multiplier >> d.shift, numbers[k] / (uint64_t)value);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_capped_fold_takes_its_logarithm_of_phases),
        cmocka_unit_test(phases_grow_with_the_logarithm),
        cmocka_unit_test(a_large_gpu_needs_two_phases_at_most),
        cmocka_unit_test(two_scratchpads_serve_any_number_of_phases),
        cmocka_unit_test(any_plan_chains_its_scratchpads),
        cmocka_unit_test(scratch_is_under_4_mb_or_1_percent),
        cmocka_unit_test(the_scratch_bound_covers_every_smaller_group),
        cmocka_unit_test(groups_and_local_memory_fit_the_device),
        cmocka_unit_test(a_staged_box_fits_whatever_the_gaps),
        cmocka_unit_test(idle_teeth_do_not_wrap_round),
        cmocka_unit_test(a_general_plan_uses_only_the_general_programs),
        cmocka_unit_test(a_divisor_is_exact_for_31_bits),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
