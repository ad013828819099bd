/* How a GPU reads the source: each lane takes UNROLL vectors, with all the loads in flight at
 * once. A vector may hold elements that nobody asked for, but never bytes outside the source.
 *
 * With WINDOWS, a schedule asks only for aligned vectors, and sorts out which elements it got.
 * Otherwise it may ask for any, and the address does not change which element lands in which
 * register, nor therefore a result. */

#define VECTOR_SIZE (4 * VECTOR_WORDS)
#define VECTOR_LENGTH (VECTOR_SIZE / ELEMENT_SIZE)
#define PER_WORD GREATER(4 / ELEMENT_SIZE, 1)

/* Lanes that read together. In a block read, lane l gets words l, l + TEAM, l + 2 TEAM... */
#if BLOCK_READS
#define TEAM SUB_GROUP_SIZE
#else
#define TEAM 1
#endif

typedef struct vector {
    uint word[VECTOR_WORDS];
} vector;

/* Where element `i` of a lane's vector lies among its team's. */
INLINE uint place_in_team(int i) {
    return (i / PER_WORD * TEAM + lane_number() % TEAM) * PER_WORD + i % PER_WORD;
}

INLINE value element_of(vector v, int i) {
#if ELEMENT_SIZE == 8
    return decode(as_ulong((uint2)(v.word[2 * i], v.word[2 * i + 1])));
#else
    return decode_packed(v.word[i / PER_WORD], i % PER_WORD);
#endif
}

INLINE vector no_vector(void) {
    vector v;
    EACH (w, VECTOR_WORDS)
        v.word[w] = 0;
    return v;
}

INLINE vector vector_of(uint4 words) {
    const uint all[4] = {words.x, words.y, words.z, words.w};
    vector v;
    EACH (w, VECTOR_WORDS)
        v.word[w] = all[w];
    return v;
}

INLINE vector load_aligned(const __global uchar *at) {
#if VECTOR_WORDS == 4
    return vector_of(*(const __global uint4 *)at);
#elif VECTOR_WORDS == 2
    return vector_of((*(const __global uint2 *)at).xyxy);
#else
    return vector_of(*(const __global uint *)at);
#endif
}

/* For bytes that nobody reads again. They then leave the caches first, and this kernel's code and
 * scratch stay there. */
INLINE vector load_once(const __global uchar *at) {
#if PTX && VECTOR_WORDS == 2 && STREAMS
    vector v;
    __asm__("ld.global.cs.v2.u32 {%0, %1}, [%2];" : "=r"(v.word[0]), "=r"(v.word[1]) : "l"(at));
    return v;
#elif PTX && VECTOR_WORDS == 4 && STREAMS
    vector v;
    __asm__("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
            : "=r"(v.word[0]), "=r"(v.word[1]), "=r"(v.word[2]), "=r"(v.word[3])
            : "l"(at));
    return v;
#else
    return load_aligned(at);
#endif
}

INLINE uint either(bool first, uint a, uint b) {
    return first ? a : b;
}

/* The vector that starts `skew` bytes into `low`, and goes on into `high`. */
INLINE vector realign(vector low, vector high, uint skew) {
    uint words[2 * VECTOR_WORDS];
    EACH (w, VECTOR_WORDS) {
        words[w] = low.word[w];
        words[w + VECTOR_WORDS] = high.word[w];
    }
#if VECTOR_WORDS == 4
    EACH (w, 6)
        words[w] = either(skew & 8, words[w + 2], words[w]);
#endif
#if VECTOR_WORDS > 1 && ELEMENT_SIZE < 8
    EACH (w, VECTOR_WORDS + 1)
        words[w] = either(skew & 4, words[w + 1], words[w]);
#endif
    EACH (w, VECTOR_WORDS) {
        ulong both = as_ulong((uint2)(words[w], words[w + 1]));
        low.word[w] = (uint)(both >> (ELEMENT_SIZE < 4 ? skew % 4 * 8 : 0));
    }
    return low;
}

INLINE number element_stride(const context *c) {
    return STRIDED || GENERAL ? (number)c->geometry->element_stride : ELEMENT_SIZE;
}

/* Element by element: for a strided source, and at the two ends of any. Each element enters at the
 * top and pushes the others down, so the loop can stay rolled where it is rare. */
INLINE vector gather(const context *c, number offset, number stride) {
    vector v = no_vector();
#if STRIDED
#pragma unroll
#else
#pragma nounroll
#endif
    for (int i = 0; i < VECTOR_LENGTH; i++) {
        number at = offset + place_in_team(i) * stride;
        element x =
            at < (number)c->geometry->src_size ? *(const __global element *)(c->src + at) : 0;
        vector entering = vector_of((uint4)((uint)x, (uint)((ulong)x >> 32), 0, 0));
        v = ELEMENT_SIZE == VECTOR_SIZE ? entering : realign(v, entering, ELEMENT_SIZE);
    }
    return v;
}

#if STRIDED
INLINE void load_vectors(const context *c, const number *offset, const bool *wanted, vector *v) {
    EACH (u, UNROLL)
        v[u] = wanted[u] ? gather(c, offset[u], element_stride(c)) : no_vector();
}

#elif BLOCK_READS
#ifndef HAS_BLOCK_READ
/* The same words with plain loads, whose alignment and bounds a checking runtime can see. */
INLINE uint4 block_read(const __global uint *block) {
    block += lane_number() % TEAM;
    return (uint4)(block[0], block[TEAM], block[2 * TEAM], block[3 * TEAM]);
}
#endif

/* A team that cannot use a block read makes one anyway, at the source's first whole word: some
 * runtimes go wrong when the sub-groups of one group part ways round it. */
INLINE void load_vectors(const context *c, const number *offset, const bool *wanted, vector *v) {
    const number last_block = (number)c->geometry->src_size - TEAM * VECTOR_SIZE;
    const number first_word = -(uint)(size_t)c->src % 4;
    bool usable[UNROLL];
    EACH (u, UNROLL) {
        usable[u] = wanted[u] && offset[u] % 4 == first_word && offset[u] <= last_block;
        v[u] = vector_of(
            block_read((const __global uint *)(c->src + (usable[u] ? offset[u] : first_word))));
    }
    EACH (u, UNROLL) {
        if (wanted[u] && !usable[u])
            v[u] = gather(c, offset[u], element_stride(c));
    }
}

#elif WINDOWS
INLINE void load_vectors(const context *c, const number *offset, const bool *wanted, vector *v) {
    const number size = (number)c->geometry->src_size;
    const number inner_end = size - LESSER(size, VECTOR_SIZE - 1);
    bool any_at_edge = false;
    EACH (u, UNROLL) {
        v[u] = wanted[u] && offset[u] < inner_end ? load_once(c->src + offset[u]) : no_vector();
        any_at_edge |= wanted[u] && offset[u] >= inner_end;
    }
    if (!any_at_edge)
        return;
    EACH (u, UNROLL) {
        if (wanted[u] && offset[u] >= inner_end)
            v[u] = gather(c, offset[u], ELEMENT_SIZE);
    }
}

#else
/* A vector at an odd address is cut from the two aligned ones round it; the second is a neighbour's
 * first, so it comes from the cache. */
#if ALIGNED
/* All vectors share the source's own skew. That is rare, and must not cost the others registers. */
INLINE void load_vectors(const context *c, const number *offset, const bool *wanted, vector *v) {
    const uint skew = (uint)(size_t)c->src % VECTOR_SIZE;
    if (skew == 0) {
        EACH (u, UNROLL)
            v[u] = wanted[u] ? load_once(c->src + offset[u]) : no_vector();
        return;
    }
    const __global uchar *aligned = c->src - skew;
    bool inside[UNROLL];
    EACH (u, UNROLL) {
        inside[u] =
            wanted[u] && offset[u] && offset[u] + VECTOR_SIZE < (number)c->geometry->src_size;
        v[u] = inside[u] ? load_aligned(aligned + offset[u]) : no_vector();
        if (inside[u])
            fetch_early(aligned + offset[u] + VECTOR_SIZE);
    }
    EACH (u, UNROLL) {
        if (inside[u])
            v[u] = realign(v[u], load_aligned(aligned + offset[u] + VECTOR_SIZE), skew);
        else if (wanted[u])
            v[u] = gather(c, offset[u], element_stride(c));
    }
}
#else
/* The branches keep the compiler from waiting for one load before it has issued the next. */
INLINE void load_vectors(const context *c, const number *offset, const bool *wanted, vector *v) {
    const number size = (number)c->geometry->src_size;
    const bool contiguous = element_stride(c) == ELEMENT_SIZE;
    const number inner_end = contiguous ? size - LESSER(size, 2 * VECTOR_SIZE - 1) : 0;
    uint skew[UNROLL], any_skew = 0;
    bool inside[UNROLL], any_at_edge = false;
    EACH (u, UNROLL) {
        skew[u] = ((uint)offset[u] + (uint)(size_t)c->src) % VECTOR_SIZE;
        inside[u] = wanted[u] && offset[u] - skew[u] < inner_end;
        v[u] = inside[u] ? load_once(c->src + (offset[u] - skew[u])) : no_vector();
        any_skew |= skew[u];
        any_at_edge |= wanted[u] != inside[u];
    }
    if (!any_skew && !any_at_edge)
        return;

    vector high[UNROLL];
    EACH (u, UNROLL) {
        const __global uchar *next = c->src + (offset[u] - skew[u]) + VECTOR_SIZE;
        high[u] = inside[u] ? load_once(next) : no_vector();
    }
    if (any_at_edge) {
        EACH (u, UNROLL) {
            if (wanted[u] && !inside[u]) {
                v[u] = gather(c, offset[u], element_stride(c));
                skew[u] = 0;
            }
        }
    }
    EACH (u, UNROLL)
        v[u] = realign(v[u], high[u], skew[u]);
}
#endif
#endif

/* The elements by which a window starts before `offset`. */
INLINE uint window_lead(const context *c, number offset) {
    return WINDOWS ? ((uint)offset + (uint)(size_t)c->src) % VECTOR_SIZE / ELEMENT_SIZE : 0;
}

/* The live elements of a vector are those from `begin` up to `end`; either may lie outside it. */
typedef struct range {
    signed_number begin;
    signed_number end;
} range;

/* Of a vector that starts at `position` in a stretch of `length` elements. */
INLINE range overlap(number position, number length) {
    range live = {-(signed_number)position, (signed_number)(length - position)};
    return live;
}

INLINE bool is_in(range live, int i) {
    if (!WINDOWS)
        return i < live.end;
    /* As bits, which are found once for the vector. */
    const uint begin = (uint)GREATER(live.begin, 0);
    const uint end = (uint)LESSER(GREATER(live.end, 0), VECTOR_LENGTH);
    return (~0u << begin & ~(~0u << end)) >> i & 1;
}

INLINE void find_segments_by(const context *c, int runs, number first, uint pitch, number end,
                             segment *covered) {
    EACH (u, UNROLL)
        covered[u] = find_segment_by(c, runs, first + u * pitch, first + u * pitch < end);
}

/* Finds steps first, first + pitch... A program that can find any run still takes the short way
 * where that does. */
INLINE void find_segments(const context *c, number first, uint pitch, number end,
                          segment *covered) {
    if (GENERAL && c->geometry->runs == ONE_RUN)
        find_segments_by(c, ONE_RUN, first, pitch, end, covered);
    else if (GENERAL && c->geometry->runs == GRID_OF_RUNS)
        find_segments_by(c, GRID_OF_RUNS, first, pitch, end, covered);
    else
        find_segments_by(c, RUNS, first, pitch, end, covered);
}
