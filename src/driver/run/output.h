/* Result files, which appear whole or not at all. */
#ifndef TENRED_DRIVER_RUN_OUTPUT_H
#define TENRED_DRIVER_RUN_OUTPUT_H

#include "driver/run/result.h"

#include <limits.h>
#include <sys/types.h>

typedef struct output {
    const char *path; /* as the user gave it; - is standard output */
    enum {
        OUTPUT_NEW,
        OUTPUT_REPLACES,
        OUTPUT_STREAM,
        OUTPUT_STDOUT
    } kind;
    char resolved[PATH_MAX]; /* absolute, and through any links */
    mode_t mode;
} output;

/* Checks, before any work is done, that a file can go at `path`. Creates nothing. */
bool output_plan(output *out, const char *path);
bool output_holds(const output *out, tenred_type type);
bool output_is_file(const output *out, FILE *file);
bool outputs_collide(const output *a, const output *b);

/* Writes every result beside its place, and only then moves them in. */
bool outputs_write(const output *outputs, const result *results, int count);

#endif
