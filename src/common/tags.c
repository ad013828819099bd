/* Layout tags, as oneDNN spells them: letters from outermost to innermost, a capital for a blocked
 * dimension, `x` for the dimensions not named, and then the blocks, as in "aBx16b". */
#include "common/memory_desc.h"

#include <limits.h>
#include <string.h>

constexpr int MAX_TAG_LENGTH = 160;

#define BAD_TAG(reader, format, ...)                                                               \
    FAIL(TENRED_INVALID, "tag \"%s\": " format, (reader)->tag, __VA_ARGS__)

static const char plain_letters[] = "abcdefghijkl";

typedef struct tag_reader {
    const char *tag;
    size_t letter_count;               /* before the blocks */
    char letters[TENRED_MAX_DIMS + 1]; /* the letter of each dimension */
    bool has_rest;                     /* has an `x` */
    uint32_t named;                    /* a bit for each dimension */
    uint32_t capitals;
} tag_reader;

/* The functions of <ctype.h> follow the locale. */
static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_capital(char c) {
    return c >= 'A' && c <= 'Z';
}

static char to_small(char c) {
    return (char)(is_capital(c) ? c - 'A' + 'a' : c);
}

static int dim_of(const char *letters, char letter) {
    const char *found = letter ? strchr(letters, letter) : nullptr;
    return found ? (int)(found - letters) : -1;
}

static bool is_spelled_from(const tag_reader *reader, const char *alphabet) {
    for (size_t i = 0; i < reader->letter_count; i++)
        if (reader->tag[i] != 'x' && dim_of(alphabet, to_small(reader->tag[i])) < 0)
            return false;
    return true;
}

static bool has_letter(const tag_reader *reader, char letter) {
    for (size_t i = 0; i < reader->letter_count; i++)
        if (to_small(reader->tag[i]) == letter)
            return true;
    return false;
}

/* In a named tag such as "nhwc", the letters that are present count in their alphabet's order. */
static tenred_status choose_letters(tag_reader *reader) {
    static const char *const alphabets[] = {"ncdhw", "goidhw", "tnc", "ldnc", "ldigo"};
    if (is_spelled_from(reader, plain_letters)) {
        memcpy(reader->letters, plain_letters, sizeof plain_letters);
        return TENRED_OK;
    }
    for (size_t i = 0; i < sizeof alphabets / sizeof *alphabets; i++) {
        if (!is_spelled_from(reader, alphabets[i]))
            continue;
        int count = 0;
        for (const char *letter = alphabets[i]; *letter; letter++)
            if (has_letter(reader, *letter))
                reader->letters[count++] = *letter;
        return TENRED_OK;
    }
    return BAD_TAG(reader, "%s",
                   "its letters must be x and a to l, or a name such as nhwc or oihw");
}

static tenred_status find_named_dims(tag_reader *reader, int rank) {
    int count = 0;
    for (size_t i = 0; i < reader->letter_count; i++) {
        char letter = to_small(reader->tag[i]);
        int dim = dim_of(reader->letters, letter);
        if (dim < 0 ? reader->has_rest : reader->named >> dim & 1)
            return BAD_TAG(reader, "'%c' appears twice", letter);
        if (dim < 0) {
            reader->has_rest = true;
            continue;
        }
        reader->named |= 1U << dim;
        reader->capitals |= (uint32_t)is_capital(reader->tag[i]) << dim;
        count++;
    }
    if (!reader->has_rest && count != rank)
        return BAD_TAG(reader, "it names %d dimensions, but the rank is %d", count, rank);
    for (int dim = 0; dim < rank && !reader->has_rest; dim++)
        if (!(reader->named >> dim & 1))
            return BAD_TAG(reader, "'%c' is missing at rank %d", plain_letters[dim], rank);
    return TENRED_OK;
}

static void read_order(const tag_reader *reader, int rank, int *order) {
    for (size_t i = 0; i < reader->letter_count; i++) {
        int named_dim = dim_of(reader->letters, to_small(reader->tag[i]));
        for (int dim = 0; dim < rank; dim++)
            if (named_dim < 0 ? !(reader->named >> dim & 1) : dim == named_dim)
                *order++ = dim;
    }
}

static tenred_status read_blocks(const tag_reader *reader, tenred_memory_desc *md) {
    uint32_t blocked = 0;
    for (const char *at = reader->tag + reader->letter_count; *at; at++) {
        const char *block = at;
        int64_t size = 0;
        for (; is_digit(*at) && size <= INT_MAX; at++)
            size = size * 10 + (*at - '0');
        int dim = dim_of(reader->letters, *at);
        if (size < 1 || size > INT_MAX || dim < 0)
            return BAD_TAG(reader,
                           "\"%s\" does not start with a block: a size from 1 to %d, and then a "
                           "dimension's small letter",
                           block, INT_MAX);
        if (!(reader->capitals >> dim & 1))
            return BAD_TAG(reader, "'%c' has a block, so it must be named by a capital", *at);
        blocked |= 1U << dim;
        if (dim >= md->rank)
            continue;
        if (md->block_count == TENRED_MAX_BLOCKS)
            return BAD_TAG(reader, "it has more than %d blocks", TENRED_MAX_BLOCKS);
        md->blocks[md->block_count++] = (tenred_block){dim, (int)size};
    }
    for (int dim = 0; dim < TENRED_MAX_DIMS; dim++)
        if ((reader->capitals & ~blocked) >> dim & 1)
            return BAD_TAG(reader, "'%c' is a capital, but has no block", reader->letters[dim]);
    return TENRED_OK;
}

static tenred_status apply_tag(tenred_memory_desc *md, const char *tag) {
    if (!tag)
        return memory_desc_pack(md, nullptr, MEMORY_DESC_ROLE);
    if (strcmp(tag, "any") == 0) {
        md->layout = TENRED_LAYOUT_ANY;
        return memory_desc_complete(md, md, MEMORY_DESC_ROLE);
    }
    if (strlen(tag) > MAX_TAG_LENGTH)
        return FAIL(TENRED_INVALID, "tag \"%.24s...\": it is longer than %d characters", tag,
                    MAX_TAG_LENGTH);
    tag_reader reader = {.tag = tag, .letter_count = strcspn(tag, "0123456789")};
    int order[TENRED_MAX_DIMS];
    TRY(choose_letters(&reader));
    TRY(find_named_dims(&reader, md->rank));
    TRY(read_blocks(&reader, md));
    read_order(&reader, md->rank, order);
    return memory_desc_pack(md, order, MEMORY_DESC_ROLE);
}

tenred_status tenred_memory_desc_init(tenred_memory_desc *md, tenred_type type, int rank,
                                      const int64_t *dims, const char *tag) {
    REQUIRE(md);
    tenred_memory_desc draft;
    TRY(memory_desc_set_shape(&draft, type, rank, dims, MEMORY_DESC_ROLE));
    TRY(apply_tag(&draft, tag));
    *md = draft;
    return TENRED_OK;
}

static bool is_packed(const tenred_memory_desc *md, const int *order) {
    int64_t stride = 1;
    for (int dim = 0; dim < md->rank; dim++) {
        if (md->dims[dim] == 0)
            return true;
        stride *= memory_desc_block_size(md, dim);
    }
    for (int place = md->rank - 1; place >= 0; place--) {
        int dim = order[place];
        int64_t steps = memory_desc_steps(md, dim);
        if (md->padded_dims[dim] - md->dims[dim] >= memory_desc_block_size(md, dim) ||
            (steps > 1 && md->strides[dim] != stride))
            return false;
        stride *= steps;
    }
    return true;
}

bool memory_desc_print_tag(text *out, const tenred_memory_desc *md) {
    if (md->layout == TENRED_LAYOUT_ANY || md->rank == 0) {
        text_append(out, md->layout == TENRED_LAYOUT_ANY ? "any" : "abx");
        return true;
    }
    uint32_t blocked = 0;
    for (int i = 0; i < md->block_count; i++)
        blocked |= 1U << md->blocks[i].dim;
    int order[TENRED_MAX_DIMS];
    memory_desc_order(md, order);
    for (int place = 0; place < md->rank; place++)
        text_printf(out, "%c", (blocked >> order[place] & 1 ? 'A' : 'a') + order[place]);
    for (int i = 0; i < md->block_count; i++)
        text_printf(out, "%d%c", md->blocks[i].size, 'a' + md->blocks[i].dim);
    return is_packed(md, order);
}
