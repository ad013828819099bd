/* All that differs between operating systems. */
#ifndef TENRED_OCL_PLATFORM_H
#define TENRED_OCL_PLATFORM_H

#include <stdio.h>

/* Makes one folder that only this user may enter. */
void make_private_folder(const char *path);
/* A new file to write, which only this user may read; NULL if it exists or cannot be made. */
FILE *create_private_file(const char *path);
/* A regular file to read, which no other user can have written; else NULL. */
FILE *open_private_file(const char *path);
/* Renames in one step, also over a file that exists. */
bool replace_file(const char *from, const char *to);
bool is_path_separator(char c);

#endif
