#include "driver/commands.h"
#include "driver/flags.h"
#include "driver/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenred/tenred.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"devices", devices_command, "list the OpenCL devices, and what tenred uses on each"},
    {"run", run_command, "reduce a tensor in a file"},
    {"plan", plan_command, "show how a reduction would run"},
    {"bench", bench_command, "check or time reductions, with the grammar of oneDNN's benchdnn"},
};

static void print_usage(FILE *out) {
    fputs("Tensor reductions for any OpenCL device.\n\nusage: tenred COMMAND [flags]\n\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\n`tenred COMMAND --help` tells more, and `tenred --version` the version.\n", out);
}

static int dispatch(int argc, char **argv) {
    if (argc == 0) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    if (strcmp(argv[0], "--version") == 0) {
        printf("tenred %s\n", tenred_version());
        return EXIT_DONE;
    }
    if (strcmp(argv[0], "help") == 0 || asks_for_help(1, argv)) {
        print_usage(stdout);
        return EXIT_DONE;
    }
    fprintf(stderr, "tenred: '%s' is not a command\n\n", argv[0]);
    print_usage(stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv) {
    /* Unless PoCL pins its threads, a short kernel can take nearly twice as long. */
    setenv("POCL_AFFINITY", "1", 0);
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("tenred: could not write all of the output\n", stderr);
        return EXIT_FAILED;
    }
    return status;
}
