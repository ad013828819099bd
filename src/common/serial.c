#include "common/serial.h"

#include <stdatomic.h>

uint64_t new_serial() {
    static atomic_uint_fast64_t next = NULL_SERIAL + 1;
    return atomic_fetch_add_explicit(&next, 1, memory_order_relaxed);
}
