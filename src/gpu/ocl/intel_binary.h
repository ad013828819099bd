/* The container in which Intel's CPU runtime gives a program's binary. */
#ifndef TENRED_GPU_OCL_INTEL_BINARY_H
#define TENRED_GPU_OCL_INTEL_BINARY_H

#include <stddef.h>

/* Gives `binary` the shorter IR of `donor`. False, with nothing changed, for another format. */
bool replace_intel_ir(unsigned char *binary, size_t *size, const unsigned char *donor,
                      size_t donor_size);

#endif
