/* A tensor on its way from a file to the device. */
#ifndef TENRED_DRIVER_RUN_INPUT_H
#define TENRED_DRIVER_RUN_INPUT_H

#include "driver/run/header.h"

typedef struct input {
    const char *label; /* for messages */
    reader in;
    tensor_header header;
    void *bytes; /* mapped if `mapped_size` is not 0, else allocated */
    size_t mapped_size;
    tenred_arg arg;
} input;

/* Reads the header alone. A `path` of - is standard input. `name` is as for header_read(), and
 * `type`, unless 0, is that of elements which the file holds as raw bits. */
bool input_open(input *tensor, const char *path, const char *name, tenred_type type);
bool input_describe(const input *tensor, tenred_memory_desc *md);
/* Fills in `arg`. */
bool input_load(input *tensor, tenred_engine *engine, tenred_stream *stream);
/* Puts a loaded tensor that is in Fortran order into row-major order. */
bool input_make_row_major(input *tensor, tenred_engine *engine, tenred_stream *stream);
/* For any input that began as zeros, once the device has finished with it. */
void input_close(input *tensor);

/* Fails if the device has no buffer so large. */
bool check_fits_device(const tenred_engine *engine, const char *what, uint64_t size);

#endif
