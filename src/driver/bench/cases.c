#include "driver/bench/cases.h"

#include "driver/bench/random.h"
#include "driver/failure.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int MAX_FLAGS = 64;

static const struct group {
    const flag *flags;
    size_t settings;  /* their place in a bench_case */
    bool of_problem;  /* they take lists, and --reset restores them */
    bool is_repeated; /* in a case's line */
} groups[] = {
    {mode_flags, offsetof(bench_case, settings), false, true},
    {bench_flags, offsetof(bench_case, settings), false, false},
    {engine_flags, offsetof(bench_case, engine), false, true},
    {reduction_flags, offsetof(bench_case, request), true, true},
    {layout_flags, offsetof(bench_case, request), true, true},
};

typedef struct setting {
    const struct group *group;
    const flag *flag;
    span list;
    int64_t count;
    span value, rest; /* the list's current element, and those after it */
} setting;

typedef struct expansion {
    setting settings[MAX_FLAGS];
    int setting_count;
    bench_case current;
    const char *command;
    int64_t case_count;
    bool (*visit)(void *context, const bench_case *c); /* NULL only counts */
    void *context;
} expansion;

/* Applies the list's next element. */
static bool advance(expansion *e, setting *s) {
    if (s->group->of_problem && !s->flag->keeps_commas && s->rest.at) {
        span_next(&s->rest, ',', &s->value);
    } else {
        s->value = s->rest;
        s->rest = (span){};
    }
    return flag_set(s->flag, (char *)&e->current + s->group->settings, s->value);
}

static bool restart(expansion *e, setting *s) {
    s->rest = s->list;
    return advance(e, s);
}

static bool set_list(expansion *e, setting *s, span list) {
    s->rest = s->list = list;
    s->count = 0;
    do {
        if (!advance(e, s))
            return false;
        s->count++;
    } while (s->rest.at);
    return s->count == 1 || restart(e, s);
}

static void reset_problem(expansion *e) {
    for (setting *s = e->settings; s < e->settings + e->setting_count; s++)
        if (s->group->of_problem && s->list.length)
            set_list(e, s, span_of(""));
}

/* For a shell, if the text holds anything that one would act on. */
static void print_quoted(FILE *out, span text, bool always) {
    bool is_plain = true, has_expansions = false;
    for (size_t i = 0; i < text.length; i++) {
        is_plain &= !strchr(" \t#&|;<>()*?[]{}~'", text.at[i]);
        has_expansions |= strchr("$`\\!\"", text.at[i]) != nullptr;
    }
    if (!has_expansions) {
        fprintf(out, is_plain && !always ? "%.*s" : "\"%.*s\"", SPAN_ARGS(text));
        return;
    }
    fputc('\'', out);
    for (size_t i = 0; i < text.length; i++)
        fprintf(out, text.at[i] == '\'' ? "%c\\''" : "%c", text.at[i]);
    fputc('\'', out);
}

static bool write_line(expansion *e) {
    size_t size;
    FILE *out = open_memstream(&e->current.line, &size);
    if (!out)
        return fail_for_memory();
    for (const setting *s = e->settings; s < e->settings + e->setting_count; s++) {
        if (!s->group->is_repeated || !s->value.length || span_is(s->value, s->flag->initial) ||
            !s->flag->help || strcmp(s->flag->name, "cache-dir") == 0)
            continue;
        fprintf(out, "--%s=", s->flag->name);
        print_quoted(out, s->value, false);
        fputc(' ', out);
    }
    char dims[SHAPES_TEXT_CAPACITY];
    format_shapes(&e->current.shapes, dims);
    fputs(dims, out);
    if (*e->current.shapes.name) {
        fputs("_n", out);
        print_quoted(out, span_of(e->current.shapes.name), true);
    }
    return fclose(out) == 0 || fail_for_memory();
}

static bool visit_current(expansion *e) {
    bool ok = write_line(e) && e->visit(e->context, &e->current);
    free(e->current.line);
    e->current.line = nullptr;
    return ok;
}

/* Counts like an odometer, and leaves every list at its start after the last combination. */
static bool next_combination(expansion *e) {
    for (setting *s = e->settings + e->setting_count - 1; s >= e->settings; s--) {
        if (s->rest.at)
            return advance(e, s);
        if (s->count > 1)
            restart(e, s);
    }
    return false;
}

static bool count_cases(expansion *e, int64_t count) {
    e->case_count += count;
    return e->case_count <= MAX_CASES || fail("there are more than %d cases", MAX_CASES);
}

static bool take_problem(expansion *e, const char *text) {
    if (!parse_shapes(text, &e->current.shapes))
        return false;
    int64_t count = 1;
    for (int i = 0; i < e->setting_count && count <= MAX_CASES; i++)
        count *= e->settings[i].count;
    if (!count_cases(e, count))
        return false;
    for (bool more = e->visit != nullptr; more; more = next_combination(e))
        if (!visit_current(e))
            return false;
    return true;
}

static bool take_word(expansion *e, const char *text);

/* On a copy of the settings, whose problem flags are the generator's alone. */
static bool take_random_problem(const expansion *e, expansion *copy, uint64_t seed, int64_t index) {
    char line[RANDOM_LINE_CAPACITY], *position;
    random_problem(&e->current.settings, seed, index, line);
    *copy = *e;
    reset_problem(copy);
    for (char *text = strtok_r(line, " ", &position); text;
         text = strtok_r(nullptr, " ", &position))
        if (!take_word(copy, text))
            return false;
    return true;
}

static bool take_random(expansion *e, span value) {
    int64_t count;
    if (!parse_integer(value, 0, MAX_CASES, &count))
        return fail_in("--random=%.*s", SPAN_ARGS(value));
    if (!count_cases(e, count))
        return false;
    expansion copy;
    for (int64_t i = 0; e->visit && i < count; i++)
        if (!take_random_problem(e, &copy, e->current.request.seed, i))
            return false;
    return true;
}

static setting *find_setting(expansion *e, const char *text, span *value) {
    for (const struct group *g = groups; g < groups + COUNT_OF(groups); g++) {
        const flag *found = flag_find(g->flags, text, value);
        for (setting *s = e->settings; found; s++)
            if (s->flag == found)
                return s;
    }
    return nullptr;
}

static bool take_word(expansion *e, const char *text) {
    span value = span_of(text);
    if (*text != '-')
        return take_problem(e, text);
    if (strcmp(text, "--reset") == 0) {
        reset_problem(e);
        return true;
    }
    if (span_drop_prefix(&value, "--random="))
        return take_random(e, value);
    if (strcmp(text, "--batch") == 0 || strcmp(text, "--random") == 0)
        return fail("%s needs a value, after =", text);
    span ignored;
    setting *s = span_drop_prefix(&value, "-v") ? find_setting(e, "--verbose", &ignored)
                                                : find_setting(e, text, &value);
    return s ? set_list(e, s, value) : fail_unknown_flag(text, e->command);
}

static bool expand(expansion *e, const script *words) {
    for (const struct group *g = groups; g < groups + COUNT_OF(groups); g++) {
        for (const flag *f = g->flags; f->name; f++) {
            setting *s = &e->settings[e->setting_count++];
            *s = (setting){.group = g, .flag = f};
            set_list(e, s, span_of(""));
        }
    }
    for (size_t i = 0; i < words->count; i++) {
        e->current.place = &words->words[i];
        if (!take_word(e, words->words[i].text))
            return fail_at(&words->words[i]);
    }
    return true;
}

bool cases_count(const script *s, const char *command, int64_t *count) {
    expansion e = {.command = command};
    bool ok = expand(&e, s);
    *count = e.case_count;
    return ok;
}

bool cases_visit(const script *s, bool (*visit)(void *context, const bench_case *c),
                 void *context) {
    expansion e = {.command = "", .visit = visit, .context = context};
    return expand(&e, s);
}

bool filter_update(case_filter *filter, const bench_case *c) {
    const char *pattern = c->settings.match;
    if (pattern == filter->pattern)
        return true;
    filter_free(filter);
    int error = regcomp(&filter->match, *pattern ? pattern : ".", REG_EXTENDED | REG_NOSUB);
    filter->pattern = error ? nullptr : pattern;
    char message[200];
    if (error)
        regerror(error, &filter->match, message, sizeof message);
    return !error || fail("--match=%s: %s", pattern, message);
}

bool filter_keeps(const case_filter *filter, const bench_case *c) {
    return regexec(&filter->match, c->line, 0, nullptr, 0) == 0;
}

void filter_free(case_filter *filter) {
    if (filter->pattern)
        regfree(&filter->match);
    filter->pattern = nullptr;
}
