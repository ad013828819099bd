/* Runs a fuzz target on the files that it is given, with any compiler and no libFuzzer. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool replay(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    /* No spare bytes, so that a sanitizer sees a read past the end. */
    size_t size = (size_t)status.st_size;
    uint8_t *data = malloc(size ? size : 1);
    bool loaded = data && fread(data, 1, size, file) == size;
    fclose(file);
    if (loaded)
        LLVMFuzzerTestOneInput(data, size);
    free(data);
    return loaded;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("this fuzz target has no corpus\n", stderr);
        return EXIT_FAILURE;
    }
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        if (!replay(argv[i])) {
            perror(argv[i]);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
