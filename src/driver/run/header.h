/* What a tensor file's header says, whatever its format. */
#ifndef TENRED_DRIVER_RUN_HEADER_H
#define TENRED_DRIVER_RUN_HEADER_H

#include "driver/run/reader.h"
#include "driver/words.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The file formats are written for a little-endian host."
#endif

/* The bytes that tell the formats apart: .npy's magic and version, or a length and a brace. */
constexpr int SIGNATURE_SIZE = 9;

typedef struct tensor_shape {
    int rank;
    int64_t dims[TENRED_MAX_DIMS];
} tensor_shape;

typedef struct tensor_header {
    tenred_type type; /* 0 where the file does not name it */
    int element_size;
    tensor_shape shape;
    bool fortran_order;
    bool big_endian;
    uint64_t offset, size; /* of the elements, in bytes */
    uint64_t file_size;    /* 0 where the format lets other things follow */
} tensor_header;

/* `name` picks a tensor out of several, and may be NULL. On success, the elements lie after the
 * reader's position, and inside the file if its size is known. */
bool header_read(reader *in, const char *name, tensor_header *header);

bool shape_append(tensor_shape *shape, int64_t extent);
/* The elements' count times `element_size`; fails if that leaves 63 bits. */
bool shape_size(const tensor_shape *shape, int element_size, uint64_t *size);
tenred_type unsigned_of_size(int size);
uint64_t little_endian(const uint8_t *bytes, int count);

/* Text out of a file, made safe for a terminal and cut to fit. */
typedef struct quoted {
    char text[200];
} quoted;

quoted quote(span text);

#endif
