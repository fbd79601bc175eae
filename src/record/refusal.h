/* Why the kernel would not let us trace a process.  */
#ifndef MLFILT_RECORD_REFUSAL_H
#define MLFILT_RECORD_REFUSAL_H

#include <stdbool.h>
#include <sys/types.h>

/* Report the cause and the cure for PID, which the user knows as NAME.  ERROR is ptrace's.  */
void explain_refusal(const char *name, pid_t pid, bool is_our_child, int error);

#endif
