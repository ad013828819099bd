#include "common/digest.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

void digest_add(digest *sum, const void *data, size_t size) {
    XXH128_hash_t piece = XXH3_128bits(data, size);
    const uint64_t both[] = {sum->low, sum->high, piece.low64, piece.high64};
    XXH128_hash_t chained = XXH3_128bits(both, sizeof both);
    *sum = (digest){chained.low64, chained.high64};
}

void digest_add_string(digest *sum, const char *string) {
    digest_add(sum, string, strlen(string));
}
