/* How a GPU reads the source: each lane takes UNROLL vectors, with all the loads in flight at
 * once. A vector may hold elements that nobody asked for, but never bytes outside the source.
 *
 * With WINDOWS, a schedule asks only for aligned vectors, and sorts out which elements it got.
 * Otherwise it may ask for any, and the address does not change which element lands in which
 * register, nor therefore a result. */

#define VECTOR_SIZE (4 * VECTOR_WORDS)
#define VECTOR_LENGTH (VECTOR_SIZE / ELEMENT_SIZE)
#define PER_WORD GREATER(4 / ELEMENT_SIZE, 1)
#define ELEMENT_WORDS GREATER(ELEMENT_SIZE / 4, 1)

/* Lanes that read together. In a block read, lane l gets words l, l + TEAM, l + 2 TEAM... */
#if BLOCK_READS
#define TEAM SUB_GROUP_SIZE
#else
#define TEAM 1
#endif

#ifndef HAS_VOTE
/* Lanes then part ways, which is only slower. */
#define all_neighbours(holds) (holds)
#endif

typedef struct vector {
    uint word[VECTOR_WORDS];
} vector;

/* Where element `i` of a lane's vector lies among its team's. */
INLINE uint place_in_team(int i) {
    return (i / PER_WORD * TEAM + lane_number() % TEAM) * PER_WORD + i % PER_WORD;
}

/* Makes element `i` of a vector the batch's element `to`. */
INLINE void take_element(batch *b, int to, vector v, int i) {
#if ELEMENT_SIZE == 8
    set_element(b, to, as_ulong((uint2)(v.word[2 * i], v.word[2 * i + 1])));
#else
    b->stored[to] = (element)(v.word[i / PER_WORD] >> i % PER_WORD * ELEMENT_BITS);
    b->x[to] = decode_packed(v.word[i / PER_WORD], i % PER_WORD);
#endif
}

INLINE vector vector_of(uint4 words) {
    const uint all[4] = {words.x, words.y, words.z, words.w};
    vector v;
    EACH (w, VECTOR_WORDS)
        v.word[w] = all[w];
    return v;
}

/* What a lane has in place of a vector that it does not want. */
INLINE vector neutral_vector(void) {
    const ulong words = has_neutral() ? neutral_element() * (~0ul / (element)~0ul) : 0;
    return vector_of(as_uint2(words).xyxy);
}

/* Reads 1, 2 or 4 words, which are aligned as a whole. With STREAMS nobody reads them again: they
 * then leave the caches first, and this kernel's code and scratch stay there. */
INLINE void load_words(const __global uchar *at, int count, uint *to) {
#if PTX && STREAMS
    if (count == 4)
        __asm__("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
                : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                : "l"(at));
    else if (count == 2)
        __asm__("ld.global.cs.v2.u32 {%0, %1}, [%2];" : "=r"(to[0]), "=r"(to[1]) : "l"(at));
    else
        __asm__("ld.global.cs.u32 %0, [%1];" : "=r"(to[0]) : "l"(at));
#else
    const uint4 words = count == 4   ? *(const __global uint4 *)at
                        : count == 2 ? (*(const __global uint2 *)at).xyxy
                                     : (uint4)(*(const __global uint *)at);
    EACH (w, VECTOR_WORDS) {
        if (w < count)
            to[w] = vector_of(words).word[w];
    }
#endif
}

INLINE vector load_aligned(const __global uchar *at) {
    vector v;
    load_words(at, VECTOR_WORDS, v.word);
    return v;
}

INLINE number element_stride(const context *c) {
    return STRIDED || GENERAL ? (number)c->geometry->element_stride : ELEMENT_SIZE;
}

INLINE element element_at(const context *c, number at) {
    return at < (number)c->geometry->src_size ? *(const __global element *)(c->src + at) : 0;
}

/* Element by element: for a strided source, and at the two ends of any. Each word enters at the top
 * and pushes the others down, so the loop can stay rolled where it is rare. */
INLINE vector gather(const context *c, number offset, number stride) {
    vector v = neutral_vector();
#if STRIDED || ELEMENT_SIZE >= 4
#pragma unroll
#else
#pragma nounroll
#endif
    for (int i = 0; i < VECTOR_LENGTH; i += PER_WORD) {
        ulong entering = 0;
        EACH (k, PER_WORD)
            entering |= (ulong)element_at(c, offset + (place_in_team(i) + k) * stride)
                        << k * ELEMENT_BITS;
        EACH (w, VECTOR_WORDS) {
            const int from = w + ELEMENT_WORDS - VECTOR_WORDS;
            v.word[w] = from < 0 ? v.word[w + ELEMENT_WORDS] : (uint)(entering >> 32 * from);
        }
    }
    return v;
}

/* Replaces the vectors that no wider load can bring. The arrays turn round, so that this rare loop
 * stays rolled too. */
INLINE void gather_edges(const context *c, const number *offset, const bool *at_edge, vector *v) {
    bool any = false;
    EACH (u, UNROLL)
        any |= at_edge[u];
    if (!any)
        return;
    uint edges = 1 << UNROLL;
    number from[UNROLL];
    EACH (u, UNROLL) {
        from[u] = offset[u];
        edges |= at_edge[u] << u;
    }
#pragma nounroll
    for (; edges > 1; edges /= 2) {
        const vector first = edges & 1 ? gather(c, from[0], element_stride(c)) : v[0];
        EACH (u, UNROLL - 1) {
            v[u] = v[u + 1];
            from[u] = from[u + 1];
        }
        v[UNROLL - 1] = first;
    }
}

#if STRIDED
INLINE void load_vectors(const context *c, const number *offset, const bool *wanted, vector *v) {
    EACH (u, UNROLL)
        v[u] = wanted[u] ? gather(c, offset[u], element_stride(c)) : neutral_vector();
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
    bool at_edge[UNROLL];
    EACH (u, UNROLL) {
        const bool usable = wanted[u] && offset[u] % 4 == first_word && offset[u] <= last_block;
        at_edge[u] = wanted[u] && !usable;
        v[u] = vector_of(
            block_read((const __global uint *)(c->src + (usable ? offset[u] : first_word))));
        v[u] = wanted[u] ? v[u] : neutral_vector();
    }
    gather_edges(c, offset, at_edge, v);
}

#elif WINDOWS
INLINE void load_vectors(const context *c, const number *offset, const bool *wanted, vector *v) {
    const number size = (number)c->geometry->src_size;
    const number inner_end = size - LESSER(size, VECTOR_SIZE - 1);
    bool at_edge[UNROLL];
    EACH (u, UNROLL) {
        v[u] = wanted[u] && offset[u] < inner_end ? load_aligned(c->src + offset[u])
                                                  : neutral_vector();
        at_edge[u] = wanted[u] && offset[u] >= inner_end;
    }
    gather_edges(c, offset, at_edge, v);
}

#else
/* The word that starts `skew` bytes into `low`, and goes on into `high`. */
INLINE uint straddle(uint low, uint high, uint skew) {
    return (uint)(as_ulong((uint2)(low, high)) >> skew * 8);
}

/* Word by word, which takes few registers and no shuffling; the cache serves all but the first.
 * Narrow elements take one more. */
INLINE void load_unaligned(const context *c, const number *offset, const bool *wanted, vector *v) {
    const int reach = VECTOR_SIZE + (ELEMENT_SIZE < 4 ? 4 : 0);
    const number size = (number)c->geometry->src_size;
    const number inner_end = element_stride(c) == ELEMENT_SIZE ? size - LESSER(size, reach - 1) : 0;
    uint skew[UNROLL], next[UNROLL];
    bool at_edge[UNROLL];
    EACH (u, UNROLL) {
        skew[u] =
            ELEMENT_SIZE < 4 ? ((ALIGNED ? 0 : (uint)offset[u]) + (uint)(size_t)c->src) % 4 : 0;
        const bool inside = offset[u] - skew[u] < inner_end || (ALIGNED && ELEMENT_SIZE >= 4);
        at_edge[u] = wanted[u] && !inside;
        v[u] = neutral_vector();
        const __global uchar *at = c->src + (offset[u] - skew[u]);
        next[u] = v[u].word[0];
        if (wanted[u] && inside) {
            EACH (k, VECTOR_WORDS / ELEMENT_WORDS)
                load_words(at + 4 * ELEMENT_WORDS * k, ELEMENT_WORDS,
                           v[u].word + ELEMENT_WORDS * k);
            if (reach > VECTOR_SIZE)
                load_words(at + VECTOR_SIZE, 1, &next[u]);
        }
    }
    EACH (u, UNROLL) {
        EACH (w, VECTOR_WORDS) {
            const uint high = w + 1 < VECTOR_WORDS ? v[u].word[w + 1] : next[u];
            v[u].word[w] = straddle(v[u].word[w], high, skew[u]);
        }
    }
    gather_edges(c, offset, at_edge, v);
}

/* With ALIGNED, only the source's start can be off. */
INLINE void load_vectors(const context *c, const number *offset, const bool *wanted, vector *v) {
    const number size = (number)c->geometry->src_size;
    uint address_bits = (uint)(size_t)c->src;
    bool all_fit = element_stride(c) == ELEMENT_SIZE;
    EACH (u, ALIGNED ? 0 : UNROLL) {
        address_bits |= wanted[u] ? (uint)offset[u] : 0;
        all_fit &= !wanted[u] || offset[u] < size - LESSER(size, VECTOR_SIZE - 1);
    }
    const bool aligned = all_fit && address_bits % VECTOR_SIZE == 0;
    if (ALIGNED ? aligned : all_neighbours(aligned)) {
        EACH (u, UNROLL)
            v[u] = wanted[u] ? load_aligned(c->src + offset[u]) : neutral_vector();
    } else {
        load_unaligned(c, offset, wanted, v);
    }
}
#endif

/* The elements by which a window starts before `offset`. */
INLINE uint window_lead(const context *c, number offset) {
    return WINDOWS ? ((uint)offset + (uint)(size_t)c->src) % VECTOR_SIZE / ELEMENT_SIZE : 0;
}

/* A program that can find any run still takes the short way where that does. */
INLINE void find_segments(const context *c, number n, number end, segment *covered) {
    if (GENERAL && c->geometry->runs == ONE_RUN)
        find_segments_by(c, ONE_RUN, n, end, covered);
    else if (GENERAL && c->geometry->runs == GRID_OF_RUNS)
        find_segments_by(c, GRID_OF_RUNS, n, end, covered);
    else
        find_segments_by(c, RUNS, n, end, covered);
}
