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
        bound b = LISTED(bound, c, c->geometry->result_bounds)[k];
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

/* Each takes a register for as long as a lane reads the source. */
#define EARLY_TENSORS 5
#define IS_READ_EARLY(tensor) (!ON_CPU && STRIP == 1 && (tensor) < EARLY_TENSORS)

#define POST_OP_PARAMETER(k, which)                                                                \
    as_real((real_bits)c->geometry->post_op_parameters[2 * k + which])
#define TENSOR(type, c, tensor) ((__global JOIN(bits_, type) *)(c)->tensors[tensor])

/* These read a post-op's tensor, or a destination, into the reals `into`, and write a destination.
 * A CPU gathers and scatters only the sets of lanes that it must. */
#define READ_ONE(type, tensor, into, wanted, offset)                                               \
    into[i] = (real)JOIN(decode_, type)(wanted ? TENSOR(type, c, tensor)[offset] : 0);
#define GATHER_ONE(type, tensor, into)                                                             \
    READ_ONE(type, tensor, into, s->live[i], (signed_number)offsets[i])
#define SCATTER_ONE(type, tensor, from, i)                                                         \
    if (s->live[i])                                                                                \
        TENSOR(type, c, tensor)[(signed_number)offsets[i]] = from[i];

#if ON_CPU
/* Whether no result is padding, and walk_start alone finds each in a tensor. */
INLINE bool has_short_walk(const context *c, int tensor) {
    const placement p = c->geometry->placements[tensor];
    return !(p.offset.further.count | p.reblockings.count | c->geometry->result_bounds.count);
}

/* Whether a strip's offsets in a tensor start at `first` and grow by `step`. */
INLINE bool steps_by(const context *c, const strip *s, int tensor, int step, signed_number *first) {
    const placement p = c->geometry->placements[tensor];
    const walk_term second = p.offset.second;
    *first = (signed_number)walk_start(p.offset, s->first);
    return p.offset.factor == step && has_short_walk(c, tensor) &&
           (BANDED
                ? step == 0 && second.factor == 0
                : walk_term_at(second, s->first) == walk_term_at(second, s->first + s->count - 1));
}

/* Whether a set of lanes is all live, and its offsets start at `first` and grow by `step`. */
INLINE bool lanes_step_by(const strip *s, const number *offsets, long set, int step,
                          signed_number *first) {
    number misfit = 0;
    EACH_LANE (i, set)
        misfit |= (offsets[i] - offsets[set] - lane_numbers[lane] * step) | (s->live[i] ^ 1);
    *first = (signed_number)offsets[set];
    return misfit == 0;
}

/* Whether each set of a band's strip is all live, and neighbours in a tensor. The sets then start
 * at `first`, and grow by the factor of its placement. */
INLINE bool goes_down_lines(const context *c, const strip *s, int tensor, signed_number *first) {
    const walk w = c->geometry->placements[tensor].offset;
    const long across = c->phase->across.value;
    *first = (signed_number)walk_start(w, s->first);
    return BANDED && has_short_walk(c, tensor) && w.second.below.value == across &&
           (number)(w.factor * across + w.second.factor) == 1 &&
           result_at(c, s, CPU_LANES - 1) < band_end(c, s);
}

/* The next band's stores follow this one's, in more streams than the hardware keeps track of. */
INLINE void fetch_for_next_band(const __global void *last) {
    if (BANDED)
        fetch_early(last);
}

#define EACH_SET(s) _Pragma("nounroll") for (long set = 0; set < (s)->count; set += CPU_LANES)
#define READ_STRIP(type, tensor, into)                                                             \
    if (steps_by(c, s, tensor, 1, &first)) {                                                       \
        EACH_RESULT (i, s)                                                                         \
            READ_ONE(type, tensor, into, IS_RESULT(i, s), first + i)                               \
    } else if (steps_by(c, s, tensor, 0, &first)) {                                                \
        EACH_RESULT (i, s)                                                                         \
            READ_ONE(type, tensor, into, true, first)                                              \
    } else {                                                                                       \
        place_strip(c, s, tensor, offsets);                                                        \
        EACH_SET(s) {                                                                              \
            if (lanes_step_by(s, offsets, set, 1, &first)) {                                       \
                EACH_LANE (i, set)                                                                 \
                    READ_ONE(type, tensor, into, true, first + lane)                               \
            } else if (lanes_step_by(s, offsets, set, 0, &first)) {                                \
                EACH_LANE (i, set)                                                                 \
                    READ_ONE(type, tensor, into, true, first)                                      \
            } else {                                                                               \
                EACH_LANE (i, set)                                                                 \
                    GATHER_ONE(type, tensor, into)                                                 \
            }                                                                                      \
        }                                                                                          \
    }
#define WRITE_STRIP(type, tensor, from)                                                            \
    signed_number start;                                                                           \
    const bool is_regular = goes_down_lines(c, s, tensor, &start);                                 \
    if (!is_regular)                                                                               \
        place_strip(c, s, tensor, offsets);                                                        \
    EACH_SET(s) {                                                                                  \
        if (is_regular || lanes_step_by(s, offsets, set, 1, &start)) {                             \
            __global JOIN(bits_, type) *to = TENSOR(type, c, tensor) + start;                      \
            EACH_LANE (i, set)                                                                     \
                to[lane] = from[i];                                                                \
            fetch_for_next_band(to + 2 * CPU_LANES - 1);                                           \
            start = (number)start + (number)c->geometry->placements[tensor].offset.factor;         \
        } else {                                                                                   \
            EACH (i, CPU_LANES)                                                                    \
                SCATTER_ONE(type, tensor, from, set + i)                                           \
        }                                                                                          \
    }
#define WRITE_DENSE(type, tensor, from)                                                            \
    for (int i = 0; i < s->count; i++)                                                             \
        (TENSOR(type, c, tensor) + s->first)[i] = from[i];
#else
#define READ_STRIP(type, tensor, into)                                                             \
    if (IS_READ_EARLY(tensor) && s->first == c->early_result) {                                    \
        into[0] = (real)JOIN(decode_, type)(c->early[tensor]);                                     \
    } else {                                                                                       \
        place_strip(c, s, tensor, offsets);                                                        \
        EACH_RESULT (i, s)                                                                         \
            GATHER_ONE(type, tensor, into)                                                         \
    }
#define WRITE_DENSE(type, tensor, from)                                                            \
    EACH_RESULT (i, s) {                                                                           \
        if (IS_RESULT(i, s))                                                                       \
            (TENSOR(type, c, tensor) + s->first)[i * STRIP_GAP] = from[i];                         \
    }
#define WRITE_STRIP(type, tensor, from)                                                            \
    place_strip(c, s, tensor, offsets);                                                            \
    EACH_RESULT (i, s)                                                                             \
    SCATTER_ONE(type, tensor, from, i)
#endif

/* The passes from which the host builds an output's POST_OPS. They work on `y`. */
#define APPLY(formula)                                                                             \
    EACH_RESULT (i, s)                                                                             \
        y[i] = IN_POST_OP_TYPE(formula);
#if ON_CPU
/* PoCL's vstore16 stores in quarters, which the next pass would have to wait for. */
typedef reals lane_reals __attribute__((aligned(sizeof(real)), may_alias));
#define APPLY_TO_LANES(function)                                                                   \
    _Pragma("nounroll") for (int set = 0; set * CPU_LANES < s->count; set++)(                      \
        (lane_reals *)y)[set] = function(((lane_reals *)y)[set], alpha, beta);                     \
    APPLY(y[i])
#else
#define APPLY_TO_LANES(function) APPLY(function(y[i], alpha, beta))
#endif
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
