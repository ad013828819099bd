/* The examples stop at the first failure. */
#ifndef TENRED_EXAMPLES_CHECK_H
#define TENRED_EXAMPLES_CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <tenred/tenred.h>

static inline void check(tenred_status status) {
    if (status != TENRED_OK) {
        fprintf(stderr, "%s: %s\n", tenred_status_name(status), tenred_last_error());
        exit(EXIT_FAILURE);
    }
}

#endif
