/* NumPy's .npy format, versions 1 to 3: a Python dictionary, then the elements. */
#ifndef TENRED_DRIVER_RUN_NPY_H
#define TENRED_DRIVER_RUN_NPY_H

#include "driver/run/header.h"

bool npy_matches(const uint8_t signature[SIGNATURE_SIZE]);
bool npy_read_header(reader *in, const uint8_t signature[SIGNATURE_SIZE], tensor_header *header);

/* Whether NumPy can load the type. */
bool npy_holds(tenred_type type);
void npy_write_header(FILE *out, tenred_type type, const tensor_shape *shape);

#endif
