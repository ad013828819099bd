/* A function of the command that returns false has left its reason here. Main thread only. */
#ifndef TENRED_DRIVER_FAILURE_H
#define TENRED_DRIVER_FAILURE_H

#include <tenred/tenred.h>

[[gnu::format(printf, 1, 2)]] void failure_set(const char *format, ...);
[[gnu::format(printf, 1, 2)]] void failure_prefix(const char *format, ...);

/* Both are false: `return fail("...")`. fail_in() puts "PLACE: " before the reason so far. */
#define fail(...) (failure_set(__VA_ARGS__), false)
#define fail_in(...) (failure_prefix(__VA_ARGS__), false)
#define fail_for_memory() fail("the host is out of memory")

/* True for TENRED_OK; otherwise the library's message becomes the reason. */
bool succeeded(tenred_status status);

const char *failure_text();
/* What the library returned, or TENRED_OK if the failure is the command's own. */
tenred_status failure_status();
/* Prints the reason to standard error, and returns `exit_status`. */
int failure_report(int exit_status);

#endif
