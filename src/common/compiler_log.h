/* A compiler's messages, in terms of the files that a program was made from. */
#ifndef TENRED_COMMON_COMPILER_LOG_H
#define TENRED_COMMON_COMPILER_LOG_H

#include "common/text.h"

/* NVIDIA's compiler ignores the `#line` directives of `source`, and counts lines from its top. This
 * applies them. Other logs are printed as they are. */
void print_compiler_log(text *out, const char *log, const char *source);

#endif
