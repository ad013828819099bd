/* Processes share a folder without locks: an entry is written under a draft's name and renamed,
 * so it appears whole. A file's time is that of its latest use, and the oldest go first. */
#include "gpu/ocl/cache_folder.h"

#include "gpu/ocl/binary_store.h"
#include "gpu/ocl/platform.h"

#include <dirent.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

#define SUFFIX ".tenred"
constexpr int NAME_SIZE = 80;
constexpr int PATH_SIZE = MAX_CACHE_PATH + 1 + NAME_SIZE;

typedef struct cached_file {
    char name[NAME_SIZE];
    uint64_t size;
    time_t used;
} cached_file;

typedef struct listing {
    cached_file *files;
    size_t count;
    size_t capacity;
    uint64_t total_size;
} listing;

static void join(char path[PATH_SIZE], const cache_folder *folder, const char *name,
                 const char *suffix) {
    snprintf(path, PATH_SIZE, "%s/%s%s", folder->path, name, suffix);
}

static void make_folders(const cache_folder *folder) {
    char path[sizeof folder->path] = "";
    for (size_t i = 0; folder->path[i]; i++) {
        path[i] = folder->path[i];
        if (!folder->path[i + 1] || is_path_separator(folder->path[i + 1]))
            make_private_folder(path);
    }
}

/* An entry, or the draft of one. The folder may hold other files, which are never touched. */
static bool is_ours(const char *name) {
    return strspn(name, "0123456789abcdef") == STORE_KEY_LENGTH &&
           strncmp(name + STORE_KEY_LENGTH, SUFFIX, strlen(SUFFIX)) == 0 &&
           strlen(name) < NAME_SIZE;
}

static void list_file(listing *list, const cache_folder *folder, const char *name) {
    char path[PATH_SIZE];
    struct stat facts;
    join(path, folder, name, "");
    if (stat(path, &facts) != 0)
        return;
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 64;
        cached_file *files = realloc(list->files, capacity * sizeof *files);
        if (!files)
            return;
        list->files = files;
        list->capacity = capacity;
    }
    cached_file *file = &list->files[list->count++];
    *file = (cached_file){.size = (uint64_t)facts.st_size, .used = facts.st_mtime};
    memcpy(file->name, name, strlen(name));
    list->total_size += file->size;
}

static int compare_use(const void *left, const void *right) {
    time_t a = ((const cached_file *)left)->used;
    time_t b = ((const cached_file *)right)->used;
    return (a > b) - (a < b);
}

/* Times are in whole seconds, so the entry that was just stored is spared by its name. */
static void trim(const cache_folder *folder, const char *spared_key) {
    DIR *directory = opendir(folder->path);
    if (!directory)
        return;
    listing list = {};
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (is_ours(entry->d_name))
            list_file(&list, folder, entry->d_name);
    closedir(directory);

    if (list.count > 0)
        qsort(list.files, list.count, sizeof *list.files, compare_use);
    for (size_t i = 0; i < list.count && list.total_size > folder->size_cap; i++) {
        const cached_file *file = &list.files[i];
        if (strncmp(file->name, spared_key, STORE_KEY_LENGTH) == 0 &&
            strcmp(file->name + STORE_KEY_LENGTH, SUFFIX) == 0)
            continue;
        char path[PATH_SIZE];
        join(path, folder, file->name, "");
        remove(path);
        list.total_size -= file->size;
    }
    free(list.files);
}

static size_t load_entry(void *user, const char *key, void *data, size_t capacity) {
    char path[PATH_SIZE];
    join(path, user, key, SUFFIX);
    FILE *file = open_private_file(path);
    if (!file)
        return 0;
    struct stat facts;
    size_t size = fstat(fileno(file), &facts) == 0 ? (size_t)facts.st_size : 0;
    bool copies = size > 0 && size <= capacity;
    if (copies)
        size = fread(data, 1, size, file);
    fclose(file);
    if (copies)
        utime(path, nullptr);
    return size;
}

static void store_entry(void *user, const char *key, const void *data, size_t size) {
    static atomic_uint draft_count;
    const cache_folder *folder = user;
    if (size > folder->size_cap)
        return;
    char draft_suffix[NAME_SIZE - STORE_KEY_LENGTH];
    char draft[PATH_SIZE];
    char path[PATH_SIZE];
    snprintf(draft_suffix, sizeof draft_suffix, SUFFIX ".%x-%x-%x", (unsigned)getpid(),
             (unsigned)time(nullptr), atomic_fetch_add(&draft_count, 1));
    join(draft, folder, key, draft_suffix);
    join(path, folder, key, SUFFIX);

    make_folders(folder); /* again: users clear their caches */
    FILE *file = create_private_file(draft);
    if (!file)
        return;
    bool written = fwrite(data, 1, size, file) == size;
    if (fclose(file) != 0 || !written || !replace_file(draft, path))
        remove(draft);
    trim(folder, key);
}

tenred_binary_store cache_folder_open(cache_folder *folder, const char *path, uint64_t size_cap) {
    snprintf(folder->path, sizeof folder->path, "%s", path);
    folder->size_cap = size_cap;
    make_folders(folder);
    return (tenred_binary_store){.load = load_entry, .store = store_entry, .user = folder};
}
