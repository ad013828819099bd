#include "driver/bench/script.h"

#include "driver/failure.h"
#include "driver/words.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A batch file that is being read, and those that led to it. */
typedef struct source {
    const struct source *parent;
    const char *path;
    struct stat identity;
    int depth;
} source;

typedef struct cursor {
    char *at;
    int line;
} cursor;

bool fail_at(const word *w) {
    return w->file ? fail_in("%s:%d", w->file, w->line) : false;
}

static bool append(script *s, word w) {
    if (s->count == MAX_WORDS)
        return fail("the batch files expand to more than %d words", MAX_WORDS);
    if (s->count == s->capacity) {
        word *grown = realloc(s->words, (2 * s->capacity + 64) * sizeof *grown);
        if (!grown)
            return fail_for_memory();
        s->words = grown;
        s->capacity = 2 * s->capacity + 64;
    }
    s->words[s->count++] = w;
    return true;
}

static bool ends_line(char c) {
    return c == '\n' || c == '\r' || c == '\0';
}

static void step(cursor *c) {
    c->line += c->at[0] == '\n' || (c->at[0] == '\r' && c->at[1] != '\n');
    c->at++;
}

static void skip_space(cursor *c) {
    while (isspace((unsigned char)*c->at))
        step(c);
}

static void skip_comment(cursor *c) {
    if (*c->at == '#')
        c->at += strcspn(c->at, "\r\n");
}

static bool joins_lines(const char *at) {
    return *at == '\\' && ends_line(at[1 + strspn(at + 1, " \t")]);
}

static void skip_to_word(cursor *c) {
    for (skip_space(c); *c->at == '#' || joins_lines(c->at); skip_space(c))
        c->at += strcspn(c->at, "\r\n");
}

/* Terminates the word in place. As in a shell, double quotes keep spaces and go themselves. */
static bool cut_word(cursor *c) {
    char *out = c->at;
    bool quoted = false;
    while (quoted ? !ends_line(*c->at)
                  : *c->at && *c->at != '#' && !isspace((unsigned char)*c->at)) {
        if (!quoted && joins_lines(c->at)) {
            step(c);
            skip_space(c);
        } else if (*c->at == '"') {
            quoted = !quoted;
            c->at++;
        } else {
            *out++ = *c->at++;
        }
    }
    skip_comment(c);
    if (*c->at)
        step(c);
    *out = '\0';
    return !quoted || fail("a quote is not closed on its line");
}

static bool read_text(script *s, FILE *file, char **text) {
    size_t size = 0;
    for (size_t capacity = 4096;; capacity *= 2) {
        char *grown = realloc(*text, capacity + 1);
        if (!grown)
            return fail_for_memory();
        *text = grown;
        size += fread(grown + size, 1, capacity - size, file);
        grown[size] = '\0';
        if (ferror(file))
            return fail("%s", strerror(errno));
        if (strlen(grown) < size)
            return fail("it holds a zero byte; save it as UTF-8 text, not as UTF-16");
        if (s->bytes_read + size > MAX_BATCH_BYTES)
            return fail("the batch files expand to more than %d MiB", MAX_BATCH_BYTES >> 20);
        if (size < capacity)
            break;
    }
    s->bytes_read += size;
    return true;
}

/* As given, and then beside each file that led here. `path` has room for PATH_MAX. */
static FILE *open_batch(const char *name, const source *parent, char *path) {
    snprintf(path, PATH_MAX, "%s", name);
    FILE *file = fopen(name, "rb");
    for (; !file && errno == ENOENT && parent && *name != '/'; parent = parent->parent) {
        const char *slash = strrchr(parent->path, '/');
        int folder = slash ? (int)(slash + 1 - parent->path) : 0;
        if (snprintf(path, PATH_MAX, "%.*s%s", folder, parent->path, name) < PATH_MAX)
            file = fopen(path, "rb");
    }
    return file;
}

static bool check_nesting(const source *from) {
    for (const source *outer = from->parent; outer; outer = outer->parent)
        if (outer->identity.st_dev == from->identity.st_dev &&
            outer->identity.st_ino == from->identity.st_ino)
            return fail("the file includes itself");
    return from->depth <= MAX_BATCH_DEPTH || fail("files nest more than %d deep", MAX_BATCH_DEPTH);
}

static bool read_batch(script *s, const char *name, source *from, char **text) {
    char path[PATH_MAX];
    if (s->owned_count == COUNT_OF(s->owned))
        return fail("batch files are read more than %d times", MAX_BATCH_FILES);
    FILE *file = open_batch(name, from->parent, path);
    if (!file)
        return fail("%s", strerror(errno));
    char **owned = &s->owned[s->owned_count];
    s->owned_count += 2;
    from->path = owned[0] = strdup(path);
    bool ok = ((from->path && fstat(fileno(file), &from->identity) == 0) ||
               fail("%s", strerror(errno))) &&
              check_nesting(from) && read_text(s, file, &owned[1]);
    fclose(file);
    *text = owned[1];
    return ok;
}

static bool add_word(script *s, word w, const source *parent) {
    if (strncmp(w.text, "--batch=", strlen("--batch=")) != 0)
        return append(s, w) || fail_at(&w);
    source from = {.parent = parent, .depth = parent ? parent->depth + 1 : 1};
    cursor c = {nullptr, 1};
    if (!read_batch(s, strchr(w.text, '=') + 1, &from, &c.at)) {
        failure_prefix("%s", w.text);
        return fail_at(&w);
    }
    if (strncmp(c.at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        c.at += strlen(BYTE_ORDER_MARK);
    for (skip_to_word(&c); *c.at; skip_to_word(&c)) {
        word next = {c.at, from.path, c.line};
        if (!cut_word(&c))
            return fail_at(&next);
        if (!add_word(s, next, &from))
            return false;
    }
    return true;
}

static bool names_cases(const char *text) {
    span rest = span_of(text);
    return *text != '-' || span_drop_prefix(&rest, "--batch=") ||
           span_drop_prefix(&rest, "--random=");
}

static bool add_words(script *s, char **argv, int begin, int end) {
    for (int i = begin; i < end; i++)
        if (!add_word(s, (word){.text = argv[i]}, nullptr))
            return false;
    return true;
}

bool script_load(script *s, int argc, char **argv) {
    /* Not every shell drops the comment of a pasted line. */
    for (int i = 0; i < argc; i++)
        argc = argv[i][0] == '#' ? i : argc;
    /* Flags after the last problem would hold for nothing, so they go before the problems. */
    int first = 0, end = argc;
    while (first < argc && !names_cases(argv[first]))
        first++;
    while (end > first && !names_cases(argv[end - 1]))
        end--;
    for (int i = first; i < end && end < argc; i++)
        if (!names_cases(argv[i]))
            return fail("%s comes after the last problem; put it before those that it is for",
                        argv[end]);
    return add_words(s, argv, 0, first) && add_words(s, argv, end, argc) &&
           add_words(s, argv, first, end);
}

void script_free(script *s) {
    while (s->owned_count > 0)
        free(s->owned[--s->owned_count]);
    free(s->words);
    memset(s, 0, sizeof *s);
}
