/* OpenCL C has one namespace, and a user cannot know our names: a helper called `divide` would not
 * compile, and a macro called BATCH would change a schedule. Declarations are told by their
 * punctuation. Renaming a name too many does no harm, as long as the user declared it. */
#include "common/user_source.h"

#include <stdlib.h>
#include <string.h>

#define PREFIX "user_"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
#define DIGITS "0123456789"

typedef struct token {
    const char *text;
    size_t length; /* 0 at the end */
    bool starts_line;
} token;

static bool is(token t, const char *word) {
    return t.length == strlen(word) && memcmp(t.text, word, t.length) == 0;
}

static bool is_one_of(token t, const char *characters) {
    return t.length > 0 && strchr(characters, *t.text);
}

/* Of a backslash that joins two lines; else 0. */
static size_t splice_length(const char *at) {
    return *at != '\\' ? 0 : at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 0;
}

/* Of the white space or comment at `at`; else 0. */
static size_t blank_length(const char *at) {
    if (at[0] == '/' && at[1] == '/')
        return strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? (size_t)(end + 2 - at) : strlen(at);
    }
    return *at && strchr(" \t\r\n\f\v", *at) ? 1 : splice_length(at);
}

static size_t quoted_length(const char *at) {
    size_t length = 1;
    while (at[length] && at[length] != *at && at[length] != '\n')
        length += at[length] == '\\' && at[length + 1] ? 2 : 1;
    return length + (at[length] == *at);
}

static token token_after(token before) {
    token t = {before.text + before.length, 0, before.length == 0};
    for (size_t blank; (blank = blank_length(t.text)); t.text += blank)
        t.starts_line |= *t.text == '\n';
    if (*t.text == '"' || *t.text == '\'')
        t.length = quoted_length(t.text);
    else if (*t.text)
        t.length = strspn(t.text, strchr(DIGITS, *t.text) ? LETTERS DIGITS "." : LETTERS DIGITS);
    t.length += t.length == 0 && *t.text;
    return t;
}

static bool is_among(token t, const char *const *words) {
    while (*words && !is(t, *words))
        words++;
    return *words != nullptr;
}

static bool may_be_renamed(token t) {
    static const char *const kept[] = {"state",  "identity", "lift", "combine", "finish",
                                       "struct", "union",    "enum", nullptr};
    return is_one_of(t, LETTERS) && *t.text != '_' && !is_among(t, kept);
}

/* Of `scalars` or of a vector type. None of our own names is one. */
static bool may_be_a_member(token t) {
    static const char *const members[] = {"at", "lo", "hi", "even", "odd", nullptr};
    return is_among(t, members) || strspn(t.text, "xyzw") == t.length ||
           (*t.text == 's' && strspn(t.text + 1, DIGITS "abcdef") == t.length - 1);
}

typedef struct position {
    int depth; /* of brackets of any kind */
    bool in_initialiser;
    bool in_enum; /* so braces hold its constants */
} position;

static bool is_declared_between(position at, token before, token after) {
    if (at.in_initialiser)
        return false;
    if (at.depth == 1 && at.in_enum)
        return is_one_of(before, "{,");
    return at.depth == 0 && is_one_of(after, "([{=,;");
}

static void advance(position *at, token t) {
    if (at->depth == 0) {
        at->in_initialiser = is(t, "=") || (at->in_initialiser && !is_one_of(t, ",;"));
        at->in_enum = is(t, "enum") || (at->in_enum && !is_one_of(t, "([;"));
    }
    at->depth += is_one_of(t, "([{") - is_one_of(t, ")]}");
}

static size_t list_declared(const char *source, token *names) {
    size_t count = 0;
    position at = {};
    bool in_directive = false;
    token before = {.text = source};
    for (token t = token_after(before), after; t.length; before = t, t = after) {
        after = token_after(t);
        in_directive = t.starts_line ? is(t, "#") : in_directive;
        if (may_be_renamed(t) &&
            (in_directive ? is(before, "define")
                          : is_declared_between(at, before, after) && !may_be_a_member(t)))
            names[count++] = t;
        if (!in_directive)
            advance(&at, t);
    }
    return count;
}

static int compare_tokens(const void *left, const void *right) {
    const token *a = left, *b = right;
    return a->length == b->length  ? memcmp(a->text, b->text, a->length)
           : a->length < b->length ? -1
                                   : 1;
}

static void copy_renaming(char *out, const char *source, const token *names, size_t count) {
    const char *copied = source;
    for (token t = token_after((token){.text = source}); t.length; t = token_after(t)) {
        if (!bsearch(&t, names, count, sizeof *names, compare_tokens))
            continue;
        memcpy(out, copied, (size_t)(t.text - copied));
        out += t.text - copied;
        memcpy(out, PREFIX, sizeof PREFIX);
        out += strlen(PREFIX);
        copied = t.text;
    }
    memcpy(out, copied, strlen(copied) + 1);
}

char *isolate_user_source(const char *source) {
    if (strncmp(source, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        source += strlen(BYTE_ORDER_MARK);
    const size_t most_names = strlen(source) / 2 + 1;
    token *names = malloc(most_names * sizeof *names);
    char *isolated = names ? malloc(strlen(source) + most_names * strlen(PREFIX) + 1) : nullptr;
    if (isolated) {
        const size_t count = list_declared(source, names);
        qsort(names, count, sizeof *names, compare_tokens);
        copy_renaming(isolated, source, names, count);
    }
    free(names);
    return isolated;
}
