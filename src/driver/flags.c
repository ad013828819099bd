#include "driver/flags.h"

#include "driver/failure.h"

#include <stdio.h>
#include <string.h>

constexpr int HELP_COLUMN = 30;

const flag *flag_find(const flag *table, const char *word, span *value) {
    if (strncmp(word, "--", 2) != 0)
        return nullptr;
    const char *name = word + 2;
    size_t length = strcspn(name, "=");
    for (const flag *each = table; each->name; each++) {
        if (strlen(each->name) != length || strncmp(each->name, name, length) != 0)
            continue;
        if (name[length] == '=')
            *value = span_of(name + length + 1);
        else
            *value = each->values ? (span){} : span_of("true");
        return each;
    }
    return nullptr;
}

bool flag_set(const flag *which, void *settings, span value) {
    if (!value.at)
        return fail("--%s needs a value, as in --%s=%s", which->name, which->name, which->values);
    if (which->parse(settings, value.length ? value : span_of(which->initial)))
        return true;
    return fail_in("--%s=%.*s", which->name, SPAN_ARGS(value));
}

void flags_reset(const flag *table, void *settings) {
    for (const flag *each = table; each->name; each++)
        each->parse(settings, span_of(each->initial));
}

void flags_print_help(const char *title, const flag *table) {
    if (title)
        printf("\n%s:\n", title);
    for (const flag *each = table; each->name; each++) {
        if (!each->help)
            continue;
        int column = printf("  --%s%s%s", each->name, each->values ? "=" : "",
                            each->values ? each->values : "");
        for (span rest = span_of(each->help), line; span_next(&rest, '\n', &line); column = 0) {
            if (column == 0 || column >= HELP_COLUMN)
                printf("\n%*s", HELP_COLUMN, "");
            else
                printf("%*s", HELP_COLUMN - column, "");
            printf("%.*s", SPAN_ARGS(line));
        }
        if (each->values && *each->initial)
            printf(" [%s]", each->initial);
        putchar('\n');
    }
}

bool fail_unknown_flag(const char *word, const char *command) {
    return fail("%s is not a flag of `tenred %s`; --help lists them", word, command);
}

bool asks_for_help(int argc, char **argv) {
    for (int i = 0; i < argc; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return true;
    return false;
}
