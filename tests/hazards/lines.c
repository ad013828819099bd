#include "hazards/lines.h"

#include "driver/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Rounds go on until there were this many lines, unless those are long. */
constexpr int WANTED_LINES = 210;
constexpr int ENOUGH_ELEMENTS = 1 << 19;
constexpr int MIN_ROUNDS = 3;

void fill(line *l, long double value) {
    for (int64_t i = 0; i < l->n; i++)
        l->x[i] = value;
}

static void make_claim(line *l, tenred_alg alg, int skipped, claim made) {
    for (int k = 0; k < TENRED_MAX_OUTPUTS; k++) {
        if (l->uses->desc.outputs[k].alg == alg && skipped-- == 0) {
            l->claims[k] = made;
            return;
        }
    }
    assert_true(l->uses->is_part);
}

void expect_near(line *l, tenred_alg alg, long double value, long double relative_error) {
    make_claim(l, alg, 0,
               (claim){true, value, isfinite(value) ? fabsl(value) * relative_error : 0});
}

void expect(line *l, tenred_alg alg, long double value) {
    expect_near(l, alg, value, 0);
}

void expect_custom(line *l, int result, long double value) {
    make_claim(l, TENRED_CUSTOM, result, (claim){true, value, 0});
}

bool makes_claims(const kit *uses, hazard *write) {
    long double x[5];
    line l = {COUNT_OF(x), x, .other = 1, .uses = uses};
    write(&l);
    bool any = false;
    for (int k = 0; k < TENRED_MAX_OUTPUTS; k++)
        any |= l.claims[k].made;
    return any;
}

static bool is_reduced(const layout *in, int dim) {
    for (int i = 0; i < in->axis_count; i++) {
        if (in->axes[i] == dim)
            return true;
    }
    return false;
}

tenred_reduction_desc describe(const kit *uses, const layout *in) {
    tenred_reduction_desc desc = uses->desc;
    desc.src = in->src;
    desc.axis_count = in->axis_count;
    memcpy(desc.axes, in->axes, sizeof desc.axes);
    for (int k = 0; k < TENRED_MAX_OUTPUTS && desc.outputs[k].alg; k++) {
        tenred_memory_desc *dst = &desc.outputs[k].dst;
        for (int dim = 0; dim < in->src.rank; dim++) {
            if (!is_reduced(in, dim))
                dst->dims[dst->rank++] = in->src.dims[dim];
        }
    }
    return desc;
}

layout along_middle(const kit *uses, const char *tag, int64_t outer, int64_t n, int64_t inner) {
    layout made = {.axes = {1}, .axis_count = 1};
    const int64_t dims[] = {outer, n, inner};
    assert_ok(tenred_memory_desc_init(&made.src, uses->desc.src.type, 3, dims, tag));
    return made;
}

static int64_t offset_along(const tenred_memory_desc *md, int dim, int64_t coordinate) {
    int64_t offset = 0, stride = 1;
    for (int i = md->block_count - 1; i >= 0; stride *= md->blocks[i--].size) {
        if (md->blocks[i].dim == dim) {
            offset += coordinate % md->blocks[i].size * stride;
            coordinate /= md->blocks[i].size;
        }
    }
    return offset + coordinate * md->strides[dim];
}

typedef struct offsets {
    int64_t count;
    int64_t *at;
} offsets;

/* Of every element along some dimensions, row-major in their order. */
static offsets list_offsets(const tenred_memory_desc *md, const int *dims, int dim_count) {
    offsets all = {.count = 1};
    for (int i = 0; i < dim_count; i++)
        all.count *= md->dims[dims[i]];
    all.at = calloc((size_t)all.count + 1, sizeof *all.at);
    for (int64_t n = 0; n < all.count; n++) {
        int64_t rest = n;
        for (int i = dim_count - 1; i >= 0; rest /= md->dims[dims[i--]])
            all.at[n] += offset_along(md, dims[i], rest % md->dims[dims[i]]);
    }
    return all;
}

/* One execution: a line for each result. */
typedef struct sheet {
    const rig *on;
    tenred_reduction_desc desc;
    offsets results, elements;
    claim (*claims)[TENRED_MAX_OUTPUTS];
    int round;
    tenred_args args;
} sheet;

static void choose_places(line *l) {
    if (l->n == 0)
        return;
    uint64_t seed = (uint64_t)l->number;
    int64_t from_end = l->number / 3 % l->n;
    const int64_t places[] = {l->n - 1 - from_end, from_end, random_below(&seed, l->n)};
    l->place = places[l->number % 3];
    l->other = l->n == 1 ? 0 : (l->place + 1 + random_below(&seed, l->n - 1)) % l->n;
}

static void store_line(const sheet *s, const line *l, char *first) {
    const tenred_type type = s->desc.src.type;
    const int size = format_of(type)->size;
    char element[8];
    for (int64_t i = 0; i < l->n; i++) {
        if (i == 0 || l->x[i] != l->x[i - 1] || signbit(l->x[i]) != signbit(l->x[i - 1]))
            store_real(type, l->x[i], element);
        memcpy(first + s->elements.at[i] * size, element, (size_t)size);
    }
}

static void write_source(sheet *s, const kit *uses, hazard *write) {
    static const int skews[] = {0, 1, 3, 4};
    static const int fillers[] = {0xFF, 0, 0x7E}; /* NaN or -1; zero; something huge */
    const size_t element_size = (size_t)format_of(s->desc.src.type)->size;
    const size_t skew = (size_t)skews[s->round % COUNT_OF(skews)] * element_size;
    const size_t size = skew + tenred_memory_desc_size(&s->desc.src);
    const size_t origin = skew + tenred_memory_desc_origin(&s->desc.src);
    char *bytes = memset(malloc(size + 1), fillers[s->round % COUNT_OF(fillers)], size);
    long double *x = calloc((size_t)s->elements.count + 1, sizeof *x);
    for (int64_t r = 0; r < s->results.count; r++) {
        line l = {s->elements.count, x, s->round * s->results.count + r, .uses = uses};
        choose_places(&l);
        write(&l);
        store_line(s, &l, bytes + origin + s->results.at[r] * (int64_t)element_size);
        memcpy(s->claims[r], l.claims, sizeof l.claims);
    }
    s->args.src = (tenred_arg){upload(s->on, bytes, size), origin};
    free(x);
    free(bytes);
}

static bool holds(claim c, long double got) {
    if (isnan(c.value))
        return isnan(got);
    if (c.tolerance > 0)
        return fabsl(got - c.value) <= c.tolerance;
    return got == c.value && signbit(got) == signbit(c.value);
}

/* Returns the number of claims, and fails the test at the first that does not hold. */
static int64_t check_output(const sheet *s, int k, char *bytes) {
    const tenred_output_desc *output = &s->desc.outputs[k];
    const int64_t size = format_of(output->dst.type)->size;
    assert_ok(tenred_memory_read(s->args.dst[k].memory, s->on->stream, 0, bytes,
                                 (size_t)(s->results.count * size)));
    int64_t claims = 0;
    for (int64_t r = 0; r < s->results.count; r++) {
        const claim c = s->claims[r][k];
        const long double got = load_real(output->dst.type, bytes + r * size);
        claims += c.made;
        if (c.made && !holds(c, got))
            fail_msg("%s of line %" PRId64 " (result %" PRId64 ", round %d) is %.20Lg, not %.20Lg\n"
                     "tenred plan %s",
                     tenred_alg_get_info(output->alg)->name, s->round * s->results.count + r, r,
                     s->round, got, c.value, text_of(s->on, &s->desc, TENRED_TEXT_PROBLEM));
    }
    return claims;
}

static void execute_and_check(sheet *s) {
    const size_t size = (size_t)s->results.count * sizeof(int64_t);
    char *bytes = memset(malloc(size), 0xA5, size);
    int output_count = 0;
    for (; output_count < TENRED_MAX_OUTPUTS && s->desc.outputs[output_count].alg; output_count++)
        s->args.dst[output_count].memory = upload(s->on, bytes, size);
    assert_ok(tenred_reduce(s->on->stream, &s->desc, &s->args));
    int64_t claims = 0;
    for (int k = 0; k < output_count; k++) {
        claims += check_output(s, k, bytes);
        tenred_memory_destroy(s->args.dst[k].memory);
    }
    assert_true(claims >= s->results.count);
    free(bytes);
}

/* Returns the number of lines. */
static int64_t run_round(const rig *on, const kit *uses, layout in, hazard *write, int round,
                         int64_t *elements) {
    for (int i = 0; i < in.axis_count && round % 5 == 2; i++)
        in.src.strides[in.axes[i]] *= -1;
    int kept[TENRED_MAX_DIMS], kept_count = 0;
    for (int dim = 0; dim < in.src.rank; dim++) {
        if (!is_reduced(&in, dim))
            kept[kept_count++] = dim;
    }
    sheet s = {.on = on,
               .desc = describe(uses, &in),
               .results = list_offsets(&in.src, kept, kept_count),
               .elements = list_offsets(&in.src, in.axes, in.axis_count),
               .round = round};
    s.claims = calloc((size_t)s.results.count + 1, sizeof *s.claims);
    memcpy(s.args.scalars, uses->scalars, sizeof s.args.scalars);
    write_source(&s, uses, write);
    execute_and_check(&s);
    tenred_memory_destroy(s.args.src.memory);
    free(s.claims);
    free(s.results.at);
    free(s.elements.at);
    *elements += s.results.count * s.elements.count;
    return s.results.count;
}

void run_lines(const rig *on, const kit *uses, const layout *in, hazard *write) {
    int64_t lines = 0, elements = 0;
    for (int round = 0; round < MIN_ROUNDS || (lines < WANTED_LINES && elements < ENOUGH_ELEMENTS);
         round++)
        lines += run_round(on, uses, *in, write, round, &elements);
}

void in_layout(const kit *uses, layout in, hazard *write) {
    target targets[MAX_TARGETS];
    for (int i = 0, count = targets_for_examples(targets); i < count; i++)
        run_lines(rig_for(targets[i], 0), uses, &in, write);
}

void at_length(const kit *uses, int64_t n, hazard *write) {
    in_layout(uses, along_middle(uses, "abc", 1, n, 1), write);
}
