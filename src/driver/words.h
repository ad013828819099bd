/* Numbers, names and lists inside one word of a command line. */
#ifndef TENRED_DRIVER_WORDS_H
#define TENRED_DRIVER_WORDS_H

#include <tenred/tenred.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* What some editors put at the start of a file in UTF-8. */
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* A piece of text, not terminated. Print it with "%.*s" and SPAN_ARGS(). */
typedef struct span {
    const char *at;
    size_t length;
} span;

#define SPAN_ARGS(text) (int)(text).length, (text).at

span span_of(const char *text);
/* These two ignore case. */
bool span_is(span text, const char *word);
bool span_drop_prefix(span *text, const char *prefix);
/* Fails if the text and its terminator do not fit. */
bool span_copy(span text, char *buffer, size_t capacity);

/* Moves the text before the first `separator` from `rest` to `piece`; false once `rest` is used up.
 * Empty text is one empty piece. The + of an exponent, as in 1e+5, separates nothing. */
bool span_next(span *rest, char separator, span *piece);
/* All the pieces; fails if there are more than `capacity`. */
bool span_split(span text, char separator, span *pieces, int capacity, int *count);

bool parse_integer(span text, int64_t least, int64_t most, int64_t *value);
bool parse_real(span text, double *value);
bool parse_bool(span text, bool *value);
/* Up to TENRED_MAX_DIMS integers joined by x, none of them below `least`. */
bool parse_dims(span text, int64_t least, int64_t *dims, int *rank);

/* `name_of` gives NULL past its last name. A failure lists the names. */
bool parse_name(span text, const char *(*name_of)(int index), int *index);
/* The same for names joined by |, as in "first|last". */
bool parse_choice(span text, const char *choices, int *index);
bool parse_type(span text, tenred_type *type);
bool parse_alg(span text, tenred_alg *alg);

#endif
