#include "driver/bench/runner.h"

#include "driver/failure.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const effort thorough = {.rounds = 5, .seconds = 0.5};
static const effort brief = {.rounds = 3, .seconds = 0.02};

bool print_desc_text(const tenred_primitive_desc *pd, tenred_text what, int launch) {
    size_t length = tenred_primitive_desc_print(pd, what, launch, nullptr, 0);
    if (length == 0)
        return succeeded(TENRED_INVALID);
    char *text = malloc(length + 1);
    if (!text)
        return fail_for_memory();
    tenred_primitive_desc_print(pd, what, launch, text, length + 1);
    printf("%s%s", text, text[length - 1] == '\n' ? "" : "\n");
    free(text);
    return true;
}

static void drop_yardstick(runner *r) {
    yardstick_destroy(r->yardstick);
    r->yardstick = nullptr;
}

void runner_close(runner *r) {
    drop_yardstick(r);
    station_close(&r->station);
}

static bool same_timing(const bench_settings *a, const bench_settings *b) {
    return a->mode == b->mode && a->cold_cache == b->cold_cache &&
           a->fixed_calls == b->fixed_calls && a->max_ms == b->max_ms;
}

bool runner_prepare(runner *r, const bench_case *c) {
    const bench_settings *s = &c->settings;
    /* An engine stays prepared, so a change of --prepared needs a new one. */
    if (!engine_settings_equal(&r->engine, &c->engine) ||
        r->settings.out_of_order != s->out_of_order || r->settings.prepared != s->prepared)
        runner_close(r);
    if (!same_timing(&r->settings, s))
        drop_yardstick(r);
    r->settings = *s;
    if (r->station.engine)
        return true;
    r->engine = c->engine;
    return station_open(&r->station, &c->engine, s->out_of_order);
}

static bool is_checkable(const trial *t) {
    for (int k = 0; k < t->problem->result_count; k++)
        if (t->rules[k].alg != TENRED_CUSTOM)
            return true;
    return false;
}

static bool has_own_fills(const trial *t, int result) {
    for (int k = 0; k < result; k++)
        if (fills_alike(&t->rules[k], &t->rules[result]))
            return false;
    return true;
}

static bool check(trial *t, int fills) {
    static const fill_kind kinds[] = {FILL_DENSE, FILL_EXACT, FILL_SPECIAL, FILL_SPECIAL};
    for (int k = 0; k < t->problem->result_count; k++) {
        for (int round = 0; round < fills && has_own_fills(t, k); round++) {
            fill_kind kind = kinds[round % COUNT_OF(kinds)];
            if (!trial_fill(t, k, kind, round) || !trial_execute(t, 0) || !trial_check(t, kind))
                return false;
        }
    }
    return true;
}

static bool run_once(trial *t) {
    return trial_fill(t, 0, FILL_DENSE, 0) && trial_execute(t, 0) &&
           succeeded(tenred_stream_wait(t->station->stream));
}

static bool repeats_its_bits(trial *t) {
    int count = t->problem->result_count;
    host_buffer first[TENRED_MAX_OUTPUTS] = {};
    tensor got;
    bool ok = run_once(t);
    for (int k = 0; ok && k < count; k++) {
        ok = trial_read(t, 1 + k, &got) && host_reserve(&first[k], got.size);
        if (ok)
            memcpy(first[k].bytes, got.bytes, got.size);
    }
    ok = ok && trial_restore(t) && trial_execute(t, 0);
    for (int k = 0; k < count; k++) {
        ok = ok && trial_read(t, 1 + k, &got) &&
             (memcmp(first[k].bytes, got.bytes, got.size) == 0 ||
              fail("result %d has other bits on a second run", k));
        free(first[k].bytes);
    }
    return ok;
}

static bool enqueue_trial(void *t, int64_t call) {
    return trial_execute(t, call);
}

static bool check_timed_result(trial *t) {
    /* The post-op `sum` has piled up every call's result. */
    if (trial_accumulates(t) && !(trial_restore(t) && trial_execute(t, 0)))
        return false;
    return trial_check(t, FILL_TIMING);
}

static bool time_case(runner *r, perf_result *perf) {
    const bench_settings *s = &r->settings;
    trial *t = &r->trial;
    bool checks = s->mode & MODE_TIME;
    effort how = checks ? thorough : brief;
    how.calls = s->fixed_calls;
    how.seconds = s->max_ms > 0 ? s->max_ms / 1e3 : how.seconds;
    uint64_t rotation = s->cold_cache ? rotation_for(r->station.device) : 0;
    timing time;
    perf->bytes = trial_bytes(t);
    if ((!r->yardstick && !yardstick_create(&r->yardstick, &r->station, how, rotation)) ||
        !trial_allocate(t, rotation) ||
        !(checks ? trial_fill(t, 0, FILL_TIMING, 0) : trial_fill_blindly(t)) ||
        !measure(r->station.stream, enqueue_trial, t, how, &time) ||
        !yardstick_limit(r->yardstick, perf->bytes, time.median, checks, &perf->limit) ||
        (checks && !check_timed_result(t)))
        return false;
    perf->time = time;
    perf->empty = yardstick_empty(r->yardstick);
    return true;
}

static bool save_tensor(trial *t, int index, const char *path) {
    tensor got;
    if (!trial_read(t, index, &got))
        return false;
    size_t size = tenred_memory_desc_size(&got.md);
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(got.bytes + tensor_first_byte(&got), 1, size, file) == size;
    return (file && fclose(file) == 0 && written) || fail("%s: %s", path, strerror(errno));
}

static bool save_tensors(trial *t, const char *folder, int64_t index) {
    static const char *const endings[] = {"src", "dst", "dst1", "dst2", "dst3"};
    char path[PATH_MAX];
    for (int i = 0; *folder && i <= t->problem->result_count; i++) {
        if (snprintf(path, sizeof path, "%s/%" PRId64 ".%s", folder, index, endings[i]) >= PATH_MAX)
            return fail("--save: the path is too long");
        if (!save_tensor(t, i, path))
            return false;
    }
    return true;
}

static bool create(runner *r, const bench_case *c, perf_result *perf) {
    if (!problem_from_shapes(&r->problem, &c->request, &c->shapes))
        return false;
    if (c->settings.prepared &&
        !succeeded(tenred_engine_prepare(r->station.engine, &r->problem.desc)))
        return false;
    double start = seconds_now();
    bool ok = trial_open(&r->trial, &r->station, &r->problem, &c->request, c->settings.guards);
    perf->creation = seconds_now() - start;
    if (r->trial.pd && c->settings.verbosity >= 2)
        print_desc_text(r->trial.pd, TENRED_TEXT_PLAN, 0);
    return ok;
}

static bool uses_f64(const runner *r) {
    for (int k = 0; k < r->problem.result_count; k++) {
        const tenred_output_desc *output = &r->problem.desc.outputs[k];
        bool in_operand = false;
        for (int i = 0; i < output->post_op_count; i++)
            in_operand |= output->post_ops[i].operand.type == TENRED_F64;
        if (in_operand || rules_accumulator(&r->problem.desc, k) == TENRED_F64)
            return true;
    }
    return false;
}

static outcome refusal(const runner *r) {
    switch (failure_status()) {
    case TENRED_OK:
    case TENRED_INVALID: return INVALID_ARGUMENTS;
    case TENRED_UNSUPPORTED:
        return !r->station.device->has_f64 && uses_f64(r) ? SKIPPED : UNIMPLEMENTED;
    default: return FAILED;
    }
}

static outcome execute(runner *r, perf_result *perf) {
    unsigned mode = r->settings.mode;
    trial *t = &r->trial;
    if (mode == MODE_CREATE)
        return PASSED;
    if (!trial_fits(t))
        return SKIPPED;
    if ((mode & (MODE_CHECK | MODE_BITS | MODE_RUN) && !trial_allocate(t, 0)) ||
        (mode & MODE_CHECK && !check(t, (int)r->settings.fills)) ||
        (mode & MODE_BITS && !repeats_its_bits(t)) || (mode & MODE_RUN && !run_once(t)) ||
        (mode & (MODE_TIME | MODE_FAST) && !time_case(r, perf)) ||
        !save_tensors(t, r->settings.save_folder, perf->index))
        return FAILED;
    if (!(mode & MODE_CHECK) || t->decided > 0 || t->rules[0].kept.count == 0)
        return PASSED;
    failure_set(is_checkable(t) ? "the rules allow any value for each result"
                                : "it ran, but --alg names nothing to check it against");
    return MISTRUSTED;
}

outcome runner_run(runner *r, const bench_case *c, perf_result *perf) {
    outcome result = create(r, c, perf) ? execute(r, perf) : refusal(r);
    if (r->trial.pd)
        perf->schedule = tenred_primitive_desc_get_plan(r->trial.pd).schedule;
    perf->device = r->station.device->name;
    trial_close(&r->trial);
    return result;
}
