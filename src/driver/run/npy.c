#include "driver/run/npy.h"

#include "driver/failure.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"

constexpr int MAGIC_SIZE = sizeof MAGIC - 1;
constexpr int LENGTH_OFFSET = MAGIC_SIZE + 2;
constexpr int DATA_ALIGNMENT = 64;
constexpr int MAX_HEADER_SIZE = 1 << 20;

static const char *const type_codes[] = {
    [TENRED_F16] = "f2", [TENRED_F32] = "f4", [TENRED_F64] = "f8", [TENRED_BOOL] = "b1",
    [TENRED_S8] = "i1",  [TENRED_S16] = "i2", [TENRED_S32] = "i4", [TENRED_S64] = "i8",
    [TENRED_U8] = "u1",  [TENRED_U16] = "u2", [TENRED_U32] = "u4", [TENRED_U64] = "u8",
};

bool npy_holds(tenred_type type) {
    return type < COUNT_OF(type_codes) && type_codes[type];
}

static bool is_exactly(span text, const char *word) {
    return text.length == strlen(word) && memcmp(text.at, word, text.length) == 0;
}

static const char *name_of_kind(char kind) {
    switch (kind) {
    case 'c': return "complex numbers";
    case 'f': return "long doubles";
    case 'O': return "Python objects";
    case 'S':
    case 'U': return "strings";
    case 'M':
    case 'm': return "dates or durations";
    case 'V': return "raw bytes";
    default: return "an unknown type";
    }
}

static tenred_type type_of(char order, span code) {
    for (tenred_type type = 1; type < COUNT_OF(type_codes); type++)
        if (npy_holds(type) && is_exactly(code, type_codes[type]))
            return type;
    /* Only ml_dtypes writes these: NumPy's own raw bytes have no order. */
    if (is_exactly(code, "V2") && (order == '<' || order == '>'))
        return TENRED_BF16;
    return is_exactly(code, "f1") ? TENRED_F8_E5M2 : 0;
}

static bool set_type(tensor_header *header, span descr) {
    span code = descr;
    char order = '=';
    if (code.length && strchr("<>|=", *code.at)) {
        order = *code.at++;
        code.length--;
    }
    header->big_endian = order == '>';
    header->type = type_of(order, code);
    if (header->type)
        header->element_size = tenred_type_get_info(header->type)->size;
    else if (is_exactly(code, "V1") || is_exactly(code, "V2"))
        header->element_size = code.at[1] - '0';
    else
        return fail("it holds %s ('%s'), which tenred does not reduce", name_of_kind(*code.at),
                    quote(descr).text);
    return true;
}

/* The parsers below move a cursor over terminated text. */

static void skip_space(const char **at) {
    *at += strspn(*at, " \t\r\n");
}

static bool accept(const char **at, const char *token) {
    skip_space(at);
    if (strncmp(*at, token, strlen(token)) != 0)
        return false;
    *at += strlen(token);
    return true;
}

static bool fail_expecting(const char *at, const char *what) {
    return fail("the header is damaged: %s is missing before \"%.20s\"", what,
                quote(span_of(at)).text);
}

static bool expect(const char **at, const char *token) {
    return accept(at, token) || fail_expecting(*at, token);
}

static bool parse_string(const char **at, span *text) {
    skip_space(at);
    const char *end = **at == '\'' || **at == '"' ? strchr(*at + 1, **at) : nullptr;
    if (!end)
        return fail_expecting(*at, "a string");
    *text = (span){*at + 1, end - *at - 1};
    *at = end + 1;
    return true;
}

static bool parse_descr(const char **at, tensor_header *header) {
    span descr;
    if (accept(at, "["))
        return fail("it holds records (a structured array); save one field on its own");
    return parse_string(at, &descr) && set_type(header, descr);
}

static bool parse_order(const char **at, tensor_header *header) {
    header->fortran_order = accept(at, "True");
    return header->fortran_order || accept(at, "False") || fail_expecting(*at, "True or False");
}

static bool parse_shape(const char **at, tensor_header *header) {
    if (!expect(at, "("))
        return false;
    do {
        if (accept(at, ")"))
            return true;
        int64_t extent;
        span digits = {*at, strspn(*at, "0123456789")};
        if (!digits.length)
            return fail_expecting(*at, "an extent");
        if (!parse_integer(digits, 0, INT64_MAX, &extent))
            return fail_in("the shape");
        if (!shape_append(&header->shape, extent))
            return false;
        *at += digits.length;
        accept(at, "L"); /* from Python 2 */
    } while (accept(at, ","));
    return expect(at, ")");
}

static const struct {
    const char *key;
    bool (*parse)(const char **at, tensor_header *header);
} fields[] = {{"descr", parse_descr}, {"fortran_order", parse_order}, {"shape", parse_shape}};

static bool parse_field(const char **at, tensor_header *header, bool *seen) {
    span key;
    if (!parse_string(at, &key) || !expect(at, ":"))
        return false;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (!seen[i] && is_exactly(key, fields[i].key)) {
            seen[i] = true;
            return fields[i].parse(at, header);
        }
    }
    return fail("the header is damaged: its key '%s' is unknown or repeated", quote(key).text);
}

static bool parse_dictionary(span text, tensor_header *header) {
    const char *at = text.at;
    bool seen[COUNT_OF(fields)] = {};
    if (!expect(&at, "{"))
        return false;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if ((i > 0 && !expect(&at, ",")) || !parse_field(&at, header, seen))
            return false;
    accept(&at, ",");
    if (!expect(&at, "}"))
        return false;
    skip_space(&at);
    /* A transfer in text mode moves the newline, and with it every element. */
    if (at != text.at + text.length || at[-1] != '\n')
        return fail("the header is damaged: no newline ends it. Was the file copied as text?");
    return true;
}

bool npy_matches(const uint8_t signature[SIGNATURE_SIZE]) {
    return memcmp(signature, MAGIC, MAGIC_SIZE) == 0;
}

bool npy_read_header(reader *in, const uint8_t signature[SIGNATURE_SIZE], tensor_header *header) {
    int major = signature[MAGIC_SIZE], minor = signature[MAGIC_SIZE + 1];
    uint8_t length_bytes[4] = {signature[LENGTH_OFFSET]};
    if (!reader_read(in, length_bytes + 1, major == 1 ? 1 : 3))
        return false;
    if (major < 1 || major > 3 || minor != 0)
        return fail("this is version %d.%d of .npy, and tenred reads 1.0, 2.0 and 3.0", major,
                    minor);
    uint64_t length = little_endian(length_bytes, sizeof length_bytes);
    if (length > MAX_HEADER_SIZE)
        return fail("the header claims %" PRIu64 " bytes, and the limit is %d", length,
                    MAX_HEADER_SIZE);
    char *text = reader_take(in, length);
    bool ok = text && parse_dictionary((span){text, length}, header) &&
              shape_size(&header->shape, header->element_size, &header->size);
    free(text);
    header->offset = in->position;
    return ok;
}

void npy_write_header(FILE *out, tenred_type type, const tensor_shape *shape) {
    char text[64 + TENRED_MAX_DIMS * sizeof "9223372036854775807, "];
    int used = snprintf(text, sizeof text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                        tenred_type_get_info(type)->size == 1 ? '|' : '<', type_codes[type]);
    for (int i = 0; i < shape->rank; i++)
        used += snprintf(text + used, sizeof text - used, "%" PRId64 ", ", shape->dims[i]);
    used += snprintf(text + used, sizeof text - used, ")}");

    int start = LENGTH_OFFSET + 2;
    int length = (start + used + DATA_ALIGNMENT) / DATA_ALIGNMENT * DATA_ALIGNMENT - start;
    fprintf(out, MAGIC "%c%c%c%c%-*s\n", 1, 0, length % 256, length / 256, length - 1, text);
}
