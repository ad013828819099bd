#include "common/profile.h"

typedef struct profile {
    const char *name;
    tuning tuning;
    device_caps typical;
} profile;

constexpr int KIB = 1024;

static const profile profiles[] = {
    [TENRED_PROFILE_AUTO] = {.name = "auto"},

    /* A work-item is a thread that streams. Several for each core even out their speeds. */
    [TENRED_PROFILE_CPU] = {"cpu",
                            {.on_cpu = true,
                             .group_size = 1,
                             .groups_per_unit = 8,
                             .min_split_size = 256 * KIB,
                             .small_size = 256 * KIB},
                            {.backend = TENRED_BACKEND_LOCAL, .compute_units = 8, .has_f64 = true}},

    /* Assumes nothing beyond OpenCL 1.2. */
    [TENRED_PROFILE_GENERIC] = {"generic",
                                {.group_size = 128,
                                 .groups_per_unit = 8,
                                 .min_split_size = 32 * KIB,
                                 .small_size = 32 * KIB,
                                 .unroll = 4,
                                 .max_unroll = 4,
                                 .min_line_size = 8 * KIB,
                                 .steps_per_lane = 8,
                                 .state_words = 16,
                                 .burst_size = 256,
                                 .short_row_size = 256},
                                {.backend = TENRED_BACKEND_LOCAL, .compute_units = 16}},

    /* A compute unit is one vector engine with 7 or 8 threads, so a group of 16 sub-groups takes
     * two. A thread's 4 KiB of registers are 64 words for each of 16 lanes. */
    [TENRED_PROFILE_INTEL] = {"intel",
                              {.block_reads = true,
                               .group_size = 256,
                               .groups_per_unit = 1,
                               .min_split_size = 32 * KIB,
                               .small_size = 32 * KIB,
                               .unroll = 2,
                               .max_unroll = 2,
                               .min_line_size = 8 * KIB,
                               .steps_per_lane = 8,
                               .state_words = 16,
                               .burst_size = 256,
                               .short_row_size = 256},
                              {.backend = TENRED_BACKEND_INTEL,
                               .compute_units = 512,
                               .sub_group_size = 16,
                               .has_f16 = true}},

    /* Measured on an H100. */
    [TENRED_PROFILE_NVIDIA] = {"nvidia",
                               {.group_size = 256,
                                .groups_per_unit = 4,
                                .min_split_size = 16 * KIB,
                                .stream_ratio = 32,
                                .head_start = 3584 * KIB,
                                .small_size = 32 * KIB,
                                .unroll = 4,
                                .max_unroll = 8,
                                .min_line_size = 16 * KIB,
                                .largest_group = 512,
                                .steps_per_lane = 8,
                                .state_words = 32,
                                .burst_size = 256,
                                .short_row_size = 512},
                               {.backend = TENRED_BACKEND_NVIDIA,
                                .compute_units = 132,
                                .compute_capability = 90,
                                .has_f64 = true,
                                .has_quick_f64 = true}},

    /* A group is a wavefront for each of a compute unit's four SIMDs, and each SIMD holds four
     * wavefronts that take up to 64 registers. */
    [TENRED_PROFILE_AMD] = {"amd",
                            {.group_size = 256,
                             .groups_per_unit = 4,
                             .min_split_size = 32 * KIB,
                             .small_size = 32 * KIB,
                             .unroll = 4,
                             .max_unroll = 4,
                             .min_line_size = 8 * KIB,
                             .steps_per_lane = 8,
                             .state_words = 32,
                             .burst_size = 256,
                             .short_row_size = 256},
                            {.backend = TENRED_BACKEND_KHRONOS,
                             .compute_units = 104,
                             .has_f64 = true,
                             .has_f16 = true}},

    /* Mali halves its threads above 32 registers, its local memory is only cache, and a cache
     * line is 64 bytes: small groups, few registers, long loops and little staging. */
    [TENRED_PROFILE_MOBILE] = {"mobile",
                               {.group_size = 64,
                                .groups_per_unit = 16,
                                .min_split_size = 32 * KIB,
                                .small_size = 32 * KIB,
                                .unroll = 2,
                                .max_unroll = 2,
                                .min_line_size = 8 * KIB,
                                .steps_per_lane = 16,
                                .state_words = 8,
                                .burst_size = 64,
                                .short_row_size = 32},
                               {.backend = TENRED_BACKEND_KHRONOS,
                                .compute_units = 8,
                                .has_f16 = true}},
};

const char *tenred_profile_name(tenred_profile kind) {
    return (size_t)kind < sizeof profiles / sizeof *profiles ? profiles[kind].name : nullptr;
}

const char *tenred_backend_name(tenred_backend backend) {
    static const char *const names[] = {"auto", "local", "khronos", "intel", "nvidia"};
    return (size_t)backend < sizeof names / sizeof *names ? names[backend] : nullptr;
}

const tuning *profile_tuning(tenred_profile kind) {
    return &profiles[kind].tuning;
}

tenred_backend profile_backend(tenred_profile kind) {
    return profiles[kind].typical.backend;
}

device_caps typical_device(tenred_profile kind) {
    device_caps device = profiles[kind].typical;
    device.profile = kind;
    device.max_group_size = 256;
    device.local_memory_size = INT64_C(48) * KIB;
    device.max_argument_size = KIB;
    return device;
}
