/* The subcommands. Each gets the words after its own name, and returns the exit status. */
#ifndef TENRED_DRIVER_COMMANDS_H
#define TENRED_DRIVER_COMMANDS_H

enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
};

int devices_command(int argc, char **argv);
int run_command(int argc, char **argv);
int plan_command(int argc, char **argv);
int bench_command(int argc, char **argv);

#endif
