/* A command line as one list of words, with the words of each --batch=FILE in its place. */
#ifndef TENRED_DRIVER_BENCH_SCRIPT_H
#define TENRED_DRIVER_BENCH_SCRIPT_H

#include <stddef.h>

constexpr int MAX_BATCH_DEPTH = 32;
constexpr int MAX_BATCH_FILES = 10000; /* each use of a file counts, here and below */
constexpr int MAX_BATCH_BYTES = 64 << 20;
constexpr int MAX_WORDS = 4000000;

typedef struct word {
    const char *text;
    const char *file; /* NULL on the command line */
    int line;
} word;

typedef struct script {
    word *words;
    size_t count, capacity;
    char *owned[2 * MAX_BATCH_FILES]; /* paths and contents */
    size_t owned_count, bytes_read;
} script;

/* The script starts as zeros. Free it even if this fails. */
bool script_load(script *s, int argc, char **argv);
void script_free(script *s);

/* Puts the word's file and line before the failure's reason, and is false. */
bool fail_at(const word *w);

#endif
