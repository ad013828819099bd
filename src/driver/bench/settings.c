#include "driver/bench/settings.h"

#include "driver/bench/perf_report.h"
#include "driver/failure.h"

#include <ctype.h>
#include <string.h>

#define STREAM_CHOICES "in_order|out_of_order"
#define CACHE_CHOICES "none|all"
#define RANDOM_CHOICES "edge|speed"

static bench_settings *of(void *settings) {
    return settings;
}

static bool set_mode(void *s, span value) {
    static const char letters[] = MODE_LETTERS;
    of(s)->mode = 0;
    for (size_t i = 0; i < value.length; i++) {
        const char *letter = strchr(letters, toupper((unsigned char)value.at[i]));
        if (!letter)
            return fail("'%c' is none of the letters " MODE_LETTERS, value.at[i]);
        of(s)->mode |= 1U << (letter - letters);
    }
    return true;
}

static bool set_stream_kind(void *s, span value) {
    span_drop_prefix(&value, "def");
    return parse_choice(value.length ? value : span_of("in_order"), STREAM_CHOICES,
                        &of(s)->out_of_order);
}

static bool set_prepared(void *s, span value) {
    return parse_bool(value, &of(s)->prepared);
}

static bool set_fills(void *s, span value) {
    return parse_integer(value, 1, 1000000, &of(s)->fills);
}

static bool set_guards(void *s, span value) {
    return parse_bool(value, &of(s)->guards);
}

static bool set_cold_cache(void *s, span value) {
    return parse_choice(value, CACHE_CHOICES, &of(s)->cold_cache);
}

const flag mode_flags[] = {
    {"mode", "LETTERS", "C",
     "C check, P time and check what was timed, F time briefly,\n"
     "B same bits twice, R run, I create, L list",
     .parse = set_mode},
    {"stream-kind", "KIND", "in_order", "or out_of_order", .parse = set_stream_kind},
    {"prepared", "BOOL", "false", "run on the general programs of tenred_engine_prepare()",
     .parse = set_prepared},
    {"fills", "N", "3", "sets of data in mode C: dense, exact, special, and then more of each",
     .parse = set_fills},
    {"guards", "BOOL", "true", "poison round each buffer; without it, a sanitizer sees more",
     .parse = set_guards},
    {"cold-cache", CACHE_CHOICES, "all", "time on enough copies to pass the caches",
     .parse = set_cold_cache},
    {},
};

static bool set_verbosity(void *s, span value) {
    return parse_integer(value, 0, INT64_MAX, &of(s)->verbosity);
}

static bool set_match(void *s, span value) {
    of(s)->match = value.at;
    return true;
}

static bool set_start(void *s, span value) {
    return parse_integer(value, 0, INT64_MAX, &of(s)->start);
}

static bool set_fixed_calls(void *s, span value) {
    of(s)->fixed_calls = 0;
    return !value.length || parse_integer(value, 0, 1000000, &of(s)->fixed_calls);
}

static bool set_max_ms(void *s, span value) {
    of(s)->max_ms = 0;
    return !value.length || (parse_real(value, &of(s)->max_ms) &&
                             (of(s)->max_ms > 0 || fail("the time must be above 0")));
}

static bool set_perf_template(void *s, span value) {
    of(s)->perf_template = value.at;
    return perf_template_check(value.at);
}

static bool set_save_folder(void *s, span value) {
    of(s)->save_folder = value.at;
    return true;
}

static bool set_random_kind(void *s, span value) {
    return parse_choice(value, RANDOM_CHOICES, &of(s)->random_kind);
}

static bool parse_bytes(span text, int64_t *bytes) {
    static const char units[] = "KMG";
    const char *unit =
        text.length ? strchr(units, toupper((unsigned char)text.at[text.length - 1])) : nullptr;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    text.length -= unit != nullptr;
    if (!parse_integer(text, 1, INT64_C(1) << (40 - shift), bytes))
        return false;
    *bytes <<= shift;
    return true;
}

static bool set_random_bytes(void *s, span value) {
    int64_t *bytes = of(s)->random_bytes;
    span ends[2];
    int count;
    bytes[0] = bytes[1] = 0;
    if (!value.length)
        return true;
    return span_split(value, ':', ends, 2, &count) && parse_bytes(ends[0], &bytes[0]) &&
           parse_bytes(ends[count - 1], &bytes[1]) &&
           (bytes[0] <= bytes[1] || fail("the least comes first"));
}

static bool set_random_group(void *s, span value) {
    return parse_integer(value, 1, INT64_MAX, &of(s)->random_group);
}

static bool accept_anything(void *, span) {
    return true;
}

const flag bench_flags[] = {
    {"verbose", "N", "0", "or -vN: 1 names each case before it runs, 2 shows its plan too",
     .parse = set_verbosity},
    {"match", "REGEX", "", "only the cases whose line matches", .parse = set_match},
    {"start", "N", "0", "skip the cases before this one", .parse = set_start},
    {"fix-times-per-prb", "N", "", "calls in each timed round; by default up to 100",
     .parse = set_fixed_calls},
    {"max-ms-per-prb", "MS", "", "time for the rounds of a case: 500 in mode P, 20 in mode F",
     .parse = set_max_ms},
    {"perf-template", "def|csv|TEXT", "def",
     "TEXT may hold %idx%, %name%, %prb%, %impl%, %engine%, %time%,\n"
     "%limit%, %empty%, %ctime% (all in ms), %share%, %bw% and %iobytes%.\n"
     "After the first %, - 0 + pick min, mean, max, and K M G scale",
     .parse = set_perf_template},
    {"save", "DIR", "", "write the last source and results that ran as DIR/INDEX.src and .dst",
     .parse = set_save_folder},
    {"random-kind", RANDOM_CHOICES, "edge",
     "every feature and corner, or shapes that are worth timing", .parse = set_random_kind},
    {"random-bytes", "LEAST:MOST", "",
     "the size of their sources: 1:256K for edge, 32M:128M for speed", .parse = set_random_bytes},
    {"random-group", "N", "1", "shapes in a row that share algorithms, types and options",
     .parse = set_random_group},
    {"reduction", nullptr, "true", .parse = accept_anything},
    {},
};
