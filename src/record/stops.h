/* What to do at each kind of stop of a traced thread, and at its end.  */
#ifndef MLFILT_RECORD_STOPS_H
#define MLFILT_RECORD_STOPS_H

#include "record/tracer.h"

/* STATUS is waitpid's.  The thread is running again afterwards, unless job control stopped it.  */
void stops_handle(struct tracer *tracer, pid_t tid, int status);

#endif
