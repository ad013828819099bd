/* Program binaries in a tenred_binary_store, which is not trusted to keep them intact. */
#ifndef TENRED_OCL_BINARY_STORE_H
#define TENRED_OCL_BINARY_STORE_H

#include "common/digest.h"
#include "tenred/tenred.h"

/* The hexadecimal digits of a digest. */
constexpr int STORE_KEY_LENGTH = 32;
constexpr size_t MAX_ENTRY_SIZE = (size_t)64 << 20;

/* An entry is this and then the binary. */
typedef struct entry_header {
    char magic[8]; /* holds the format's version */
    digest key;
    digest checksum; /* of the binary */
} entry_header;

typedef struct binary_entry {
    entry_header header;
    unsigned char binary[];
} binary_entry;

/* NULL unless the store has an intact entry for `key`. The caller frees it. */
binary_entry *binary_store_load(const tenred_binary_store *store, digest key, size_t *binary_size);
/* Fills in the header, and hands the entry over. */
void binary_store_save(const tenred_binary_store *store, digest key, binary_entry *entry,
                       size_t binary_size);

#endif
