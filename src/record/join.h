/* Joins a process that is running already.  Its threads are traced without being stopped or woken.
 */
#ifndef MLFILT_RECORD_JOIN_H
#define MLFILT_RECORD_JOIN_H

#include "record/tracer.h"

/* Trace every thread of PID, and start the recording.  Reports a refusal, with its cure.  */
bool join(struct tracer *tracer, pid_t pid);

#endif
