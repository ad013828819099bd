/* A table by digest that knows its least recently used entry. It owns no entry, and has no lock. */
#ifndef TENRED_COMMON_LRU_H
#define TENRED_COMMON_LRU_H

#include "common/digest.h"
#include "tenred/tenred.h"

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)((const digest *)(key))->low)
#include <uthash.h>

/* The first member of whatever is kept, so that one pointer converts to the other. */
typedef struct lru_entry {
    digest key;
    UT_hash_handle hh;
    struct lru_entry *prev;
    struct lru_entry *next; /* the next more recently used */
} lru_entry;

/* Starts as zeros, and holds no memory while it is empty. */
typedef struct lru {
    lru_entry *by_key;
    lru_entry *oldest;
    int count;
} lru;

/* Finding an entry counts as using it. */
lru_entry *lru_find(lru *table, digest key);
tenred_status lru_add(lru *table, lru_entry *entry, digest key);
void lru_remove(lru *table, lru_entry *entry);

#endif
