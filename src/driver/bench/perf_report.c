#include "driver/bench/perf_report.h"

#include "driver/failure.h"
#include "driver/words.h"

#include <inttypes.h>
#include <string.h>

#define FIELD_NAMES "idx|name|prb|impl|engine|time|bw|iobytes|ctime|limit|share|empty"
#define CSV_HEADER                                                                                 \
    "perf,device,schedule,name,problem,bytes,ms,GB/s,limit ms,share %,empty kernel ms"
#define CSV_TEMPLATE                                                                               \
    "perf,%engine%,%impl%,%name%,%prb%,%iobytes%,%time%,%Gbw%,%limit%,%share%,%empty%"

typedef enum field_name {
    FIELD_INDEX,
    FIELD_NAME,
    FIELD_LINE,
    FIELD_SCHEDULE,
    FIELD_DEVICE,
    FIELD_TIME,
    FIELD_BANDWIDTH,
    FIELD_BYTES,
    FIELD_CREATION,
    FIELD_LIMIT,
    FIELD_SHARE,
    FIELD_EMPTY,
} field_name;

/* A case whose limit is below this many empty kernels is bound by the launch. */
constexpr int LAUNCH_BOUND = 2;

typedef struct field {
    int name;
    char statistic; /* -, 0 or +; otherwise the median */
    double unit;
} field;

static bool parse_field(span text, field *out) {
    *out = (field){.unit = 1};
    for (; text.length && strchr("-0+KMG", *text.at); text.at++, text.length--) {
        if (strchr("-0+", *text.at))
            out->statistic = *text.at;
        else
            out->unit = *text.at == 'K' ? 1e3 : *text.at == 'M' ? 1e6 : 1e9;
    }
    return parse_choice(text, FIELD_NAMES, &out->name);
}

/* A spreadsheet takes a field that starts with one of these signs for a formula. An apostrophe
 * keeps a name text; a space does so for flags, and still pastes. */
static void print_text(FILE *out, const char *text, bool as_csv, char shield) {
    if (!as_csv) {
        fputs(text, out);
        return;
    }
    fputc('"', out);
    const char *start = text + strspn(text, " \t");
    if (*start && strchr("=+-@", *start))
        fputc(shield, out);
    for (; *text; text++)
        fprintf(out, *text == '"' ? "%c\"" : "%c", *text);
    fputc('"', out);
}

static void print_field(FILE *out, field f, const perf_result *r, bool as_csv) {
    double time = f.statistic == '-'   ? r->time.least
                  : f.statistic == '0' ? r->time.mean
                  : f.statistic == '+' ? r->time.most
                                       : r->time.median;
    double number = 0;
    switch ((field_name)f.name) {
    case FIELD_INDEX: fprintf(out, "%" PRId64, r->index); return;
    case FIELD_NAME: print_text(out, r->name, as_csv, '\''); return;
    case FIELD_LINE: print_text(out, r->line, as_csv, ' '); return;
    case FIELD_SCHEDULE: print_text(out, r->schedule, as_csv, '\''); return;
    case FIELD_DEVICE: print_text(out, r->device, as_csv, '\''); return;
    case FIELD_BYTES: fprintf(out, "%.15g", r->bytes / f.unit); return;
    case FIELD_TIME: number = time * 1e3; break;
    case FIELD_BANDWIDTH: number = r->bytes / time; break;
    case FIELD_CREATION: number = r->creation * 1e3; break;
    case FIELD_LIMIT: number = r->limit * 1e3; break;
    case FIELD_SHARE: number = 100 * r->limit / time; break;
    case FIELD_EMPTY: number = r->empty * 1e3; break;
    }
    fprintf(out, "%g", number / f.unit);
}

/* Without a result, only checks the template. Text and fields alternate between % signs. */
static bool fill_template(FILE *out, const char *template, const perf_result *r) {
    bool is_field = false, as_csv = strchr(template, ',') != nullptr;
    for (span rest = span_of(template), piece; span_next(&rest, '%', &piece);
         is_field = !is_field) {
        field f;
        if (is_field && !rest.at)
            return fail("a %% is not closed; %%%% is a percent sign");
        if (is_field && piece.length && !parse_field(piece, &f))
            return false;
        if (r && is_field && piece.length)
            print_field(out, f, r, as_csv);
        else if (r)
            fprintf(out, "%.*s", SPAN_ARGS(is_field ? span_of("%") : piece));
    }
    return true;
}

bool perf_template_check(const char *template) {
    return fill_template(nullptr, template, nullptr);
}

void perf_print_header(FILE *out, const char *template) {
    if (strcmp(template, "csv") == 0)
        fprintf(out, "%s\n", CSV_HEADER);
}

static void print_default(FILE *out, const perf_result *r) {
    double time = r->time.median;
    fprintf(out, "perf %10.2f us %8.1f GB/s  limit %10.2f us %6.1f%%  %-12s %s", time * 1e6,
            r->bytes / time * 1e-9, r->limit * 1e6, 100 * r->limit / time, r->schedule,
            *r->name ? r->name : r->line);
    if (r->limit < LAUNCH_BOUND * r->empty)
        fprintf(out, "  (%.2fx an empty kernel)", time / r->empty);
}

void perf_print(FILE *out, const char *template, const perf_result *result) {
    if (strcmp(template, "def") == 0)
        print_default(out, result);
    else
        fill_template(out, strcmp(template, "csv") == 0 ? CSV_TEMPLATE : template, result);
    fputc('\n', out);
}
