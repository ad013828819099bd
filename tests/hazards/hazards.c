/* Runs the hazards in one process. An argument is a pattern that picks some by name. */
#include "hazards/hazards.h"

const kit f32_order = {{.src.type = TENRED_F32,
                        .outputs = {{OUTPUT(MAX, F32)},
                                    {OUTPUT(ARGMAX, S64)},
                                    {OUTPUT(MIN, F32)},
                                    {OUTPUT(MUL, F32)}}},
                       .turn = 0};

const kit f32_norms = {{.src.type = TENRED_F32,
                        .outputs = {{OUTPUT(LOGSUMEXP, F32)},
                                    {OUTPUT(L2, F32)},
                                    {OUTPUT(NORM_LP_SUM, F32), .p = 1.5},
                                    {OUTPUT(ARGMAX, S32)}},
                        .ties = TENRED_TIES_LAST},
                       .turn = 8};

const kit f32_sums = {{.src.type = TENRED_F32,
                       .outputs = {{OUTPUT(SUM, F32)},
                                   {OUTPUT(MEAN, F32)},
                                   {OUTPUT(VAR, F32)},
                                   {OUTPUT(SUMSQUARE, F32)}}},
                      .turn = 1};

const kit f16_kit = {
    {.src.type = TENRED_F16,
     .outputs = {{OUTPUT(MEAN, F16)}, {OUTPUT(SUM, F32)}, {OUTPUT(MAX, F16)}, {OUTPUT(MIN, F16)}}},
    .turn = 7};

const kit e4m3_kit = {{.src.type = TENRED_F8_E4M3,
                       .outputs = {{OUTPUT(MIN, F8_E4M3)},
                                   {OUTPUT(MAX, F8_E4M3)},
                                   {OUTPUT(ABSMAX, F32)},
                                   {OUTPUT(ARGMIN, S32)}}},
                      .turn = 5};

static const tenred_post_op twice_plus_one_squared[] = {
    {.kind = TENRED_POST_LINEAR, .alpha = 2, .beta = 1}, {.kind = TENRED_POST_SQUARE}};

const kit s8_kit = {
    {.src.type = TENRED_S8,
     .outputs = {{OUTPUT(SUM, S32)},
                 {OUTPUT(XOR, S8)},
                 {OUTPUT(ARGMAX, S32)},
                 {OUTPUT(MEAN, F32), .post_ops = twice_plus_one_squared, .post_op_count = 2}}},
    .turn = 2};

const kit s32_kit = {{.src.type = TENRED_S32,
                      .outputs = {{OUTPUT(MEAN, S32)},
                                  {OUTPUT(SUM, S32)},
                                  {OUTPUT(ARGMAX, S32)},
                                  {OUTPUT(MUL, S32)}}},
                     .turn = 4};

const kit s64_kit = {{.src.type = TENRED_S64,
                      .outputs = {{OUTPUT(MAX, S64)},
                                  {OUTPUT(SUM, S64)},
                                  {OUTPUT(ARGMIN, S64)},
                                  {OUTPUT(VAR, F32)}}},
                     .turn = 3};

int main(int argc, char **argv) {
#define LIST_HAZARD(name) cmocka_unit_test(name),
    const struct CMUnitTest tests[] = {HAZARDS(LIST_HAZARD)};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, nullptr, close_rigs);
}
