/* The epilogue works on a strip of results, one pass at a time, so that a CPU does each pass in
 * vectors. A GPU's strip is one result, or a few that share the work of finding their places; the
 * neighbouring lanes have those between. */

#if ON_CPU
#define STRIP 256
#define STRIP_GAP 1
#define EACH_RESULT(i, s) EACH_IN_LANES (i, (s)->count)
#define IS_RESULT(i, s) is_below(lane, (s)->count - first_lane)
#else
#define STRIP_GAP LESSER(GROUP_SIZE, 32)
#define BANDED 0
#define EACH_RESULT(i, s) EACH (i, STRIP)
#define IS_RESULT(i, s) (i == 0 || i < (s)->count)
#endif

typedef struct strip {
    const __private uint *words; /* the results' states */
    size_t pitch;
    number first;
    int count;
    uint live[STRIP]; /* within the count, and not padding */
} strip;

/* In a band, each set of lanes goes down the lines, and the next is one result further on. */
INLINE number result_at(const context *c, const strip *s, uint i) {
    const number pitch = (number)c->phase->across.value;
    return s->first + (BANDED ? i % CPU_LANES * pitch + i / CPU_LANES : i * STRIP_GAP);
}

/* Where a band's results end. One that is a single tile stays within its line of the source. */
INLINE number band_end(const context *c, const strip *s) {
    const phase *p = c->phase;
    return p->width.value > p->across.value ? (s->first / (number)p->line + 1) * (number)p->line
                                            : (number)c->geometry->result_count;
}

/* Adds a walk's value at from[i] to each sum[i]. */
INLINE void add_walk(const context *c, const strip *s, walk w, const number *from, number *sum) {
    EACH_RESULT (i, s)
        sum[i] += walk_start(w, from[i]);
    EACH_LISTED (k, w.further) {
        walk_term term = LISTED(walk_term, c, w.further)[k];
        EACH_RESULT (i, s)
            sum[i] += walk_term_at(term, from[i]);
    }
}

INLINE void walk_strip(const context *c, const strip *s, walk w, number *values) {
    number results[STRIP];
    EACH_RESULT (i, s) {
        results[i] = result_at(c, s, i);
        values[i] = 0;
    }
    add_walk(c, s, w, results, values);
}

INLINE void mark_live(const context *c, strip *s) {
    const number end = BANDED ? band_end(c, s) : 0;
    EACH_RESULT (i, s)
        s->live[i] = BANDED ? result_at(c, s, i) < end : IS_RESULT(i, s);
    if (DENSE)
        return;
    EACH_LISTED (k, c->geometry->result_bounds) {
        const result_bound b = LISTED(result_bound, c, c->geometry->result_bounds)[k];
        const number first = remainder_of(s->first, b.period);
        if (!BANDED && first >= (number)b.clear_begin &&
            first + (s->count - 1) * STRIP_GAP < (number)b.clear_end)
            continue;
        number coordinates[STRIP];
        walk_strip(c, s, b.coordinate, coordinates);
        EACH_RESULT (i, s)
            s->live[i] &= coordinates[i] < (number)b.extent;
    }
}

/* Offsets are in elements, from element zero. */
INLINE void place_strip(const context *c, const strip *s, int tensor, number *offsets) {
    placement p = c->geometry->placements[tensor];
    walk_strip(c, s, p.offset, offsets);
    EACH_LISTED (k, p.reblockings) {
        reblocking r = LISTED(reblocking, c, p.reblockings)[k];
        number coordinates[STRIP];
        walk_strip(c, s, r.coordinate, coordinates);
        add_walk(c, s, r.offset, coordinates, offsets);
    }
}

#define POST_OP_PARAMETER(k, which)                                                                \
    as_real((real_bits)c->geometry->post_op_parameters[2 * k + which])
#define TENSOR(type, c, tensor) ((__global JOIN(bits_, type) *)(c)->tensors[tensor])

/* These read a post-op's tensor, or a destination, into the reals `into`, and write a destination.
 * The next file builds READ_STRIP, WRITE_STRIP and WRITE_DENSE from them. */
#define READ_ONE(type, tensor, into, wanted, offset)                                               \
    into[i] = (real)JOIN(decode_, type)(wanted ? TENSOR(type, c, tensor)[offset] : 0);
#define GATHER_ONE(type, tensor, into)                                                             \
    READ_ONE(type, tensor, into, s->live[i], (signed_number)offsets[i])
#define SCATTER_ONE(type, tensor, from, i)                                                         \
    if (s->live[i])                                                                                \
        TENSOR(type, c, tensor)[(signed_number)offsets[i]] = from[i];

/* The passes from which the host builds an output's POST_OPS. They work on `y`. */
#define APPLY(formula)                                                                             \
    EACH_RESULT (i, s)                                                                             \
        y[i] = IN_POST_OP_TYPE(formula);
#define ELTWISE(name, k)                                                                           \
    alpha = POST_OP_PARAMETER(k, 0);                                                               \
    beta = POST_OP_PARAMETER(k, 1);                                                                \
    APPLY_TO_LANES(post_##name)
#define BINARY(name, type, tensor)                                                                 \
    READ_STRIP(type, tensor, operand)                                                              \
    APPLY(post_##name(y[i], IN_POST_OP_TYPE(operand[i]), 0))
#define ACCUMULATE(k)                                                                              \
    alpha = POST_OP_PARAMETER(k, 0);                                                               \
    READ_STRIP(DST, OUTPUT, operand)                                                               \
    APPLY(real_fma(alpha, IN_POST_OP_TYPE(operand[i]), y[i]))
#define SELECT(type, tensor, condition_type)                                                       \
    READ_STRIP(type, tensor, operand)                                                              \
    READ_STRIP(condition_type, tensor + 1, condition)                                              \
    APPLY(condition[i] != 0 ? y[i] : operand[i])
#define IN_POST_OP_TYPE(x) ((real)(POST_OP_TYPE)(x))
