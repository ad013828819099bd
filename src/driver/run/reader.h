/* Reads a file or a pipe from front to back, and believes no size that it is told. */
#ifndef TENRED_DRIVER_RUN_READER_H
#define TENRED_DRIVER_RUN_READER_H

#include <stdint.h>
#include <stdio.h>

constexpr uint64_t UNKNOWN_SIZE = UINT64_MAX;

typedef struct reader {
    FILE *file;
    uint64_t size; /* UNKNOWN_SIZE for a pipe */
    uint64_t position;
} reader;

/* Fails if the file is known to end before `end`. */
bool reader_expect(const reader *in, uint64_t end);
bool reader_read(reader *in, void *bytes, size_t size);
/* The next `size` bytes and then a zero, which the caller frees; or NULL. Memory is taken only
 * for bytes that exist. */
char *reader_take(reader *in, size_t size);
bool reader_skip_to(reader *in, uint64_t position);
bool reader_at_end(reader *in);

#endif
