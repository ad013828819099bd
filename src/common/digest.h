/* 128-bit hashes, which stand for what was hashed: as cache keys and as checksums. */
#ifndef TENRED_COMMON_DIGEST_H
#define TENRED_COMMON_DIGEST_H

#include <stddef.h>
#include <stdint.h>

typedef struct digest {
    uint64_t low;
    uint64_t high;
} digest;

/* Makes `sum`, which starts as zeros, depend on one more piece. */
void digest_add(digest *sum, const void *data, size_t size);
void digest_add_string(digest *sum, const char *string);

#endif
