#include "driver/run/header.h"

#include "driver/failure.h"
#include "driver/run/npy.h"
#include "driver/run/safetensors.h"

#include <errno.h>
#include <iconv.h>
#include <stdckdint.h>
#include <string.h>

/* What people have in place of a tensor file. */
static const struct {
    const char *signature, *advice;
} other_formats[] = {
    {"PK\3\4", "this is a zip archive, such as .npz or PyTorch's .pt; for .npz, pipe one array in "
               "with `unzip -p FILE NAME.npy`"},
    {"\x1f\x8b", "this is compressed with gzip; pipe it in with `zcat FILE`"},
    {"version h", "this is a Git LFS pointer; `git lfs pull` fetches the file itself"},
};

static bool read_any_format(reader *in, const char *name, tensor_header *header) {
    uint8_t signature[SIGNATURE_SIZE] = {};
    in->position = fread(signature, 1, sizeof signature, in->file);
    if (ferror(in->file))
        return fail("%s", strerror(errno));
    if (in->position == 0)
        return fail("the file is empty");
    if (npy_matches(signature))
        return name ? fail("--tensor is for .safetensors, and this is a .npy file")
                    : npy_read_header(in, signature, header);
    for (size_t i = 0; i < COUNT_OF(other_formats); i++)
        if (memcmp(signature, other_formats[i].signature, strlen(other_formats[i].signature)) == 0)
            return fail("%s", other_formats[i].advice);
    if (safetensors_matches(signature))
        return safetensors_read_header(in, signature, name, header);
    return fail("this is neither a .npy nor a .safetensors file");
}

bool header_read(reader *in, const char *name, tensor_header *header) {
    *header = (tensor_header){};
    return read_any_format(in, name, header) && reader_expect(in, header->offset + header->size) &&
           reader_expect(in, header->file_size);
}

bool shape_append(tensor_shape *shape, int64_t extent) {
    if (shape->rank == TENRED_MAX_DIMS)
        return fail("the tensor's rank is above the limit of %d dimensions", TENRED_MAX_DIMS);
    shape->dims[shape->rank++] = extent;
    return true;
}

bool shape_size(const tensor_shape *shape, int element_size, uint64_t *size) {
    int64_t product = element_size;
    bool empty = false;
    for (int i = 0; i < shape->rank; i++) {
        if (shape->dims[i] == 0)
            empty = true;
        else if (ckd_mul(&product, product, shape->dims[i]))
            return fail("the shape is too large: its size in bytes overflows 63 bits");
    }
    *size = empty ? 0 : product;
    return true;
}

tenred_type unsigned_of_size(int size) {
    return size == 1 ? TENRED_U8 : size == 2 ? TENRED_U16 : size == 4 ? TENRED_U32 : TENRED_U64;
}

uint64_t little_endian(const uint8_t *bytes, int count) {
    uint64_t value = 0;
    memcpy(&value, bytes, count);
    return value;
}

/* Also those that break a line or turn its direction. */
static bool is_control(uint32_t code) {
    return code < ' ' || (code >= 0x7F && code <= 0x9F) || code == 0x61C || code == 0x200E ||
           code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

static bool is_open(iconv_t decoder) {
    return (intptr_t)decoder != -1;
}

/* Of the character that starts `bytes`; 0 if it is a control or not valid UTF-8. */
static size_t printable_length(iconv_t decoder, const char *bytes, size_t available) {
    uint32_t code = (uint8_t)*bytes;
    if (code < 0x80)
        return !is_control(code);
    /* There is room for one character, and the input moves on only past a valid one. */
    char *in = (char *)bytes, *out = (char *)&code;
    size_t room = sizeof code;
    if (is_open(decoder))
        iconv(decoder, &in, &available, &out, &room);
    return is_control(code) ? 0 : (size_t)(in - bytes);
}

quoted quote(span text) {
    quoted out = {""};
    size_t length = 0, i = 0;
    iconv_t decoder = iconv_open("UTF-32LE", "UTF-8");
    /* No character is longer than an escape. */
    while (i < text.length && length + sizeof "\\x00..." < sizeof out.text) {
        const uint8_t *next = (const uint8_t *)text.at + i;
        size_t plain = printable_length(decoder, text.at + i, text.length - i);
        memcpy(out.text + length, next, plain);
        length +=
            plain ? plain : (size_t)snprintf(out.text + length, sizeof "\\x00", "\\x%02x", *next);
        i += plain ? plain : 1;
    }
    if (is_open(decoder))
        iconv_close(decoder);
    if (i < text.length)
        memcpy(out.text + length, "...", sizeof "...");
    return out;
}
