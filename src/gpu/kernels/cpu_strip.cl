/* How a CPU reads and writes a strip. It gathers and scatters only the sets of lanes that it must.
 */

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

/* PoCL's vstore16 stores in quarters, which the next pass would have to wait for. */
typedef reals lane_reals __attribute__((aligned(sizeof(real)), may_alias));
#define APPLY_TO_LANES(function)                                                                   \
    _Pragma("nounroll") for (int set = 0; set * CPU_LANES < s->count; set++)(                      \
        (lane_reals *)y)[set] = function(((lane_reals *)y)[set], alpha, beta);                     \
    APPLY(y[i])
