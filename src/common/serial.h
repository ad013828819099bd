/* Names objects. Unlike an address or a driver's handle, a serial number is never used again. */
#ifndef TENRED_COMMON_SERIAL_H
#define TENRED_COMMON_SERIAL_H

#include <stdint.h>

enum {
    UNKNOWN_SERIAL,
    NULL_SERIAL
};

/* Above both of those. */
uint64_t new_serial();

#endif
