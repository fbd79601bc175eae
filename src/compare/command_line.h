/* Puts a runtime's setting into a shell command, and leaves the user's own in place.  The results
   are for the caller to free.  */
#ifndef MLFILT_COMPARE_COMMAND_LINE_H
#define MLFILT_COMPARE_COMMAND_LINE_H

#include "base/span.h"

/* The runtime reads the first of the two VARIABLES that is set.  It is a list with commas, in which
   a later item wins.  */
char *command_with_variable(const char *command, const char *const variables[2],
                            const char *setting);
/* Put OPENING SETTING CLOSING after PROGRAM and any such groups that follow it.  NULL if no word
   is that program.  */
char *command_with_arguments(const char *command, struct span program, const char *opening,
                             const char *setting, const char *closing);
bool command_redirects_errors(const char *command);

#endif
