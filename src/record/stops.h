/* What to do at each kind of stop of a traced thread.  */
#ifndef MLFILT_RECORD_STOPS_H
#define MLFILT_RECORD_STOPS_H

#include "record/tracer.h"

#include <sys/ptrace.h>

enum {
    TRACING_OPTIONS = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                      PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD
};

/* CODE is waitid's status.  The thread runs again afterwards, unless job control stopped it.  */
void stops_handle(struct tracer *tracer, pid_t tid, int code);

#endif
