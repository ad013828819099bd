/* `tenred bench` on a device: its outcomes, its timing modes, and its ties to the library. */
#include "command.h"

#include "driver/bench/cases.h"
#include "driver/check/rules.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenred/opencl.h>

static void each_outcome_has_its_exit_status(void **) {
    assert_all_pass(bench("--mode=C 3x100:3x1 --mode=R 3x100:3x1 --mode=I 3x100:3x1"), 3);
    assert_exit(bench("--engine=cpu:99 4:1"), EXIT_FAILED, "99");
    assert_exit(bench("1099511627776:1"), EXIT_DONE, "0:SKIPPED");

    write_text("cases", "3x100:2x1\n--stag=abc 3x100:3x1\n--stag= 3x100:3x1");
    assert_exit(bench("--batch=cases"), EXIT_FAILED, "cases:2: tag \"abc\"");
    assert_int_equal(summary_count("invalid_arguments"), 2);
    assert_int_equal(summary_count("passed"), 1);
    assert_exit(call(devices_command, "%s", ""), EXIT_DONE, "(default)");
}

static void a_reducer_is_checked_against_the_named_algorithm(void **) {
    const char *reducer = "--reducer=" TENRED_SOURCE_DIR "/benchmarks/sum.cl";
    assert_all_pass(bench("%s --fills=2 3x100:3x1", reducer), 1);
    assert_exit(bench("%s --alg=mean 3x100:3x1", reducer), EXIT_FAILED, "0:FAILED");
    assert_exit(bench("%s --alg=custom 3x100:3x1", reducer), EXIT_DONE, "0:MISTRUSTED");
    assert_exit(bench("--reducer=absent.cl 3x100:3x1"), EXIT_FAILED, "absent.cl: No such file");
}

static void timing_reports_what_it_moved(void **) {
    /* A post-op that adds to the destination, and a source that repeats its rows. */
    assert_all_pass(bench("--mode=PF --max-ms-per-prb=5 --perf-template=[%%iobytes%%] 3x100:3x1 "
                          "--cold-cache=none --strides=0x1 --attr-post-ops=sum 3x100:3x1 "
                          "--reset --mode=F 3x0:3x1"),
                    3);
    assert_contains(output, "[1212]");
    assert_contains(output, "[412]");
    assert_contains(output, "[12]");
    assert_contains(output, "geometric mean");
}

static void saved_tensors_belong_together(void **) {
    assert_all_pass(bench("--save=. --fills=2 --offsets=1:1 3x100:3x1"), 1);
    float src[301], dst[4];
    FILE *files[] = {open_file("0.src", "rb"), open_file("0.dst", "rb")};
    assert_int_equal(fread(src, sizeof *src, 301, files[0]), 300);
    assert_int_equal(fread(dst, sizeof *dst, 4, files[1]), 3);
    fclose(files[0]);
    fclose(files[1]);
    for (int i = 0; i < 300; i++)
        dst[i / 100] -= src[i];
    assert_true(dst[0] == 0 && dst[1] == 0 && dst[2] == 0 && src[299] != 0);
    assert_exit(bench("--save=absent 3x100:3x1"), EXIT_FAILED, "absent/0.src");
}

typedef struct round_trip {
    tenred_engine *engine;
    char line[8192], plan[1 << 14], meaning[1 << 14];
} round_trip;

/* The stride of a dimension that is never stepped over means nothing. */
static void print_layout(FILE *out, const tenred_memory_desc *md) {
    for (int dim = 0; dim < md->rank; dim++) {
        int64_t block = 1;
        for (int i = 0; i < md->block_count; i++)
            block *= md->blocks[i].dim == dim ? md->blocks[i].size : 1;
        bool is_stepped = md->dims[dim] > block && tenred_memory_desc_size(md) > 0;
        fprintf(out, "%" PRId64 "*%" PRId64 " ", md->dims[dim], is_stepped ? md->strides[dim] : 0);
    }
    for (int i = 0; i < md->block_count; i++)
        fprintf(out, "%d%c ", md->blocks[i].size, 'a' + md->blocks[i].dim);
    fprintf(out, "type %d\n", md->type);
}

static void print_meaning(FILE *out, const problem *p, const tenred_primitive_desc *pd) {
    const tenred_reduction_desc *d = &p->desc;
    fprintf(out, "options %d %d %d %d %d %d %d\n", d->nan, d->ties, d->overflow, d->rounding,
            d->acc_mode, d->scratchpad, d->batch_invariant);
    print_layout(out, &d->src);
    for (int k = 0; k < p->result_count; k++) {
        rules r = rules_for(d, k, d->outputs[k].alg);
        fprintf(out, "alg %d %a %a %a\n", r.alg, r.p, r.eps,
                tenred_alg_get_info(r.alg)->uses_correction ? r.correction : 0);
        for (int i = 0; i < r.post_op_count; i++)
            fprintf(out, "op %d %a %a\n", r.post_ops[i].kind, r.post_ops[i].alpha,
                    r.post_ops[i].beta);
        print_layout(out, tenred_primitive_desc_get_dst(pd, k));
    }
    for (int i = 0; tenred_primitive_desc_get_operand(pd, i); i++)
        print_layout(out, tenred_primitive_desc_get_operand(pd, i));
}

static bool describe(void *context, const bench_case *c) {
    static problem p;
    round_trip *trip = context;
    tenred_primitive_desc *pd;
    if (!problem_from_shapes(&p, &c->request, &c->shapes) ||
        !succeeded(tenred_primitive_desc_create(&pd, trip->engine, &p.desc)))
        return false;
    tenred_primitive_desc_print(pd, TENRED_TEXT_PROBLEM, 0, trip->line, sizeof trip->line);
    /* The line leaves out an empty source's strides, which the plan shows. */
    *trip->plan = '\0';
    if (tenred_memory_desc_size(&p.desc.src) > 0)
        tenred_primitive_desc_print(pd, TENRED_TEXT_PLAN, 0, trip->plan, sizeof trip->plan);
    FILE *out = fmemopen(trip->meaning, sizeof trip->meaning, "w");
    assert_non_null(out);
    print_meaning(out, &p, pd);
    fclose(out);
    tenred_primitive_desc_destroy(pd);
    return true;
}

static bool paste_back(void *engine, const bench_case *c) {
    static round_trip first, second;
    static script s;
    first.engine = second.engine = engine;
    assert_true(describe(&first, c));
    write_text("pasted", first.line);
    if (!script_load(&s, 1, (char *[]){"--batch=pasted"}) || !cases_visit(&s, describe, &second))
        fail_msg("%s: %s", first.line, failure_text());
    script_free(&s);
    if (strcmp(first.meaning, second.meaning) != 0 || strcmp(first.plan, second.plan) != 0)
        fail_msg("%s\nis printed as\n%s", c->line, first.line);
    return true;
}

static void the_librarys_line_gives_the_same_plan(void **) {
    static script s;
    rig on = rig_open(nullptr);
    assert_true(script_load(&s, 1, (char *[]){"--random=1000"}));
    assert_true(cases_visit(&s, paste_back, on.engine));
    script_free(&s);
    rig_close(&on);
}

static void the_verbose_line_runs(void **) {
    setenv("TENRED_VERBOSE", "1", 1);
    bench("--mode=R --alg=max+argmax --stag=aBx8b --attr-post-ops=relu/ --offsets=1:2 3x9x5:3x1x5");
    unsetenv("TENRED_VERBOSE");
    char *line = strstr(output, "--offsets");
    assert_true(line && line < strstr(output, "__REPRO"));
    line[strcspn(line, "\n")] = '\0';
    while (line > output && line[-1] != '\n')
        line--;
    assert_all_pass(bench("%s", strstr(line, "--")), 1);
    assert_contains(output, "argmax");
}

static bool has_block_reads() {
    static char extensions[1 << 14];
    rig on = rig_open(nullptr);
    assert_int_equal(clGetDeviceInfo(tenred_engine_get_cl_device(on.engine), CL_DEVICE_EXTENSIONS,
                                     sizeof extensions - 2, extensions, nullptr),
                     CL_SUCCESS);
    rig_close(&on);
    extensions[strlen(extensions)] = ' ';
    return strstr(extensions, "cl_intel_subgroups ") != nullptr;
}

static bool reads_blocks(void *engine, const bench_case *c) {
    static problem p;
    static char source[1 << 18];
    tenred_primitive_desc *pd;
    assert_true(problem_from_shapes(&p, &c->request, &c->shapes));
    assert_ok(tenred_primitive_desc_create(&pd, engine, &p.desc));
    tenred_primitive_desc_print(pd, TENRED_TEXT_SOURCE, 0, source, sizeof source);
    bool reads = tenred_primitive_desc_get_plan(pd).block_reads &&
                 strstr(source, "intel_sub_group_block_read");
    tenred_primitive_desc_destroy(pd);
    return reads;
}

/* TENRED_TEST_BLOCK_READS says that the runtime was chosen for having them. */
static void real_block_reads_run_where_the_device_has_them(void **) {
    static script s;
    char *words[] = {"8x4096:8x1", "64x1024:1x1024"};
    rig on = rig_open(&(tenred_engine_params){.profile = TENRED_PROFILE_INTEL});
    assert_true(script_load(&s, COUNT_OF(words), words));
    assert_int_equal(cases_visit(&s, reads_blocks, on.engine), has_block_reads());
    assert_true(has_block_reads() || !getenv("TENRED_TEST_BLOCK_READS"));
    script_free(&s);
    rig_close(&on);
    assert_all_pass(bench("--profile=intel %s %s", words[0], words[1]), 2);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_outcome_has_its_exit_status),
        cmocka_unit_test(a_reducer_is_checked_against_the_named_algorithm),
        cmocka_unit_test(timing_reports_what_it_moved),
        cmocka_unit_test(saved_tensors_belong_together),
        cmocka_unit_test(the_librarys_line_gives_the_same_plan),
        cmocka_unit_test(the_verbose_line_runs),
        cmocka_unit_test(real_block_reads_run_where_the_device_has_them),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
