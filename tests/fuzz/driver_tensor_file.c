/* Any bytes as a .npy or .safetensors file, read as a file and as a pipe. */
#include "driver/failure.h"
#include "driver/run/header.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

static void require(bool promise) {
    if (!promise)
        abort();
}

static void require_plain_message() {
    require(*failure_text());
    for (const char *at = failure_text(); *at; at++)
        require(*at == '\n' || ((unsigned char)*at >= ' ' && *at != 0x7F));
}

/* Whether the file holds the whole tensor. */
static bool read_tensor(const uint8_t *data, size_t size, uint64_t known_size, const char *name) {
    reader in = {.file = fmemopen((void *)data, size, "rb"), .size = known_size};
    require(in.file);
    tensor_header header;
    char *elements = nullptr;
    if (header_read(&in, name, &header)) {
        uint64_t expected;
        require(shape_size(&header.shape, header.element_size, &expected));
        require(header.size == expected && header.offset >= in.position);
        require(header.offset + header.size <= known_size);
        if (reader_skip_to(&in, header.offset) && header.file_size <= size)
            elements = reader_take(&in, header.size);
        require(!elements || memcmp(elements, data + header.offset, header.size) == 0);
    } else {
        require_plain_message();
    }
    bool whole = elements;
    free(elements);
    fclose(in.file);
    return whole;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *names[] = {nullptr, "a"};
    for (size_t i = 0; size > 0 && i < COUNT_OF(names); i++)
        require(read_tensor(data, size, size, names[i]) ==
                read_tensor(data, size, UNKNOWN_SIZE, names[i]));
    return 0;
}
