#include "driver/run/safetensors.h"

#include "driver/failure.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

constexpr int LENGTH_SIZE = 8;
constexpr int DATA_ALIGNMENT = 8;
/* Over 100,000 tensors; parsed, it may take 40 times as much. */
constexpr int MAX_HEADER_SIZE = 16 << 20;
constexpr int MAX_LISTED_NAMES = 20;

static const char *const type_names[] = {
    [TENRED_F16] = "F16",   [TENRED_F32] = "F32",         [TENRED_F64] = "F64",
    [TENRED_BF16] = "BF16", [TENRED_F8_E4M3] = "F8_E4M3", [TENRED_F8_E5M2] = "F8_E5M2",
    [TENRED_S8] = "I8",     [TENRED_S16] = "I16",         [TENRED_S32] = "I32",
    [TENRED_S64] = "I64",   [TENRED_U8] = "U8",           [TENRED_U16] = "U16",
    [TENRED_U32] = "U32",   [TENRED_U64] = "U64",         [TENRED_BOOL] = "BOOL",
};

static bool is_tensor(const cJSON *entry) {
    return strcmp(entry->string, "__metadata__") != 0;
}

/* JSON numbers arrive as doubles, which are exact below 2^53. */
static bool get_size(const cJSON *number, int64_t *size) {
    if (!cJSON_IsNumber(number) || !(number->valuedouble >= 0 && number->valuedouble < 0x1p53))
        return false;
    *size = (int64_t)number->valuedouble;
    return (double)*size == number->valuedouble;
}

static bool get_range(const cJSON *entry, int64_t *begin, int64_t *end) {
    const cJSON *range = cJSON_GetObjectItemCaseSensitive(entry, "data_offsets");
    if (cJSON_IsArray(range) && cJSON_GetArraySize(range) == 2 && get_size(range->child, begin) &&
        get_size(range->child->next, end) && *begin <= *end)
        return true;
    return fail("the header is damaged: tensor '%s' has no valid data_offsets",
                quote(span_of(entry->string)).text);
}

static bool get_type(const cJSON *entry, tensor_header *header) {
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(entry, "dtype"));
    if (!name)
        return fail("it has no dtype");
    for (tenred_type type = 1; type < COUNT_OF(type_names); type++) {
        if (type_names[type] && strcmp(name, type_names[type]) == 0) {
            header->type = type;
            header->element_size = tenred_type_get_info(type)->size;
            return true;
        }
    }
    return fail("its type is %s, which tenred does not reduce", quote(span_of(name)).text);
}

static bool get_shape(const cJSON *entry, tensor_shape *shape) {
    const cJSON *dims = cJSON_GetObjectItemCaseSensitive(entry, "shape");
    if (!cJSON_IsArray(dims))
        return fail("it has no shape");
    for (const cJSON *dim = dims->child; dim; dim = dim->next) {
        int64_t extent;
        if (!get_size(dim, &extent))
            return fail("an extent is not a whole number from 0 to 2^53 - 1");
        if (!shape_append(shape, extent))
            return false;
    }
    return true;
}

static bool describe(const cJSON *entry, uint64_t data_offset, tensor_header *header) {
    int64_t begin, end;
    if (!get_type(entry, header) || !get_shape(entry, &header->shape) ||
        !shape_size(&header->shape, header->element_size, &header->size) ||
        !get_range(entry, &begin, &end))
        return false;
    header->offset = data_offset + begin;
    return header->size == (uint64_t)(end - begin) ||
           fail("its shape needs %" PRIu64 " bytes, and its data_offsets give %" PRId64,
                header->size, end - begin);
}

/* Lists the first tensors whose names contain `part`, and returns how many do. */
static int list_names(const cJSON *table, const char *part, char *list, size_t capacity) {
    int count = 0;
    size_t used = 0;
    for (const cJSON *entry = table->child; entry; entry = entry->next)
        if (is_tensor(entry) && strstr(entry->string, part) && ++count <= MAX_LISTED_NAMES)
            used += snprintf(list + used, capacity - used, "\n  %s",
                             quote(span_of(entry->string)).text);
    if (count > MAX_LISTED_NAMES)
        snprintf(list + used, capacity - used, "\n  and %d more", count - MAX_LISTED_NAMES);
    return count;
}

static bool fail_to_choose(const cJSON *table, const char *name) {
    char list[(MAX_LISTED_NAMES + 1) * (sizeof(quoted) + sizeof "\n  ")];
    if (name && list_names(table, name, list, sizeof list))
        return fail("no tensor is named '%s'; these names contain it:%s", name, list);
    int count = list_names(table, "", list, sizeof list);
    if (count == 0)
        return fail("the file holds no tensor");
    if (name)
        return fail("no tensor is named '%s'; the file holds:%s", name, list);
    return fail("the file holds %d tensors; choose one with --tensor=NAME:%s", count, list);
}

static bool choose(const cJSON *table, const char *name, uint64_t data_offset,
                   tensor_header *header) {
    const cJSON *chosen = nullptr;
    int matches = 0;
    for (const cJSON *entry = table->child; entry; entry = entry->next) {
        int64_t begin, end;
        if (!is_tensor(entry))
            continue;
        if (!get_range(entry, &begin, &end))
            return false;
        if (data_offset + end > header->file_size)
            header->file_size = data_offset + end;
        if (!name || strcmp(entry->string, name) == 0) {
            chosen = entry;
            matches++;
        }
    }
    if (name && matches > 1)
        return fail("the header is damaged: %d tensors are named '%s'", matches, name);
    if (matches != 1)
        return fail_to_choose(table, name);
    return describe(chosen, data_offset, header) ||
           fail_in("tensor '%s'", quote(span_of(chosen->string)).text);
}

/* cJSON gives no cause, but malloc leaves one in errno. */
static bool fail_to_parse(uint64_t length, ptrdiff_t stop) {
    if (errno == ENOMEM)
        return fail("there is no memory to parse a header of %" PRIu64 " bytes", length);
    return fail("the header is damaged, or nests deeper than %d: its JSON breaks off at byte %td",
                CJSON_NESTING_LIMIT, stop);
}

bool safetensors_matches(const uint8_t signature[SIGNATURE_SIZE]) {
    /* In text, the last bytes of what would be the length are not zero. */
    return signature[LENGTH_SIZE] == '{' && signature[LENGTH_SIZE - 1] == 0;
}

bool safetensors_read_header(reader *in, const uint8_t signature[SIGNATURE_SIZE], const char *name,
                             tensor_header *header) {
    uint64_t length = little_endian(signature, LENGTH_SIZE);
    if (length < 2 || length > MAX_HEADER_SIZE)
        return fail("the header claims %" PRIu64 " bytes, and the limits are 2 and %d", length,
                    MAX_HEADER_SIZE);
    char *rest = reader_take(in, length - 1);
    if (!rest)
        return false;
    /* The opening brace went with the signature, and takes the place of the terminator. */
    memmove(rest + 1, rest, length - 1);
    rest[0] = '{';
    const char *stop = rest;
    errno = 0;
    cJSON *table = cJSON_ParseWithLengthOpts(rest, length, &stop, false);
    bool ok = table ? choose(table, name, in->position, header)
                    : fail_to_parse(length, LENGTH_SIZE + (stop - rest));
    cJSON_Delete(table);
    free(rest);
    return ok;
}

void safetensors_write_header(FILE *out, const char *name, tenred_type type,
                              const tensor_shape *shape, uint64_t size) {
    /* Not by cJSON, which would print large extents as doubles. */
    char text[256 + TENRED_MAX_DIMS * sizeof "9223372036854775807,"];
    int used = snprintf(text, sizeof text, "{\"%.64s\":{\"dtype\":\"%s\",\"shape\":[", name,
                        type_names[type]);
    for (int i = 0; i < shape->rank; i++)
        used +=
            snprintf(text + used, sizeof text - used, "%s%" PRId64, i ? "," : "", shape->dims[i]);
    used += snprintf(text + used, sizeof text - used, "],\"data_offsets\":[0,%" PRIu64 "]}}", size);

    uint64_t length = (used + DATA_ALIGNMENT - 1) / DATA_ALIGNMENT * DATA_ALIGNMENT;
    fwrite(&length, LENGTH_SIZE, 1, out);
    fprintf(out, "%-*s", (int)length, text);
}
