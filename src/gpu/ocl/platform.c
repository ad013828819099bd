#include "gpu/ocl/platform.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static FILE *stream_of(int file, const char *mode) {
    FILE *stream = file < 0 ? nullptr : fdopen(file, mode);
    if (file >= 0 && !stream)
        close(file);
    return stream;
}

#ifdef _WIN32

#include <direct.h>
#include <windows.h>

/* Here, files and folders take their access rights from the folder above them. */

void make_private_folder(const char *path) {
    _mkdir(path);
}

FILE *create_private_file(const char *path) {
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_BINARY | O_NOINHERIT;
    return stream_of(open(path, flags, S_IRUSR | S_IWUSR), "wb");
}

FILE *open_private_file(const char *path) {
    return stream_of(open(path, O_RDONLY | O_BINARY | O_NOINHERIT), "rb");
}

bool replace_file(const char *from, const char *to) {
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING);
}

bool is_path_separator(char c) {
    return c == '/' || c == '\\';
}

#else

void make_private_folder(const char *path) {
    mkdir(path, S_IRWXU);
}

FILE *create_private_file(const char *path) {
    return stream_of(open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR), "wb");
}

FILE *open_private_file(const char *path) {
    /* Without O_NONBLOCK, a named pipe would keep us waiting. */
    FILE *stream = stream_of(open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), "rb");
    struct stat facts;
    if (stream && (fstat(fileno(stream), &facts) != 0 || !S_ISREG(facts.st_mode) ||
                   facts.st_uid != geteuid() || (facts.st_mode & (S_IWGRP | S_IWOTH)))) {
        fclose(stream);
        return nullptr;
    }
    return stream;
}

bool replace_file(const char *from, const char *to) {
    return rename(from, to) == 0;
}

bool is_path_separator(char c) {
    return c == '/';
}

#endif
