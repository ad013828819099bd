#include "driver/words.h"

#include "driver/failure.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

constexpr int MAX_NUMBER_LENGTH = 128;

span span_of(const char *text) {
    return (span){text, strlen(text)};
}

bool span_is(span text, const char *word) {
    return span_drop_prefix(&text, word) && text.length == 0;
}

bool span_drop_prefix(span *text, const char *prefix) {
    size_t length = strlen(prefix);
    if (text->length < length || strncasecmp(text->at, prefix, length) != 0)
        return false;
    text->at += length;
    text->length -= length;
    return true;
}

bool span_copy(span text, char *buffer, size_t capacity) {
    if (text.length >= capacity)
        return fail("'%.20s...' is longer than %zu characters", text.at, capacity - 1);
    memcpy(buffer, text.at, text.length);
    buffer[text.length] = '\0';
    return true;
}

static bool is_exponent_sign(span text, size_t i) {
    const unsigned char *at = (const unsigned char *)text.at + i;
    return i >= 2 && i + 1 < text.length && at[0] == '+' && tolower(at[-1]) == 'e' &&
           (isdigit(at[-2]) || at[-2] == '.') && isdigit(at[1]);
}

bool span_next(span *rest, char separator, span *piece) {
    if (!rest->at)
        return false;
    size_t end = 0;
    while (end < rest->length && (rest->at[end] != separator || is_exponent_sign(*rest, end)))
        end++;
    *piece = (span){rest->at, end};
    *rest = end < rest->length ? (span){rest->at + end + 1, rest->length - end - 1} : (span){};
    return true;
}

bool span_split(span text, char separator, span *pieces, int capacity, int *count) {
    *count = 0;
    for (span rest = text, piece; span_next(&rest, separator, &piece);) {
        if (*count == capacity)
            return fail("'%.*s' has more than %d parts joined by '%c'", SPAN_ARGS(text), capacity,
                        separator);
        pieces[(*count)++] = piece;
    }
    return true;
}

bool parse_integer(span text, int64_t least, int64_t most, int64_t *value) {
    char digits[MAX_NUMBER_LENGTH], *end;
    if (!span_copy(text, digits, sizeof digits))
        return false;
    errno = 0;
    long long parsed = strtoll(digits, &end, 10);
    if (end == digits || *end)
        return fail("'%s' is not an integer", digits);
    if (parsed < least || (errno && parsed < 0))
        return fail("%s is too small: the least is %" PRId64, digits, least);
    if (parsed > most || errno)
        return fail("%s is too large: the most is %" PRId64, digits, most);
    *value = parsed;
    return true;
}

bool parse_real(span text, double *value) {
    char digits[MAX_NUMBER_LENGTH], *end;
    if (!span_copy(text, digits, sizeof digits))
        return false;
    errno = 0;
    double parsed = strtod(digits, &end);
    if (end == digits || *end)
        return fail("'%s' is not a number", digits);
    if (errno && isinf(parsed))
        return fail("%s is too large for f64", digits);
    *value = parsed;
    return true;
}

bool parse_bool(span text, bool *value) {
    int index;
    if (!parse_choice(text, "false|true|0|1", &index))
        return false;
    *value = index % 2;
    return true;
}

bool parse_dims(span text, int64_t least, int64_t *dims, int *rank) {
    span pieces[TENRED_MAX_DIMS];
    if (!span_split(text, 'x', pieces, TENRED_MAX_DIMS, rank))
        return false;
    for (int i = 0; i < *rank; i++)
        if (!parse_integer(pieces[i], least, INT64_MAX, &dims[i]))
            return false;
    return true;
}

bool parse_name(span text, const char *(*name_of)(int index), int *index) {
    char choices[1024] = "";
    size_t length = 0;
    for (int i = 0; name_of(i) && length < sizeof choices; i++)
        length +=
            snprintf(choices + length, sizeof choices - length, "%s%s", i ? "|" : "", name_of(i));
    return parse_choice(text, choices, index);
}

bool parse_choice(span text, const char *choices, int *index) {
    *index = 0;
    for (span rest = span_of(choices), choice; span_next(&rest, '|', &choice); ++*index)
        if (choice.length == text.length && strncasecmp(choice.at, text.at, text.length) == 0)
            return true;
    return fail("'%.*s' is none of %s", SPAN_ARGS(text), choices);
}

static const char *type_name(int index) {
    const tenred_type_info *info = tenred_type_get_info(index + 1);
    return info ? info->name : nullptr;
}

bool parse_type(span text, tenred_type *type) {
    int index;
    if (!parse_name(text, type_name, &index))
        return false;
    *type = index + 1;
    return true;
}

static const char *alg_name(int index) {
    const tenred_alg_info *info = tenred_alg_get_info(index + 1);
    return info ? info->name : nullptr;
}

bool parse_alg(span text, tenred_alg *alg) {
    span_drop_prefix(&text, "reduction_");
    const tenred_alg_info *info;
    for (tenred_alg each = 1; (info = tenred_alg_get_info(each)); each++)
        if (info->alias && span_is(text, info->alias))
            text = span_of(info->name);
    int index;
    if (!parse_name(text, alg_name, &index))
        return false;
    *alg = index + 1;
    return true;
}
