#include "gpu/ocl/binary_store.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct key_name {
    char digits[STORE_KEY_LENGTH + 1];
} key_name;

static key_name name_of(digest key) {
    key_name name;
    snprintf(name.digits, sizeof name.digits, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
    return name;
}

static entry_header header_for(digest key, const unsigned char *binary, size_t size) {
    entry_header header = {.magic = "tenred1", .key = key};
    digest_add(&header.checksum, binary, size);
    return header;
}

binary_entry *binary_store_load(const tenred_binary_store *store, digest key, size_t *binary_size) {
    key_name name = name_of(key);
    size_t size = store->load ? store->load(store->user, name.digits, nullptr, 0) : 0;
    if (size <= sizeof(binary_entry) || size > MAX_ENTRY_SIZE)
        return nullptr;
    binary_entry *entry = calloc(size, 1);
    if (entry && store->load(store->user, name.digits, entry, size) == size) {
        *binary_size = size - sizeof *entry;
        entry_header expected = header_for(key, entry->binary, *binary_size);
        if (memcmp(&entry->header, &expected, sizeof expected) == 0)
            return entry;
    }
    free(entry);
    return nullptr;
}

void binary_store_save(const tenred_binary_store *store, digest key, binary_entry *entry,
                       size_t binary_size) {
    key_name name = name_of(key);
    entry->header = header_for(key, entry->binary, binary_size);
    store->store(store->user, name.digits, entry, sizeof *entry + binary_size);
}
