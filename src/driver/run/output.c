#include "driver/run/output.h"

#include "driver/failure.h"
#include "driver/run/npy.h"
#include "driver/run/safetensors.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The files that are being written, for the signal handler to remove; empty where there is none. */
static char drafts[TENRED_MAX_OUTPUTS][PATH_MAX];

static bool fail_with_errno() {
    return fail("%s", strerror(errno));
}

static bool has_suffix(const char *path, const char *suffix) {
    const char *dot = strrchr(path, '.');
    return dot && span_is(span_of(dot), suffix);
}

static bool is_same_file(const struct stat *status, FILE *file) {
    struct stat other;
    return fstat(fileno(file), &other) == 0 && status->st_dev == other.st_dev &&
           status->st_ino == other.st_ino;
}

static bool join(char path[PATH_MAX], const char *folder, int folder_length, const char *name) {
    return snprintf(path, PATH_MAX, "%.*s/%s", folder_length, folder, name) < PATH_MAX ||
           fail("%s", strerror(ENAMETOOLONG));
}

static bool plan_new_file(output *out) {
    char given[PATH_MAX] = ".", folder[PATH_MAX];
    const char *slash = strrchr(out->path, '/');
    if (slash && !join(given, out->path, (int)(slash - out->path), ""))
        return false;
    if (!realpath(given, folder) || access(folder, W_OK) != 0)
        return fail("its folder: %s", strerror(errno));
    mode_t mask = umask(0);
    umask(mask);
    out->mode = 0666 & ~mask;
    return join(out->resolved, folder, PATH_MAX, slash ? slash + 1 : out->path);
}

static bool plan_place(output *out) {
    struct stat status;
    if (!*out->path)
        return fail("an output's name is empty");
    if (stat(out->path, &status) != 0) {
        if (errno != ENOENT)
            return fail_with_errno();
        if (lstat(out->path, &status) == 0)
            return fail("this is a link to a file that does not exist");
        return plan_new_file(out);
    }
    if (S_ISDIR(status.st_mode))
        return fail("%s", strerror(EISDIR));
    out->mode = status.st_mode & 0777;
    out->kind = is_same_file(&status, stdout) ? OUTPUT_STDOUT
                : S_ISREG(status.st_mode)     ? OUTPUT_REPLACES
                                              : OUTPUT_STREAM;
    return out->kind != OUTPUT_REPLACES ||
           (access(out->path, W_OK) == 0 && realpath(out->path, out->resolved)) ||
           fail_with_errno();
}

bool output_plan(output *out, const char *path) {
    *out = (output){.path = path, .kind = strcmp(path, "-") == 0 ? OUTPUT_STDOUT : OUTPUT_NEW};
    if (out->kind != OUTPUT_STDOUT && !plan_place(out))
        return fail_in("%s", path);
    if (out->kind == OUTPUT_STDOUT && isatty(STDOUT_FILENO))
        return fail("standard output is a terminal; name no output to see the result as text");
    /* Nobody expects y.csv or y.npz to hold .npy, and a slip must not replace a script. */
    if (*out->resolved && !has_suffix(path, ".npy") && !has_suffix(path, ".safetensors"))
        return fail("%s: an output's name ends in .npy or .safetensors", path);
    return true;
}

bool output_holds(const output *out, tenred_type type) {
    return npy_holds(type) || has_suffix(out->path, ".safetensors") ||
           fail("%s: NumPy cannot load %s from .npy; name a .safetensors file, or add --ddt=f32",
                out->path, tenred_type_get_info(type)->name);
}

bool output_is_file(const output *out, FILE *file) {
    struct stat status;
    return out->kind == OUTPUT_REPLACES && stat(out->resolved, &status) == 0 &&
           is_same_file(&status, file);
}

bool outputs_collide(const output *a, const output *b) {
    return *a->resolved && strcmp(a->resolved, b->resolved) == 0;
}

static void remove_drafts() {
    for (size_t i = 0; i < COUNT_OF(drafts); i++)
        if (*drafts[i])
            unlink(drafts[i]);
}

static void on_fatal_signal(int number) {
    remove_drafts();
    raise(number);
}

static void guard_drafts() {
    static const int fatal[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_RESETHAND}, before;
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (sigaction(fatal[i], nullptr, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(fatal[i], &action, nullptr);
    signal(SIGXFSZ, SIG_IGN); /* so that the write fails instead */
}

static FILE *open_draft(const output *out, char draft[PATH_MAX]) {
    int folder_length = (int)(strrchr(out->resolved, '/') - out->resolved);
    int descriptor =
        join(draft, out->resolved, folder_length, ".tenred-XXXXXX") ? mkstemp(draft) : -1;
    if (descriptor < 0) {
        *draft = '\0';
        return nullptr;
    }
    fchmod(descriptor, out->mode); /* some file systems have no modes */
    FILE *file = fdopen(descriptor, "wb");
    if (!file)
        close(descriptor);
    return file;
}

static bool write_result(const output *out, const result *r, char draft[PATH_MAX]) {
    FILE *file = out->kind == OUTPUT_STDOUT   ? stdout
                 : out->kind == OUTPUT_STREAM ? fopen(out->path, "wb")
                                              : open_draft(out, draft);
    if (!file)
        return fail_with_errno();
    if (has_suffix(out->path, ".safetensors"))
        safetensors_write_header(file, r->name, r->type, &r->shape, r->size);
    else
        npy_write_header(file, r->type, &r->shape);
    /* The old file goes only once the new one would survive a power cut. */
    bool ok = (fwrite(r->elements, 1, r->size, file) == r->size && fflush(file) == 0 &&
               (out->kind != OUTPUT_REPLACES || fsync(fileno(file)) == 0)) ||
              fail_with_errno();
    if (file != stdout && fclose(file) != 0 && ok)
        return fail_with_errno();
    return ok;
}

bool outputs_write(const output *outputs, const result *results, int count) {
    bool ok = true;
    guard_drafts();
    for (int i = 0; ok && i < count; i++)
        ok = write_result(&outputs[i], &results[i], drafts[i]) || fail_in("%s", outputs[i].path);
    for (int i = 0; ok && i < count; i++) {
        if (*drafts[i] && rename(drafts[i], outputs[i].resolved) != 0)
            ok = fail("%s: %s", outputs[i].path, strerror(errno));
        else
            *drafts[i] = '\0';
    }
    remove_drafts();
    return ok;
}
