/* The folder of binaries: private, capped, and safe for several processes at once. */
#define _GNU_SOURCE
#include "gpu/ocl/cache_folder.h"
#include "support/matrix.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

constexpr int ENTRY_SIZE = 100000;
#define KEY(digit) "0000000000000000000000000000000" #digit
#define FILE_OF(digit) "a/b/" KEY(digit) ".tenred"

static char root[64];
static cache_folder folder;
static unsigned char entry[ENTRY_SIZE];

static int enter_empty_folder(void **) {
    snprintf(root, sizeof root, "/tmp/tenred-test-XXXXXX");
    return mkdtemp(root) ? chdir(root) : -1;
}

static int remove_one(const char *path, const struct stat *, int, struct FTW *) {
    return remove(path);
}

static int remove_folder(void **) {
    return chdir("/") || nftw(root, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static size_t count_files(const char *pattern) {
    glob_t found;
    size_t count = glob(pattern, 0, nullptr, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static unsigned mode_of(const char *path) {
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    return facts.st_mode & 0777;
}

static void write_file(const char *path) {
    FILE *file = open_file(path, "w");
    fwrite(entry, 1, sizeof entry, file);
    fclose(file);
}

static void only_private_files_are_made_or_read(void **) {
    mode_t mask = umask(0);
    tenred_binary_store store = cache_folder_open(&folder, "a/b", UINT64_MAX);
    store.store(store.user, KEY(1), entry, ENTRY_SIZE);
    umask(mask);
    assert_int_equal(mode_of("a"), 0700);
    assert_int_equal(mode_of("a/b"), 0700);
    assert_int_equal(mode_of(FILE_OF(1)), 0600);
    assert_int_equal(store.load(store.user, KEY(1), nullptr, 0), ENTRY_SIZE);

    assert_int_equal(symlink(KEY(1) ".tenred", FILE_OF(2)), 0);
    assert_int_equal(mkfifo(FILE_OF(3), 0600), 0);
    assert_int_equal(mkdir(FILE_OF(4), 0700), 0);
    assert_int_equal(store.load(store.user, KEY(2), nullptr, 0), 0);
    assert_int_equal(store.load(store.user, KEY(3), nullptr, 0), 0);
    assert_int_equal(store.load(store.user, KEY(4), nullptr, 0), 0);
    assert_int_equal(chmod(FILE_OF(1), 0620), 0);
    assert_int_equal(store.load(store.user, KEY(1), nullptr, 0), 0);

    store.store(store.user, KEY(4), entry, ENTRY_SIZE); /* cannot be renamed into place */
    assert_int_equal(count_files("a/b/*"), 4);
}

static void the_cap_removes_our_oldest_files_only(void **) {
    tenred_binary_store store = cache_folder_open(&folder, "a/b", 3 * ENTRY_SIZE);
    store.store(store.user, KEY(1), entry, ENTRY_SIZE);
    store.store(store.user, KEY(2), entry, ENTRY_SIZE);
    store.store(store.user, KEY(3), entry, ENTRY_SIZE);
    const char *const by_age[] = {"a/b/notes.tenred", FILE_OF(9) ".left-by-a-crash", FILE_OF(1),
                                  FILE_OF(2), FILE_OF(3)};
    write_file(by_age[0]);
    write_file(by_age[1]);
    for (int i = 0; i < COUNT_OF(by_age); i++)
        assert_int_equal(utime(by_age[i], &(struct utimbuf){i, i}), 0);

    assert_int_equal(store.load(store.user, KEY(1), entry, ENTRY_SIZE), ENTRY_SIZE);
    store.store(store.user, KEY(4), entry, ENTRY_SIZE);
    assert_int_equal(count_files("a/b/*"), 4);
    assert_int_equal(count_files("a/b/*[134].tenred"), 3);
    assert_int_equal(count_files("a/b/notes.tenred"), 1);

    store = cache_folder_open(&folder, "small", ENTRY_SIZE - 1);
    store.store(store.user, KEY(1), entry, ENTRY_SIZE);
    assert_int_equal(count_files("small/*"), 0);
}

/* Each writer fills its entries with one byte; true if every entry that it read was whole. */
static bool write_and_read(int writer) {
    static const char *const keys[] = {KEY(1), KEY(2), KEY(3)};
    tenred_binary_store store = cache_folder_open(&folder, "a/b", 5 * ENTRY_SIZE);
    int hits = 0;
    for (int round = 0; round < 300; round++) {
        memset(entry, writer, ENTRY_SIZE);
        store.store(store.user, keys[round % 3], entry, ENTRY_SIZE);
        size_t size = store.load(store.user, keys[(round + writer) % 3], entry, ENTRY_SIZE);
        if (size != 0 && (size != ENTRY_SIZE || memcmp(entry, entry + 1, ENTRY_SIZE - 1) != 0))
            return false;
        hits += size != 0;
    }
    return hits > 0;
}

static void processes_never_see_half_an_entry(void **) {
    for (int writer = 0; writer < 4; writer++)
        if (fork() == 0)
            _exit(write_and_read(writer) ? 0 : 1);
    for (int writer = 0; writer < 4; writer++) {
        int status = -1;
        assert_true(wait(&status) > 0);
        assert_int_equal(status, 0);
    }
    assert_int_equal(count_files("a/b/*"), count_files("a/b/*.tenred"));
}

static uint64_t programs_loaded_from(const char *path) {
    rig on = rig_open(&(tenred_engine_params){.cache_dir = path});
    assert_reduces(&on, 6, 10, 1);
    uint64_t loaded = tenred_engine_get_stats(on.engine).programs_loaded;
    rig_close(&on);
    return loaded;
}

static void an_engine_starts_warm_unless_the_folder_is_unusable(void **) {
    assert_int_equal(programs_loaded_from("a/b/"), 0);
    assert_int_equal(programs_loaded_from("a/b"), 1);
    write_file("file"); /* which even the superuser cannot make a folder in */
    assert_int_equal(programs_loaded_from("file/cache"), 0);
    assert_int_equal(programs_loaded_from("file/cache"), 0);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_empty_folder, remove_folder)

int main() {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(only_private_files_are_made_or_read),
        IN_FOLDER(the_cap_removes_our_oldest_files_only),
        IN_FOLDER(processes_never_see_half_an_entry),
        IN_FOLDER(an_engine_starts_warm_unless_the_folder_is_unusable),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
