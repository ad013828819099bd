/* How a GPU reads and writes a strip. */

/* Each takes a register for as long as a lane reads the source. */
#define EARLY_TENSORS 5
#define IS_READ_EARLY(tensor) (STRIP == 1 && (tensor) < EARLY_TENSORS)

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

#define APPLY_TO_LANES(function) APPLY(function(y[i], alpha, beta))
