/* Lets go of the threads that outlive the recording, and leaves them as they were.

   To detach a thread takes a stop, which may break its call.  But when a tracer ends, the kernel
   lets its threads go without waking them.  So we stop only one thread of each process, to take
   away what we put there, and then the tracer ends.  */
#ifndef MLFILT_RECORD_LEAVE_H
#define MLFILT_RECORD_LEAVE_H

#include "record/tracer.h"

/* If threads are left, this returns in a new process that traces nothing.  The old one ends as soon
   as it can: it stays behind while a process has no thread that can be stopped without harm.  */
void leave(struct tracer *tracer);
/* Have some thread of PROCESS stop for an errand, unless that would harm each of them.  */
void stop_one_thread(struct tracer *tracer, const struct process *process);
/* Have this thread stop, unless it is about to, or that would harm it.  */
void stop_if_harmless(struct thread *thread);

#endif
