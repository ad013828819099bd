/* What each fuzz target defines. */
#ifndef TENRED_TESTS_FUZZ_H
#define TENRED_TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* Returns 0, and aborts where the code under test breaks a promise. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
