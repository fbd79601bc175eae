/* One table of a program's options drives both its parser and its --help.  */
#ifndef MLFILT_CLI_OPTIONS_H
#define MLFILT_CLI_OPTIONS_H

#include "base/diag.h"

struct option_spec {
    int key; /* the short option, or from LONG_ONLY up if there is none */
    const char *name;
    const char *argument; /* "FILE"; "[=WHAT]" if it is optional; NULL if there is none */
    const char *help;
};

enum { LONG_ONLY = 256, OPTIONS_END = -1 };

struct command {
    const char *name, *synopsis, *summary;
    const struct option_spec *options; /* ends with a NULL name */
};

/* The next option's key, with optarg set, or OPTIONS_END with optind at the operands.  Answers
   --help and --version itself, and exits on wrong usage.  */
int options_next(const struct command *command, int argc, char **argv);
/* The index of VALUE in CHOICES, which ends with NULL.  Exits if it is not there.  */
int options_choose(const char *option, const char *value, const char *const *choices);
_Noreturn void options_fail(const char *format, ...) PRINTF_LIKE(1);

#endif
