#include "driver/engine_flags.h"

#include "driver/failure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static tenred_engine_params *params_of(void *settings) {
    return &((engine_settings *)settings)->params;
}

static bool set_engine(void *settings, span value) {
    span parts[2];
    int count, kind;
    int64_t index = 0;
    if (!span_split(value, ':', parts, 2, &count) ||
        !parse_choice(parts[0], "auto|gpu|cpu", &kind) ||
        (count == 2 && !parse_integer(parts[1], 0, INT_MAX, &index)))
        return false;
    params_of(settings)->kind = kind;
    params_of(settings)->index = (int)index;
    return true;
}

static const char *profile_name(int index) {
    return tenred_profile_name(index);
}

static bool set_profile(void *settings, span value) {
    int profile = TENRED_PROFILE_AUTO;
    bool ok = !value.length || parse_name(value, profile_name, &profile);
    params_of(settings)->profile = profile;
    return ok;
}

static const char *backend_name(int index) {
    return tenred_backend_name(index);
}

static bool set_backend(void *settings, span value) {
    int backend = TENRED_BACKEND_AUTO;
    bool ok = !value.length || parse_name(value, backend_name, &backend);
    params_of(settings)->backend = backend;
    return ok;
}

static bool set_max_fold(void *settings, span value) {
    params_of(settings)->max_fold = 0;
    return !value.length || parse_integer(value, 2, INT64_MAX, &params_of(settings)->max_fold);
}

static bool set_cache_dir(void *settings, span value) {
    return span_copy(value, ((engine_settings *)settings)->cache_dir, PATH_MAX);
}

const flag engine_flags[] = {
    {"engine", "gpu[:N]|cpu[:N]", "auto", "the device; auto is the first GPU, else the first CPU",
     .parse = set_engine},
    {"profile", "NAME", "", "plan as for a cpu, generic, intel, nvidia, amd or mobile device",
     .parse = set_profile},
    {"backend", "NAME", "", "the sub-group back end: local, khronos, intel or nvidia",
     .parse = set_backend},
    {"max-fold", "N", "", "cap each phase's fold, which forces many phases", .parse = set_max_fold},
    {"cache-dir", "DIR|none", "",
     "where compiled programs are kept; by default $TENRED_CACHE_DIR,\n"
     "else $XDG_CACHE_HOME/tenred, else ~/.cache/tenred",
     .parse = set_cache_dir},
    {},
};

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : nullptr;
}

static const char *choose_cache_dir(const char *given, char path[PATH_MAX]) {
    if (!*given)
        given = variable("TENRED_CACHE_DIR");
    if (given)
        return strcmp(given, "none") == 0 ? nullptr : given;
    const char *cache = variable("XDG_CACHE_HOME"), *home = variable("HOME");
    int length = PATH_MAX;
    if (cache && *cache == '/')
        length = snprintf(path, PATH_MAX, "%s/tenred", cache);
    else if (home)
        length = snprintf(path, PATH_MAX, "%s/.cache/tenred", home);
    return length < PATH_MAX ? path : nullptr;
}

bool engine_open(const engine_settings *settings, tenred_engine **engine) {
    char path[PATH_MAX];
    tenred_engine_params params = settings->params;
    if (!params.plan_only)
        params.cache_dir = choose_cache_dir(settings->cache_dir, path);
    return succeeded(tenred_engine_create(engine, &params));
}

bool engine_settings_equal(const engine_settings *a, const engine_settings *b) {
    const tenred_engine_params *p = &a->params, *q = &b->params;
    return p->kind == q->kind && p->index == q->index && p->profile == q->profile &&
           p->backend == q->backend && p->max_fold == q->max_fold && p->plan_only == q->plan_only &&
           strcmp(a->cache_dir, b->cache_dir) == 0;
}
