/* A binary store in memory, whose entries a test can get at. */
#ifndef TENRED_TESTS_SHELF_H
#define TENRED_TESTS_SHELF_H

#include "support/support.h"

typedef struct shelf_entry {
    char key[64];
    size_t size;
    unsigned char data[1 << 20];
} shelf_entry;

typedef struct shelf {
    shelf_entry entries[8];
    int count;
} shelf;

tenred_binary_store shelf_store(shelf *kept);

#endif
