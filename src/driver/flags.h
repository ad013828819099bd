/* Tables of --name=value flags, from which both the parsing and --help come. */
#ifndef TENRED_DRIVER_FLAGS_H
#define TENRED_DRIVER_FLAGS_H

#include "driver/words.h"

typedef struct flag {
    const char *name;    /* without the dashes; NULL ends a table */
    const char *values;  /* as --help shows them; NULL for a switch, which alone means "true" */
    const char *initial; /* the default, which an empty value restores */
    const char *help;    /* NULL keeps the flag out of --help */
    bool (*parse)(void *settings, span value);
    bool keeps_commas; /* in `bench`, its commas do not list cases */
} flag;

/* The flag of `table` that a word names, with its value; or NULL. */
const flag *flag_find(const flag *table, const char *word, span *value);
/* A failure names the flag and the value. */
bool flag_set(const flag *which, void *settings, span value);
/* Gives every flag of the table its default. */
void flags_reset(const flag *table, void *settings);
void flags_print_help(const char *title, const flag *table);

/* Fails, with a message for a word that looks like a flag and is in no table. */
bool fail_unknown_flag(const char *word, const char *command);
bool asks_for_help(int argc, char **argv);

#endif
