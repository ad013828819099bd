/* The .safetensors format: a length, a JSON table of named tensors, then their elements. */
#ifndef TENRED_DRIVER_RUN_SAFETENSORS_H
#define TENRED_DRIVER_RUN_SAFETENSORS_H

#include "driver/run/header.h"

bool safetensors_matches(const uint8_t signature[SIGNATURE_SIZE]);
/* Without a `name`, the file must hold one tensor. */
bool safetensors_read_header(reader *in, const uint8_t signature[SIGNATURE_SIZE], const char *name,
                             tensor_header *header);

/* For a file of one tensor, whose `name` needs no escapes. */
void safetensors_write_header(FILE *out, const char *name, tenred_type type,
                              const tensor_shape *shape, uint64_t size);

#endif
