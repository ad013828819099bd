#include "driver/run/reader.h"

#include "driver/failure.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

constexpr int CHUNK_SIZE = 1 << 16;

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

bool reader_expect(const reader *in, uint64_t end) {
    return end <= in->size ||
           fail("the file is cut short: it has %" PRIu64 " bytes, and its header claims %" PRIu64,
                in->size, end);
}

/* `end` is where the whole of what the caller wants would stop. */
static bool read_part(reader *in, void *bytes, size_t size, uint64_t end) {
    size_t got = fread(bytes, 1, size, in->file);
    in->position += got;
    if (got == size)
        return true;
    if (ferror(in->file))
        return fail("%s", strerror(errno));
    in->size = in->position;
    return reader_expect(in, end);
}

bool reader_read(reader *in, void *bytes, size_t size) {
    return read_part(in, bytes, size, in->position + size);
}

char *reader_take(reader *in, size_t size) {
    uint64_t end = in->position + size;
    if (!reader_expect(in, end))
        return nullptr;
    char *bytes = nullptr;
    size_t filled = 0;
    size_t capacity = in->size == UNKNOWN_SIZE ? smaller(size, CHUNK_SIZE) : size;
    do {
        char *grown = realloc(bytes, capacity + 1);
        bool ok = grown ? read_part(in, grown + filled, capacity - filled, end)
                        : fail("there is no memory for %zu bytes", size);
        if (!ok) {
            free(grown ? grown : bytes);
            return nullptr;
        }
        bytes = grown;
        filled = capacity;
        capacity = smaller(size, 2 * capacity);
    } while (filled < size);
    bytes[size] = '\0';
    return bytes;
}

bool reader_skip_to(reader *in, uint64_t position) {
    if (in->size != UNKNOWN_SIZE) {
        if (fseeko(in->file, (off_t)(position - in->position), SEEK_CUR) != 0)
            return fail("%s", strerror(errno));
        in->position = position;
    }
    char skipped[CHUNK_SIZE];
    while (in->position < position)
        if (!read_part(in, skipped, smaller(sizeof skipped, position - in->position), position))
            return false;
    return true;
}

bool reader_at_end(reader *in) {
    return getc(in->file) == EOF;
}
