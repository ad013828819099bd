/* Any bytes as a stored entry are either refused, or exactly what saving their binary gives. And
 * any bytes as a binary come back whole, but not once one of them has changed. */
#include "fuzz.h"

#include "gpu/ocl/binary_store.h"

#include <stdlib.h>
#include <string.h>

typedef struct slot {
    unsigned char *data;
    size_t size;
} slot;

static const digest key = {1, 2};

static size_t load(void *user, const char *, void *data, size_t capacity) {
    const slot *kept = user;
    if (kept->size > 0 && kept->size <= capacity)
        memcpy(data, kept->data, kept->size);
    return kept->size;
}

static void store(void *user, const char *, const void *data, size_t size) {
    slot *kept = user;
    free(kept->data);
    *kept = (slot){memcpy(malloc(size + 1), data, size), size};
}

static void check_as_entry(const tenred_binary_store *shelf, const uint8_t *data, size_t size) {
    const slot *kept = shelf->user;
    size_t binary_size;
    store(shelf->user, "", data, size);
    binary_entry *entry = binary_store_load(shelf, key, &binary_size);
    if (!entry)
        return;
    binary_store_save(shelf, key, entry, binary_size);
    if (kept->size != size || memcmp(kept->data, data, size) != 0)
        abort();
    free(entry);
}

static void check_as_binary(const tenred_binary_store *shelf, const uint8_t *data, size_t size) {
    const slot *kept = shelf->user;
    binary_entry *entry = malloc(sizeof *entry + size);
    memcpy(entry->binary, data, size);
    binary_store_save(shelf, key, entry, size);
    free(entry);

    size_t binary_size;
    entry = binary_store_load(shelf, key, &binary_size);
    if (!entry || binary_size != size || memcmp(entry->binary, data, size) != 0)
        abort();
    free(entry);
    kept->data[(data[0] + 256U * data[size - 1]) % kept->size] ^= 1U << size % 8;
    if (binary_store_load(shelf, key, &binary_size))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    slot kept = {};
    const tenred_binary_store shelf = {load, store, &kept};
    check_as_entry(&shelf, data, size);
    if (size > 0)
        check_as_binary(&shelf, data, size);
    free(kept.data);
    return 0;
}
