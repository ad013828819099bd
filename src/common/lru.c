#include "common/lru.h"

#include "common/error.h"

#include <utlist.h>

lru_entry *lru_find(lru *table, digest key) {
    lru_entry *entry;
    HASH_FIND(hh, table->by_key, &key, sizeof key, entry);
    if (entry && entry->next) {
        DL_DELETE(table->oldest, entry);
        DL_APPEND(table->oldest, entry);
    }
    return entry;
}

tenred_status lru_add(lru *table, lru_entry *entry, digest key) {
    entry->key = key;
    HASH_ADD(hh, table->by_key, key, sizeof key, entry);
    if (!entry->hh.tbl)
        return OUT_OF_MEMORY("a cache");
    DL_APPEND(table->oldest, entry);
    table->count++;
    return TENRED_OK;
}

void lru_remove(lru *table, lru_entry *entry) {
    HASH_DELETE(hh, table->by_key, entry);
    DL_DELETE(table->oldest, entry);
    table->count--;
}
