#include "gpu/ocl/intel_binary.h"

#include <stdint.h>
#include <string.h>

/* How Intel's CPU runtime starts a binary: an ELF header, and a table of sections that then follow
 * one another. */
typedef struct intel_header {
    unsigned char elf[64];
    struct {
        uint64_t before[3], offset, size, after[3];
    } sections[6];
} intel_header;

enum {
    INTEL_IR = 1,
    INTEL_VERSION = 4,
    INTEL_NAMES = 5
};

/* False for any format but the one that this was tested with. */
static bool read_intel_header(intel_header *header, const unsigned char *binary, size_t size) {
    static const char names[] = "\0.ocl.ir\0.ocl.meta\0.ocl.obj\0.ocl.ver";
    static const uint32_t version = 23;
    if (size < sizeof *header)
        return false;
    memcpy(header, binary, sizeof *header);
    uint64_t end = sizeof *header;
    for (int i = 0; i <= INTEL_NAMES; end += header->sections[i++].size) {
        if (header->sections[i].offset != end || header->sections[i].size > size - end)
            return false;
    }
    return header->sections[INTEL_VERSION].size == sizeof version &&
           header->sections[INTEL_NAMES].size == sizeof names &&
           !memcmp(binary + header->sections[INTEL_VERSION].offset, &version, sizeof version) &&
           !memcmp(binary + header->sections[INTEL_NAMES].offset, names, sizeof names);
}

bool replace_intel_ir(unsigned char *binary, size_t *size, const unsigned char *donor,
                      size_t donor_size) {
    intel_header header, donated;
    if (!read_intel_header(&header, binary, *size) ||
        !read_intel_header(&donated, donor, donor_size))
        return false;
    const size_t start = header.sections[INTEL_IR].offset;
    const size_t old_size = header.sections[INTEL_IR].size;
    const size_t new_size = donated.sections[INTEL_IR].size;
    if (new_size >= old_size)
        return false;
    memcpy(binary + start, donor + donated.sections[INTEL_IR].offset, new_size);
    memmove(binary + start + new_size, binary + start + old_size, *size - start - old_size);
    header.sections[INTEL_IR].size = new_size;
    for (int i = INTEL_IR + 1; i <= INTEL_NAMES; i++)
        header.sections[i].offset -= old_size - new_size;
    memcpy(binary, &header, sizeof header);
    *size -= old_size - new_size;
    return true;
}
