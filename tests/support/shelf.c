#include "support/shelf.h"

#include <stdio.h>
#include <string.h>

static shelf_entry *find(shelf *kept, const char *key) {
    for (int i = 0; i < kept->count; i++)
        if (strcmp(kept->entries[i].key, key) == 0)
            return &kept->entries[i];
    return nullptr;
}

static size_t load(void *user, const char *key, void *data, size_t capacity) {
    const shelf_entry *entry = find(user, key);
    if (entry && entry->size > 0 && entry->size <= capacity)
        memcpy(data, entry->data, entry->size);
    return entry ? entry->size : 0;
}

static void store(void *user, const char *key, const void *data, size_t size) {
    shelf *kept = user;
    shelf_entry *entry = find(kept, key);
    if (!entry) {
        assert_true(kept->count < COUNT_OF(kept->entries));
        entry = &kept->entries[kept->count++];
        snprintf(entry->key, sizeof entry->key, "%s", key);
    }
    assert_true(size <= sizeof entry->data);
    memcpy(entry->data, data, size);
    entry->size = size;
}

tenred_binary_store shelf_store(shelf *kept) {
    return (tenred_binary_store){.load = load, .store = store, .user = kept};
}
