/* Makes a user's reducer safe to compile between the library's own kernel files. */
#ifndef TENRED_COMMON_USER_SOURCE_H
#define TENRED_COMMON_USER_SOURCE_H

/* A copy of `source`, line for line, in which its macros and the names that it declares at file
 * scope begin with "user_", but for those of a reducer's interface. NULL if memory runs out. */
char *isolate_user_source(const char *source);

#endif
