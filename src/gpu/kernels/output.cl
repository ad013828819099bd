/* Finishes, runs the post-ops, converts and stores. A program holds one copy of this file for each
 * OUTPUT, which is result number RESULT of slot SLOT, and has the type DST. */

INLINE result JOIN(result_, OUTPUT)(const context *c, const strip *s, int i) {
    states all = load_private(s->words + i, s->pitch);
#if SKIPS_NAN
    long count = all.count;
#else
    long count = c->geometry->reduced_count;
#endif
    result results[MAX_SLOTS];
    EACH (k, MAX_SLOTS)
        results[k] = from_real(NAN); /* shows if a user's reducer forgets one */
    OWN(finish)(all.OWN(slot), count, c->args.of[SLOT], results);
    return results[RESULT];
}

INLINE void JOIN(write_output_, OUTPUT)(const context *c, const strip *s) {
    JOIN(bits_, DST) encoded[STRIP];
    number offsets[STRIP];
#ifdef POST_OPS
    real y[STRIP], operand[STRIP], condition[STRIP], alpha, beta;
    signed_number first;
    APPLY(JOIN(result_, OUTPUT)(c, s, i).rounded)
    POST_OPS
    EACH_RESULT (i, s)
        encoded[i] = JOIN(encode_, DST)(from_real(y[i]));
#else
    EACH_RESULT (i, s)
        encoded[i] = JOIN(encode_, DST)(JOIN(result_, OUTPUT)(c, s, i));
#endif

    if (DENSE || c->geometry->dense_outputs >> OUTPUT & 1) {
        WRITE_DENSE(DST, OUTPUT, encoded)
        return;
    }
    WRITE_STRIP(DST, OUTPUT, encoded)
}

INLINE void JOIN(zero_padding_, OUTPUT)(const context *c) {
    list boxes = c->geometry->placements[OUTPUT].padding;
    EACH_LISTED (k, boxes) {
        padding_box box = LISTED(padding_box, c, boxes)[k];
        const number share = ((number)box.count - 1) / (uint)c->phase->padding_groups + 1;
        const number first = (number)get_group_id(0) * share;
        const number end = LESSER(first + share, (number)box.count);
#pragma nounroll
        for (number n = first + get_local_id(0); n < end; n += GROUP_SIZE) {
            signed_number at = (signed_number)walk_to(c, box.offset, n);
            for (int i = 0; i < (ON_CPU ? box.length : 1); i++)
                (TENSOR(DST, c, OUTPUT) + at)[i] = 0;
        }
    }
}
