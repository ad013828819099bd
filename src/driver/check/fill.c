/* A fill is a palette of common values and of rare ones, whose share is set so that each output
 * meets about the right number of them. */
#include "driver/check/fill.h"

#include "driver/check/parallel.h"
#include "driver/dice.h"
#include "driver/words.h"

#include <math.h>

constexpr int MAX_PLANTED = 4096; /* outputs that get a deciding value */

typedef enum family {
    TOTALS,
    PRODUCTS,
    LEAST,
    GREATEST,
    ALL_SET, /* one zero, or one clear bit, decides */
    ANY_SET,
    PARITY,
} family;

typedef struct recipe {
    const rules *rules;
    const number_format *src, *dst;
    fill_kind kind;
    long double n; /* elements in each output, at least 1 */
    dice dice;
    palette *out;
} recipe;

#define COMMON(c) (c)->out->common, COMMON_COUNT
#define RARE(c) (c)->out->rare, RARE_COUNT

static family family_of(const rules *r) {
    bool of_bools = r->src == TENRED_BOOL;
    switch (r->alg) {
    case TENRED_MUL: return of_bools ? ALL_SET : PRODUCTS;
    case TENRED_PRODNZ: return PRODUCTS;
    case TENRED_MIN:
    case TENRED_ARGMIN: return of_bools ? ALL_SET : LEAST;
    case TENRED_MAX:
    case TENRED_ARGMAX:
    case TENRED_ABSMAX:
    case TENRED_COPY: return of_bools ? ANY_SET : GREATEST;
    case TENRED_AND:
    case TENRED_ALL: return ALL_SET;
    case TENRED_OR:
    case TENRED_ANY: return ANY_SET;
    case TENRED_XOR: return PARITY;
    default: return TOTALS;
    }
}

static uint64_t bits_of(tenred_type type, long double x) {
    uint64_t bits = 0;
    store_real(type, type == TENRED_BOOL ? rintl(x) : x, &bits);
    return bits;
}

/* Values from `low` to `high`; if mirrored, each also with the other sign, so that sums cancel. */
static void spread(recipe *c, uint64_t *entries, int count, long double low, long double high,
                   bool mirrored) {
    for (int i = 0; i < count; i += 2) {
        long double x = roll_real(&c->dice, low, high);
        if (c->kind == FILL_EXACT)
            x = rintl(x);
        entries[i] = bits_of(c->rules->src, x);
        entries[i + 1] = mirrored && c->src->lowest < 0 ? bits_of(c->rules->src, -x) : entries[i];
    }
}

static void repeat(uint64_t *entries, int count, int period) {
    for (int i = period; i < count; i++)
        entries[i] = entries[i - period];
}

static void constant(recipe *c, uint64_t *entries, int count, long double x, bool mirrored) {
    spread(c, entries, 2, x, x, mirrored);
    if (isinf(x))
        entries[0] = entries[1] = bits_of(c->rules->src, x);
    repeat(entries, count, 2);
}

static void random_bits(recipe *c, uint64_t *entries, int count) {
    for (int i = 0; i < count; i++)
        entries[i] = c->rules->src == TENRED_BOOL ? one_in(&c->dice, 2) : roll_bits(&c->dice);
}

static void rare_per_output(recipe *c, long double count, long double most_share) {
    c->out->rare_share = (double)fminl(count / c->n, most_share);
}

/* A size of result that the destination holds, and that no post-op flattens. */
static long double comfortable_result(const recipe *c) {
    return c->rules->post_op_count ? 3 : fminl(c->dst->highest / 4, 0x1p62L);
}

static bool cancels(const recipe *c) {
    tenred_alg alg = c->rules->alg;
    return c->src->lowest < 0 && (alg == TENRED_SUM || alg == TENRED_MEAN) && c->dst->lowest < 0;
}

/* The size of the elements that give a comfortable result. */
static long double total_scale(const recipe *c) {
    const rules *r = c->rules;
    long double target = comfortable_result(c), scale = target;
    switch (r->alg) {
    case TENRED_SUM: scale /= cancels(c) ? sqrtl(c->n) : c->n; break;
    case TENRED_L1: scale /= c->n; break;
    case TENRED_MEAN: break;
    case TENRED_LOGSUMEXP: scale = 4; break;
    case TENRED_VAR: scale = sqrtl(target); break;
    case TENRED_STD: scale = fminl(target, 0x1p32L); break;
    case TENRED_L2:
    case TENRED_NORM_LP_MAX:
    case TENRED_NORM_LP_SUM: scale /= powl(c->n, 1 / r->p); break;
    default: scale = powl(target / c->n, 1 / r->p); break;
    }
    if (!c->src->is_float)
        return fminl(fmaxl(scale, 2), c->src->highest);
    long double least = ldexpl(8, c->src->min_exponent > -20 ? c->src->min_exponent : -20);
    return fminl(fmaxl(scale, least), c->dst->is_float ? 4 : 200);
}

/* As many small whole numbers among zeros as leave the loss of any one of them visible. */
static void exact_totals(recipe *c) {
    const rules *r = c->rules;
    tenred_result_kind result = tenred_alg_get_info(r->alg)->result;
    bool is_spread = r->alg == TENRED_VAR || r->alg == TENRED_STD;
    int visible_bits = is_spread                          ? 10
                       : r->alg == TENRED_MEAN            ? 20
                       : result == TENRED_RESULT_FRACTION ? 13
                                                          : 24;
    long double budget = ldexpl(0.5L, min_of(visible_bits, c->dst->precision)), count;
    int top = 7;
    for (;; top /= 2) {
        count = cancels(c) ? fminl(powl(budget / top, 2), 0x1p24L / top) : budget / powl(top, r->p);
        if (count >= c->n || top == 1)
            break;
    }
    constant(c, COMMON(c), 0, false);
    spread(c, RARE(c), 1, top, cancels(c) || (r->alg != TENRED_SUM && r->alg != TENRED_MEAN));
    rare_per_output(c, count, 1);
    if (r->alg == TENRED_LOGSUMEXP) {
        constant(c, RARE(c), logl(c->n) + 1, false);
        rare_per_output(c, 1, 0.5);
    }
}

static void totals(recipe *c) {
    const rules *r = c->rules;
    if (c->kind == FILL_EXACT) {
        exact_totals(c);
        return;
    }
    long double scale = total_scale(c);
    /* A mean that cancels would round to an integer 0, whatever went wrong. */
    bool one_sign = r->alg == TENRED_SUM ? !cancels(c) : r->alg == TENRED_MEAN && !c->dst->is_float;
    spread(c, COMMON(c), c->src->is_float ? scale / 8 : 0, scale, !one_sign);
    constant(c, RARE(c), 0, true);
    c->out->rare_share = r->alg == TENRED_COUNT_NONZERO ? 0.5 : 0;
}

static void products(recipe *c) {
    long double doublings = fminl(log2l(comfortable_result(c) + 1), 24);
    constant(c, COMMON(c), 1, c->dst->lowest < 0);
    for (int i = 0; c->rules->alg == TENRED_PRODNZ && i < COMMON_COUNT / 4; i++)
        c->out->common[i] = 0;
    for (int i = 0; i < RARE_COUNT; i++) {
        long double factor = c->kind == FILL_EXACT ? 2 : roll_real(&c->dice, 1.1L, 3);
        bool inverts = c->src->is_float && c->dst->is_float && c->kind != FILL_EXACT && i % 2;
        c->out->rare[i] = bits_of(c->rules->src, inverts ? 1 / factor : factor);
    }
    rare_per_output(c, doublings / 2, 1);
}

/* The winners are rare, and few enough in kind to tie. */
static void extremes(recipe *c, bool wants_least) {
    bool is_index = tenred_alg_get_info(c->rules->alg)->result == TENRED_RESULT_INDEX;
    long double top = fminl(c->src->is_float ? 200 : c->src->highest * 0.99L,
                            is_index ? INFINITY : fmaxl(3 * comfortable_result(c), 8));
    long double bottom = c->src->lowest < 0 ? -top : 1, margin = (top - bottom) / 4;
    spread(c, COMMON(c), bottom + margin, top - margin, false);
    long double winner = wants_least ? bottom : top - margin / 2;
    spread(c, RARE(c), winner, winner + margin / 2, c->rules->alg == TENRED_ABSMAX);
    repeat(RARE(c), 6);
    rare_per_output(c, c->kind == FILL_EXACT ? 0 : 3, 0.25);
}

static void deciding_bits(recipe *c, bool all_set) {
    const rules *r = c->rules;
    bool is_bitwise = r->alg == TENRED_AND || r->alg == TENRED_OR;
    int width = c->src->is_float ? 8 * c->src->size - 1 : c->src->precision + (c->src->lowest < 0);
    uint64_t ones = r->src == TENRED_BOOL ? 1 : UINT64_MAX;
    for (int i = 0; i < COMMON_COUNT; i++) {
        uint64_t bit = (uint64_t)1 << roll(&c->dice, 0, width - 1);
        c->out->common[i] = !all_set ? 0 : is_bitwise ? ones : bit;
        c->out->rare[i % RARE_COUNT] = !all_set ? bit : is_bitwise ? ones ^ bit : 0;
    }
    rare_per_output(c, c->kind == FILL_EXACT ? 0 : is_bitwise ? 0.7L * width : 0.7L, 0.5);
}

/* In place of the dense values, perhaps a background that is hard in itself. */
static void special_background(recipe *c, long double subnormal) {
    long double highest = c->src->highest, lowest = c->src->lowest;
    long double offset = fminl(ldexpl(1, c->src->precision - 3), 4000);
    switch (roll(&c->dice, 0, 11)) {
    case 0: constant(c, COMMON(c), c->src->is_float ? -INFINITY : lowest, false); break;
    case 1: constant(c, COMMON(c), c->src->is_float ? INFINITY : highest, false); break;
    case 2: constant(c, COMMON(c), c->src->is_float ? NAN : highest, false); break;
    case 3: constant(c, COMMON(c), 0, true); break;
    case 4: spread(c, COMMON(c), 0, 100 * subnormal, true); break;
    case 5: spread(c, COMMON(c), offset, offset + 2, false); break;
    case 6: spread(c, COMMON(c), -3, -1, false); break;
    case 7: spread(c, COMMON(c), 0, c->src->is_float ? powl(highest, 0.6L) : highest, true); break;
    default: break;
    }
}

static void add_specials(recipe *c) {
    long double tiny = c->src->is_float ? ldexpl(1, c->src->min_exponent) : 1;
    long double subnormal = c->src->is_float ? ldexpl(tiny, 1 - c->src->precision) : 1;
    long double tie = ldexpl(1, c->dst->precision) + 1;
    const long double specials[] = {
        NAN,  INFINITY, 0,   subnormal, tiny, c->src->highest, c->dst->highest, c->dst->highest + 1,
        0.5L, 2.5L,     tie, tie + 2,
    };
    special_background(c, subnormal);
    for (int i = 0; i < RARE_COUNT; i++)
        c->out->rare[i] = bits_of(c->rules->src, PICK(&c->dice, specials) * (i % 2 ? -1 : 1));
    rare_per_output(c, roll_real(&c->dice, 0, 2.5L), 0.5);
    for (int i = 0; c->rules->src == TENRED_BOOL && i < COMMON_COUNT; i++) {
        c->out->common[i] *= roll(&c->dice, 1, 255);
        c->out->rare[i % RARE_COUNT] = roll(&c->dice, 0, 1) << roll(&c->dice, 0, 7);
    }
}

/* A value that changes the result if it is read. */
static long double poison_for(const recipe *c, family kind) {
    if (kind == ALL_SET)
        return 0;
    if (c->src->is_float && !c->rules->skips_nan && c->kind != FILL_EXACT)
        return NAN;
    return kind == LEAST ? c->src->lowest : c->src->highest;
}

void source_palette(palette *out, const rules *r, fill_kind kind, uint64_t seed) {
    recipe c = {
        r, format_of(r->src), format_of(r->dst), kind, fmaxl(r->reduced.count, 1), {seed, 0}, out};
    *out = (palette){.seed = roll_bits(&c.dice)};
    family f = family_of(r);
    if (f == TOTALS)
        totals(&c);
    else if (f == PRODUCTS)
        products(&c);
    else if (f == LEAST || f == GREATEST)
        extremes(&c, f == LEAST);
    else if (f != PARITY && kind != FILL_TIMING)
        deciding_bits(&c, f == ALL_SET);
    else if (c.src->is_float)
        spread(&c, COMMON(&c), 0.5, 4, true);
    else
        random_bits(&c, COMMON(&c));
    if (kind == FILL_SPECIAL)
        add_specials(&c);
    out->poison = bits_of(r->src, poison_for(&c, f));
}

/* Elements get lost at the ends of rows. The last output's rare value is its last element, the one
 * before has it first, and the others have it ever farther in. */
static void plant(const tensor *src, const rules *r, const palette *colours) {
    int64_t n = r->reduced.count;
    for (int64_t i = 0; n > 0 && i < min_of(r->kept.count, MAX_PLANTED); i++) {
        int64_t start, offset, depth = i / 2 % n;
        walk_offsets(&r->kept, &src->md, r->kept.count - 1 - i, 1, &start);
        walk_offsets(&r->reduced, &src->md, i % 2 ? depth : n - 1 - depth, 1, &offset);
        store_bits(r->src, colours->rare[i % RARE_COUNT], tensor_element(src, start + offset));
    }
}

bool fill_source(const tensor *src, const rules *r, fill_kind kind, uint64_t seed) {
    palette colours;
    source_palette(&colours, r, kind, seed);
    tensor_paint(src, &colours);
    if (kind == FILL_EXACT)
        plant(src, r, &colours);
    return kind == FILL_EXACT && family_of(r) == TOTALS;
}

void fill_operand(const tensor *t, bool is_condition, uint64_t seed) {
    const number_format *format = format_of(t->md.type);
    dice d = {seed, 0};
    palette colours = {.seed = roll_bits(&d), .rare_share = 1};
    colours.poison = bits_of(t->md.type, format->is_float ? NAN : format->highest);
    for (int i = 0; i < RARE_COUNT; i++) {
        long double x = i % 2 ? roll(&d, 1, 4) : roll_real(&d, 0.6L, 4);
        x *= format->lowest < 0 && one_in(&d, 2) ? -1 : 1;
        colours.rare[i] = bits_of(t->md.type, is_condition && i < RARE_COUNT / 2 ? 0 : x);
    }
    tensor_paint(t, &colours);
}

void fill_noise(const tensor *t, uint64_t seed) {
    dice d = {seed, 0};
    palette colours = {.seed = roll_bits(&d), .rare_share = 1};
    /* No byte is 0 or 1, the likeliest to be written by mistake. */
    for (int i = 0; i < RARE_COUNT; i++)
        colours.rare[i] = roll_bits(&d) | 0x0202020202020202U;
    tensor all = tensor_of_bytes(t->md.type, t->bytes, t->size);
    tensor_paint(&all, &colours);
}

bool fills_alike(const rules *a, const rules *b) {
    return family_of(a) == family_of(b);
}

const char *fill_name(fill_kind kind) {
    static const char *const names[] = {"dense", "exact", "special", "timed"};
    return names[kind];
}
