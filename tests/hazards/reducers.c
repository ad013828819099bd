/* The user's own reducer: what it sees, where it runs, and what it is told when it is wrong. */
#include "hazards/hazards.h"

/* The index of the last element above a threshold, the sum of those that are, and the count. */
static const kit above = {
    {.src.type = TENRED_F32,
     .outputs =
         {{OUTPUT(CUSTOM, S64)}, {OUTPUT(MIN, F32)}, {OUTPUT(CUSTOM, F32)}, {OUTPUT(CUSTOM, S32)}},
     .nan = TENRED_NAN_SKIP,
     .reducer.state_size = 8,
     .reducer.source =
         "typedef struct { int last; float sum; } state;\n"
         "state identity(void) { return (state){-1, 0}; }\n"
         "state lift(value x, long index, scalars args) {\n"
         "    return (state){x <= args.at[0] ? -1 : index, x <= args.at[0] ? 0 : x};\n"
         "}\n"
         "state combine(state a, state b, scalars args) {\n"
         "    return (state){a.last > b.last ? a.last : b.last, a.sum + b.sum};\n"
         "}\n"
         "void finish(state s, long count, scalars args, result *out) {\n"
         "    out[0] = from_integer(s.last);\n"
         "    out[1] = from_real(s.sum * args.at[7]);\n"
         "    out[2] = from_integer(count);\n"
         "}\n"},
    .scalars = {[0] = -2.5, [7] = 0.5},
    .turn = 6};

static void one_above_and_a_nan(line *l) {
    fill(l, -3);
    l->x[l->place] = 1 + l->number % 100;
    l->x[l->other] = NAN;
    expect_custom(l, 0, l->place);
    expect(l, TENRED_MIN, -3);
    expect_custom(l, 1, l->x[l->place] / 2);
    expect_custom(l, 2, l->n - 1);
}

static void all_above(line *l) {
    fill(l, -2);
    expect_custom(l, 0, l->n - 1);
    expect_custom(l, 1, -l->n);
    expect_custom(l, 2, l->n);
}

static void only_nans(line *l) {
    fill(l, NAN);
    expect_custom(l, 0, -1);
    expect(l, TENRED_MIN, NAN);
    expect_custom(l, 1, 0);
    expect_custom(l, 2, 0);
}

void a_users_reducer_runs_everywhere(void **) {
    on_every_schedule(&above, one_above_and_a_nan);
    on_every_schedule(&above, all_above);
    on_every_schedule(&above, only_nans);
}

static kit custom_s32(const char *source, size_t state_size) {
    return (kit){.desc = {.src.type = TENRED_S32,
                          .outputs = {{OUTPUT(CUSTOM, S32)}},
                          .reducer = {.source = source, .state_size = state_size}}};
}

static void three_times_the_sum(line *l) {
    fill(l, 2);
    l->x[l->place] = 5;
    expect_custom(l, 0, 3 * (2 * l->n + 3));
}

/* The library's kernels have each of these names too, before the reducer or after it. The source
 * is also saved as some editors do: with a byte order mark, CRLF and no last newline. */
void a_users_names_are_their_own(void **) {
    const kit names =
        custom_s32("\xEF\xBB\xBF#define BATCH 3\r\n"
                   "# define COLUMNS(x) \\\r\n    ((x) * BATCH)\r\n"
                   "#define GROUP_SIZE 1\r\n"
                   "#define HAS_FOLD\r\n"
                   "#define count 1 /* don't } ( */\r\n"
                   "typedef unsigned int uint32_t, number;\r\n"
                   "typedef struct context { int tile, at; } vector; // nor { here\r\n"
                   "enum { WORDS, ONE_RUN = WORDS + 1, SLOT };\r\n"
                   "__constant int rank[2] = {0, 1}, logistic = '}' - '}';\r\n"
                   "typedef vector state;\r\n"
                   "static inline __attribute__((always_inline)) int divide(int a) { return a / "
                   "rank[count]; }\r\n"
                   "int at(vector v) { return v.tile + v.at + logistic; }\r\n"
                   "inline int reduce(int a, int b) { return max(a, b) + min(a, b); }\r\n"
                   "state identity(void) { return (struct context){WORDS, 0}; }\r\n"
                   "state lift(value x, long index, scalars args) {\r\n"
                   "    return (state){.tile = divide(x) * ONE_RUN, .at = args.at[0]};\r\n"
                   "}\r\n"
                   "state combine(state a, state b, scalars args) { return (state){reduce(at(a), "
                   "at(b)), 0}; }\r\n"
                   "void finish(state s, long n, scalars args, result *out) {\r\n"
                   "    *out = from_integer(COLUMNS((number)at(s)));\r\n"
                   "} // the end",
                   0);
    at_length(&names, 1031, three_times_the_sum);
}

#define HISTOGRAM                                                                                  \
    "typedef struct { int bins[32]; } state;\n"                                                    \
    "state lift(value x, long index, scalars args) {\n"                                            \
    "    state s;\n"                                                                               \
    "    for (int i = 0; i < 32; i++) s.bins[i] = x == i;\n"                                       \
    "    return s;\n"                                                                              \
    "}\n"                                                                                          \
    "state identity(void) { return (state){{0}}; }\n"                                              \
    "state combine(state a, state b, scalars args) {\n"                                            \
    "    for (int i = 0; i < 32; i++) a.bins[i] += b.bins[i];\n"                                   \
    "    return a;\n"                                                                              \
    "}\n"                                                                                          \
    "void finish(state s, long count, scalars args, result *out) {\n"                              \
    "    int mode = 0, most = 0;\n"                                                                \
    "    for (int i = 0; i < 32; i++) {\n"                                                         \
    "        mode = s.bins[i] > most ? i : mode;\n"                                                \
    "        most = s.bins[i] > most ? s.bins[i] : most;\n"                                        \
    "    }\n"                                                                                      \
    "    *out = from_integer(mode);\n"                                                             \
    "}\n"

/* Every bin has the same count, but one, which has one more. */
static void a_narrow_majority(line *l) {
    for (int64_t i = 0; i < l->n; i++)
        l->x[i] = (i + l->number) % 32;
    expect_custom(l, 0, l->number % 32);
}

void a_users_state_may_be_large(void **) {
    const kit histogram = custom_s32(HISTOGRAM, TENRED_MAX_STATE_SIZE);
    at_length(&histogram, 32 * 9 + 1, a_narrow_majority);
    if (runs_full_matrix())
        in_layout(&histogram, along_middle(&histogram, "abc", 1, 32 * 200 + 1, 67),
                  a_narrow_majority);
}

static void assert_refused(const rig *on, const char *source, const char *fragment) {
    const kit wrong = custom_s32(source, 0);
    const layout row = along_middle(&wrong, "abc", 1, 100, 1);
    const tenred_reduction_desc desc = describe(&wrong, &row);
    tenred_primitive_desc *pd = nullptr;
    tenred_primitive *primitive = nullptr;
    assert_ok(tenred_primitive_desc_create(&pd, on->engine, &desc));
    assert_fails(tenred_primitive_create(&primitive, pd), TENRED_BUILD_FAILED, fragment);
    assert_null(primitive);
    tenred_primitive_desc_destroy(pd);
}

void a_users_mistakes_are_named(void **) {
    target targets[MAX_TARGETS];
    targets_for_examples(targets);
    const rig *on = rig_for(targets[0], 0);
    assert_refused(on,
                   "typedef int state;\n/* two\nlines */\nstate identity(void) { return zero; }\n",
                   "reducer:4:");
    assert_contains(tenred_last_error(), "zero");
    assert_refused(on, HISTOGRAM, "state_is_larger_than_state_size");
}
