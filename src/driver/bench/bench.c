/* `tenred bench`: runs each case, and keeps the score. */
#include "driver/bench/runner.h"
#include "driver/commands.h"
#include "driver/failure.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

constexpr int QUIET_SECONDS = 1; /* before progress is shown */

static const char *const outcome_names[OUTCOME_COUNT] = {
    "PASSED", "SKIPPED", "MISTRUSTED", "UNIMPLEMENTED", "INVALID_ARGUMENTS", "FAILED", "LISTED",
};

typedef struct bench {
    script script;
    runner runner;
    int exit_status; /* if the run stops early */

    case_filter filter;
    const char *announced_template;

    double start;
    int64_t planned, seen, tests, outcomes[OUTCOME_COUNT];
    bool at_terminal, progress_shown;

    int64_t timed;
    double log_shares, worst_share;
    char *worst;
} bench;

static void print_help() {
    puts("usage: tenred bench [flags] SRC:DST...\n\n"
         "Checks reductions against a plain reference, or times them against the fastest plain\n"
         "read of as many bytes. A problem is two shapes, as in 8x16x7:8x1x7, and then perhaps\n"
         "_n\"a name\". A flag holds until it is changed, and each problem runs every combination\n"
         "of the comma lists, as in oneDNN's benchdnn.\n\n"
         "  tenred bench --alg=sum,max --sdt=f32,bf16 --stag=abx,aBx16b 2x17x5x7:2x1x5x7\n"
         "  tenred bench --mode=P --alg=mean+var --sdt=f16 50432x768:50432x1\n\n"
         "The exit status is 1 if a case fails, or is unimplemented or invalid, and 2 for a wrong\n"
         "command line.\n\n"
         "Cases:\n"
         "  --batch=FILE                read further words from a file\n"
         "  --random=N                  N random problems, drawn by --seed\n"
         "  --reset                     restore the flags of the reduction and its tensors");
    flags_print_help("The reduction (results are f32 by default, and indices s64)",
                     reduction_flags);
    flags_print_help("Its tensors", layout_flags);
    flags_print_help("The run", mode_flags);
    flags_print_help(nullptr, bench_flags);
    flags_print_help("The device", engine_flags);
}

static int64_t bad_cases(const bench *b) {
    return b->outcomes[FAILED] + b->outcomes[UNIMPLEMENTED] + b->outcomes[INVALID_ARGUMENTS];
}

static void hide_progress(bench *b) {
    if (b->progress_shown)
        fputs("\r\033[K", stderr);
    b->progress_shown = false;
}

static void show_progress(bench *b) {
    double elapsed = seconds_now() - b->start;
    if (!b->at_terminal || elapsed < QUIET_SECONDS)
        return;
    int64_t left = llround(elapsed / b->seen * (b->planned - b->seen));
    /* The cursor goes back, so that other output is written over this. */
    fprintf(stderr, "\033[K%" PRId64 "/%" PRId64 ", %" PRId64 " bad, %" PRId64 ":%02d left\r",
            b->seen, b->planned, bad_cases(b), left / 60, (int)(left % 60));
    b->progress_shown = true;
}

static void report_timing(bench *b, const bench_case *c, perf_result *perf) {
    perf->name = c->shapes.name;
    perf->line = c->line;
    if (b->announced_template != c->settings.perf_template)
        perf_print_header(stdout, c->settings.perf_template);
    b->announced_template = c->settings.perf_template;
    perf_print(stdout, c->settings.perf_template, perf);

    double share = perf->limit / perf->time.median;
    b->log_shares += log(share);
    if (b->timed++ == 0 || share < b->worst_share) {
        b->worst_share = share;
        free(b->worst);
        b->worst = strdup(*perf->name ? perf->name : perf->line);
    }
}

static bool run_case(void *context, const bench_case *c) {
    bench *b = context;
    b->seen++;
    if (!filter_update(&b->filter, c))
        return false;
    if (!filter_keeps(&b->filter, c))
        return true;
    perf_result perf = {.index = b->tests++};
    if (perf.index < c->settings.start) {
        b->outcomes[SKIPPED]++;
        return true;
    }
    bool only_lists = c->settings.mode & MODE_LIST;
    if (!only_lists && !runner_prepare(&b->runner, c)) {
        b->exit_status = EXIT_FAILED;
        return false;
    }
    if (c->settings.verbosity >= 1) {
        hide_progress(b);
        printf("run: %s\n", c->line);
        fflush(stdout);
    }
    double start = seconds_now();
    outcome result = only_lists ? LISTED : runner_run(&b->runner, c, &perf);
    b->outcomes[result]++;

    hide_progress(b);
    if (result != PASSED && result != LISTED) {
        fail_at(c->place);
        printf("  %s\n", failure_text());
    }
    printf("%" PRId64 ":%s (%.0f ms) __REPRO: %s\n", perf.index, outcome_names[result],
           (seconds_now() - start) * 1e3, c->line);
    if (perf.time.median > 0)
        report_timing(b, c, &perf);
    fflush(stdout);
    show_progress(b);
    return true;
}

static void print_summary(const bench *b) {
    if (b->timed > 0 && b->runner.station.device)
        printf("share of the limit on %s: geometric mean %.1f%% of %" PRId64
               ", worst %.1f%% (%s)\n",
               b->runner.station.device->name, 100 * exp(b->log_shares / b->timed), b->timed,
               100 * b->worst_share, b->worst ? b->worst : "");
    printf("tests:%" PRId64, b->tests);
    for (int i = 0; i < OUTCOME_COUNT; i++) {
        putchar(' ');
        for (const char *letter = outcome_names[i]; *letter; letter++)
            putchar(tolower((unsigned char)*letter));
        printf(":%" PRId64, b->outcomes[i]);
    }
    printf("\ntotal: %.2fs\n", seconds_now() - b->start);
}

static int run_script(bench *b, int argc, char **argv) {
    b->exit_status = EXIT_USAGE;
    b->start = seconds_now();
    b->at_terminal = isatty(STDERR_FILENO);
    bool ok =
        script_load(&b->script, argc, argv) && cases_count(&b->script, "bench", &b->planned) &&
        (b->planned > 0 || fail("there is no problem to run; `tenred bench --help` shows some")) &&
        cases_visit(&b->script, run_case, b);
    hide_progress(b);
    if (!ok)
        return failure_report(b->exit_status);
    print_summary(b);
    return bad_cases(b) ? EXIT_FAILED : EXIT_DONE;
}

int bench_command(int argc, char **argv) {
    if (asks_for_help(argc, argv)) {
        print_help();
        return EXIT_DONE;
    }
    bench *b = calloc(1, sizeof *b);
    if (!b) {
        failure_set("the host is out of memory");
        return failure_report(EXIT_FAILED);
    }
    int status = run_script(b, argc, argv);
    filter_free(&b->filter);
    runner_close(&b->runner);
    script_free(&b->script);
    free(b->worst);
    free(b);
    return status;
}
