/* `tenred plan`: takes the words of `tenred bench`, and shows each case's plan. */
#include "driver/bench/runner.h"
#include "driver/commands.h"
#include "driver/failure.h"

#include <stdlib.h>
#include <string.h>

typedef struct planner {
    int64_t source_launch; /* or -1 for the plan */
    int64_t case_count;
    case_filter filter;
    int exit_status;          /* if the run stops early */
    engine_settings settings; /* with which the engine was opened */
    bool prepared;
    tenred_engine *engine;
    script script;
    problem problem;
} planner;

static void print_help() {
    puts("usage: tenred plan [flags] SRC:DST...\n\n"
         "Shows how a reduction would run: the collapsed shape, the phases, the scratchpads, the\n"
         "work sizes and the defines. It takes any line of `tenred bench`. With --profile and no\n"
         "--engine, it plans for a typical device of that kind, and needs none.\n\n"
         "  tenred plan --alg=mean --sdt=f16 --stag=aBx16b 64x256x56x56:1x256x1x1\n"
         "  tenred plan --profile=nvidia --source 16384x4096:1x4096\n\n"
         "  --source[=N]                print the OpenCL C program of launch N instead [0]\n"
         "  --match=REGEX               only the cases whose line matches");
    flags_print_help("The reduction (results are f32 by default, and indices s64)",
                     reduction_flags);
    flags_print_help("Its tensors", layout_flags);
    flags_print_help("The device", engine_flags);
}

static bool open_engine(planner *p, const bench_case *c) {
    engine_settings wanted = c->engine;
    wanted.params.plan_only =
        wanted.params.profile != TENRED_PROFILE_AUTO && wanted.params.kind == TENRED_DEVICE_DEFAULT;
    if (p->engine && engine_settings_equal(&p->settings, &wanted) &&
        p->prepared == c->settings.prepared)
        return true;
    tenred_engine_destroy(p->engine);
    p->engine = nullptr;
    p->settings = wanted;
    p->prepared = c->settings.prepared;
    return engine_open(&wanted, &p->engine);
}

static bool plan_case(void *context, const bench_case *c) {
    planner *p = context;
    if (!filter_update(&p->filter, c)) {
        p->exit_status = EXIT_USAGE;
        return false;
    }
    if (!filter_keeps(&p->filter, c))
        return true;
    tenred_primitive_desc *pd;
    if (!open_engine(p, c) || !problem_from_shapes(&p->problem, &c->request, &c->shapes) ||
        (p->prepared && !succeeded(tenred_engine_prepare(p->engine, &p->problem.desc))) ||
        !succeeded(tenred_primitive_desc_create(&pd, p->engine, &p->problem.desc)))
        return false;
    if (p->case_count > 1)
        printf("\n// %s\n", c->line);
    bool ok = p->source_launch < 0 ? print_desc_text(pd, TENRED_TEXT_PLAN, 0)
                                   : print_desc_text(pd, TENRED_TEXT_SOURCE, (int)p->source_launch);
    tenred_primitive_desc_destroy(pd);
    return ok;
}

static bool take_words(planner *p, int argc, char **argv) {
    p->source_launch = -1;
    int kept = 0;
    for (int i = 0; i < argc; i++) {
        span value = span_of(argv[i]);
        if (span_is(value, "--source"))
            p->source_launch = 0;
        else if (!span_drop_prefix(&value, "--source="))
            argv[kept++] = argv[i];
        else if (!parse_integer(value, 0, INT_MAX, &p->source_launch))
            return fail_in("%s", argv[i]);
    }
    return script_load(&p->script, kept, argv) && cases_count(&p->script, "plan", &p->case_count) &&
           (p->case_count > 0 ||
            fail("there is no problem to plan; `tenred plan --help` shows some"));
}

int plan_command(int argc, char **argv) {
    if (asks_for_help(argc, argv)) {
        print_help();
        return EXIT_DONE;
    }
    planner *p = calloc(1, sizeof *p);
    if (!p) {
        failure_set("the host is out of memory");
        return failure_report(EXIT_FAILED);
    }
    int status = EXIT_DONE;
    p->exit_status = EXIT_FAILED;
    if (!take_words(p, argc, argv))
        status = failure_report(EXIT_USAGE);
    else if (!cases_visit(&p->script, plan_case, p))
        status = failure_report(p->exit_status);
    filter_free(&p->filter);
    tenred_engine_destroy(p->engine);
    script_free(&p->script);
    free(p);
    return status;
}
