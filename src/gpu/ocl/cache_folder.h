/* A binary store with one file for each entry. It never fails: at worst it keeps nothing. */
#ifndef TENRED_OCL_CACHE_FOLDER_H
#define TENRED_OCL_CACHE_FOLDER_H

#include "tenred/tenred.h"

constexpr int MAX_CACHE_PATH = 4000;

typedef struct cache_folder {
    char path[MAX_CACHE_PATH + 1];
    uint64_t size_cap;
} cache_folder;

/* Creates the folder if it can. The store refers to `folder`. */
tenred_binary_store cache_folder_open(cache_folder *folder, const char *path, uint64_t size_cap);

#endif
