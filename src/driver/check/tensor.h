/* The host's image of one device buffer: a tensor, its padding and gaps, and guards round it. */
#ifndef TENRED_DRIVER_CHECK_TENSOR_H
#define TENRED_DRIVER_CHECK_TENSOR_H

#include <tenred/tenred.h>

typedef struct tensor {
    tenred_memory_desc md;
    unsigned char *bytes;
    size_t size;
    size_t origin; /* the byte at which element zero lies */
} tensor;

constexpr int COMMON_COUNT = 512;
constexpr int RARE_COUNT = 32;

/* What a tensor is painted with, as the elements' bits. Each element draws by its offset alone,
 * so elements that share their memory agree. */
typedef struct palette {
    uint64_t common[COMMON_COUNT];
    uint64_t rare[RARE_COUNT];
    double rare_share;
    uint64_t poison; /* for everything that is not an element */
    uint64_t seed;
} palette;

/* A plain run of elements that covers `size` bytes. */
tensor tensor_of_bytes(tenred_type type, unsigned char *bytes, size_t size);
unsigned char *tensor_element(const tensor *t, int64_t offset);
/* Where its lowest element lies in the buffer. */
size_t tensor_first_byte(const tensor *t);
/* The bytes of its distinct elements, padding included. */
uint64_t tensor_held_bytes(const tensor *t);

/* Paints the elements, and poisons the rest of the buffer. */
void tensor_paint(const tensor *t, const palette *colours);
/* Zeroes the elements, perhaps the padding too, and leaves the rest. */
void tensor_clear(const tensor *t, bool padding_too);

#endif
