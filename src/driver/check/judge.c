/* Outputs are taken a tile at a time, and their elements a chunk at a time, so that columns are
 * read from the cache. Where outputs are few, threads share the elements instead. */
#include "driver/check/judge.h"

#include "driver/check/parallel.h"
#include "driver/check/reference.h"
#include "driver/failure.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int TILE = 64;
constexpr int ENOUGH_TASKS = 128;
constexpr int LEAST_PART = 1 << 14; /* elements of one output */
constexpr int WEIGHT_OF_AN_OUTPUT = 16;

typedef struct hearing {
    const rules *rules;
    const evidence *evidence;
    int64_t part_count;
    tally (*parts)[TILE]; /* by tile and then by part, if there are several */
    pthread_mutex_t lock;
    verdict *verdict;
} hearing;

static int tile_size(const rules *r, int64_t tile) {
    return (int)min_of(TILE, r->kept.count - tile * TILE);
}

static void tally_tile(const hearing *h, int64_t tile, int64_t begin, int64_t end, tally *tallies) {
    const rules *r = h->rules;
    const tensor *src = h->evidence->src;
    bool needs_indices = tenred_alg_get_info(r->alg)->result == TENRED_RESULT_INDEX;
    int64_t starts[TILE], offsets[MAX_CHUNK], indices[MAX_CHUNK];
    int size = tile_size(r, tile);
    memset(tallies, 0, size * sizeof *tallies);
    walk_offsets(&r->kept, &src->md, tile * TILE, size, starts);
    for (int64_t first = begin; first < end; first += MAX_CHUNK) {
        chunk c = {nullptr, offsets, needs_indices ? indices : nullptr,
                   min_of(MAX_CHUNK, end - first)};
        walk_offsets(&r->reduced, &src->md, first, c.count, offsets);
        if (needs_indices)
            walk_offsets(&r->reduced, &r->indices, first, c.count, indices);
        for (int i = 0; i < size; i++) {
            c.origin = tensor_element(src, starts[i]);
            tally_add(&tallies[i], r, &c);
        }
    }
}

static void tally_part(void *context, int64_t task) {
    const hearing *h = context;
    int64_t count = h->rules->reduced.count, length = divide_up(count, h->part_count);
    int64_t begin = task % h->part_count * length;
    tally_tile(h, task / h->part_count, begin, min_of(begin + length, count), h->parts[task]);
}

static void load_tile(const rules *r, const tensor *t, int64_t tile, long double *values) {
    int64_t offsets[TILE];
    walk_offsets(&r->kept, &t->md, tile * TILE, tile_size(r, tile), offsets);
    load_reals(t->md.type, tensor_element(t, 0), offsets, tile_size(r, tile), values);
}

static void apply_post_ops(const hearing *h, int64_t tile, expectation *expected) {
    const rules *r = h->rules;
    const tensor *next = h->evidence->operands;
    tenred_type type = r->dst == TENRED_F64 ? TENRED_F64 : TENRED_F32;
    for (const tenred_post_op *op = r->post_ops; op < r->post_ops + r->post_op_count; op++) {
        long double operands[TILE] = {}, conditions[TILE] = {};
        int tensor_count = tenred_post_op_get_info(op->kind)->tensor_count;
        if (op->kind == TENRED_POST_SUM)
            load_tile(r, h->evidence->before, tile, operands);
        for (int i = 0; i < tensor_count; i++)
            load_tile(r, next++, tile, i == 0 ? operands : conditions);
        for (int i = 0; i < tile_size(r, tile); i++)
            expected[i] = (expectation){
                .value = range_after(op, type, expected[i].value, operands[i], conditions[i] != 0)};
    }
}

static long double convert(const rules *r, long double x) {
    return round_to(r->dst, r->truncates && !format_of(r->dst)->is_float ? truncl(x) : x);
}

/* What the destination may hold, apart from the 0 that NaN gives an integer. */
static range converted(const rules *r, const expectation *e) {
    bool into_integer = !format_of(r->dst)->is_float;
    range v = e->is_integer && into_integer ? e->value : maybe_rounded(e->value, r->accumulator);
    if (r->dst == TENRED_BOOL) {
        bool may_be_true = v.has_nan || v.low < 0 || v.high > 0;
        return (range){!holds(v, 0), may_be_true, false};
    }
    if (e->keeps_bits && into_integer)
        return exactly(load_real(r->dst, &e->bits));
    if (v.low > v.high)
        return into_integer ? exactly(0) : v;
    return (range){convert(r, v.low), convert(r, v.high), v.has_nan};
}

static bool is_right(const rules *r, const expectation *e, long double got) {
    bool into_float = format_of(r->dst)->is_float;
    if (e->has_signed_zero && into_float && got == 0 && e->value.low == 0)
        return !signbit(got) == !signbit(e->value.low);
    if (into_float && holds(e->value, got))
        return true;
    range allowed = converted(r, e);
    return holds(allowed, got) || (allowed.has_nan && !into_float && got == 0);
}

static void describe(const rules *r, const evidence *e, int64_t position, range allowed,
                     long double got, char *text, size_t capacity) {
    FILE *out = fmemopen(text, capacity, "w");
    if (!out)
        return;
    int64_t at[TENRED_MAX_DIMS] = {};
    walk_coordinates(&r->kept, position, at);
    fputc('[', out);
    for (int dim = 0; dim < e->src->md.rank; dim++)
        fprintf(out, "%s%" PRId64, dim ? "," : "", at[dim]);
    int digits = !format_of(r->dst)->is_float ? 20 : r->dst == TENRED_F64 ? 17 : 9;
    fputs("] expected ", out);
    if (allowed.low <= allowed.high)
        fprintf(out, "%.*Lg", digits, allowed.low);
    if (allowed.low < allowed.high)
        fprintf(out, " to %.*Lg", digits, allowed.high);
    if (allowed.has_nan)
        fputs(allowed.low <= allowed.high ? " or nan" : "nan", out);
    fprintf(out, ", got %.*Lg", digits, got);
    fclose(out);
}

/* Keeps the lowest positions, so that the list does not depend on the threads. */
static void list_point(hearing *h, int64_t position, const expectation *e, long double got) {
    verdict *v = h->verdict;
    int place = v->listed;
    v->wrong++;
    for (; place > 0 && v->points[place - 1].position > position; place--)
        if (place < MAX_LISTED_POINTS)
            v->points[place] = v->points[place - 1];
    if (place == MAX_LISTED_POINTS)
        return;
    v->listed += v->listed < MAX_LISTED_POINTS;
    v->points[place].position = position;
    describe(h->rules, h->evidence, position, converted(h->rules, e), got, v->points[place].text,
             sizeof v->points[place].text);
}

static void judge_tile(void *context, int64_t tile) {
    hearing *h = context;
    const rules *r = h->rules;
    int size = tile_size(r, tile);
    tally tallies[TILE];
    tally_tile(h, tile, 0, h->parts ? 0 : r->reduced.count, tallies);
    for (int64_t part = 0; h->parts && part < h->part_count; part++)
        for (int i = 0; i < size; i++)
            tally_merge(&tallies[i], r, &h->parts[tile * h->part_count + part][i]);

    expectation expected[TILE];
    for (int i = 0; i < size; i++)
        expected[i] = expect(&tallies[i], r);
    apply_post_ops(h, tile, expected);

    /* A bool is read as its byte, which must be 0 or 1. */
    tensor after = *h->evidence->after;
    after.md.type = r->dst == TENRED_BOOL ? TENRED_U8 : r->dst;
    long double got[TILE];
    load_tile(r, &after, tile, got);
    uint64_t wrong = 0;
    int open = 0;
    for (int i = 0; i < size; i++) {
        wrong |= (uint64_t)!is_right(r, &expected[i], got[i]) << i;
        open += expected[i].value.has_nan && expected[i].value.high == INFINITY &&
                expected[i].value.low <= 0;
    }
    if (!wrong && !open)
        return;
    pthread_mutex_lock(&h->lock);
    h->verdict->open += open;
    for (int i = 0; i < size; i++)
        if (wrong >> i & 1)
            list_point(h, tile * TILE + i, &expected[i], got[i]);
    pthread_mutex_unlock(&h->lock);
}

bool judge(const rules *r, const evidence *e, verdict *out) {
    *out = (verdict){};
    int64_t tiles = divide_up(r->kept.count, TILE), length = r->reduced.count;
    if (tiles == 0)
        return true;
    hearing h = {r, e, .lock = PTHREAD_MUTEX_INITIALIZER, .verdict = out};
    h.part_count = min_of(divide_up(ENOUGH_TASKS, tiles), length / LEAST_PART);
    if (h.part_count > 1) {
        h.parts = malloc(tiles * h.part_count * sizeof *h.parts);
        if (!h.parts)
            return fail_for_memory();
        parallel_for(tiles * h.part_count, length / h.part_count * tile_size(r, 0), tally_part, &h);
        length = h.part_count;
    }
    parallel_for(tiles, (length + WEIGHT_OF_AN_OUTPUT) * TILE, judge_tile, &h);
    free(h.parts);
    return true;
}
