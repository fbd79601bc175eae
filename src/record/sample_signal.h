/* The signal by which the kernel stops a thread for a sample.  The tracer swallows it.  glibc and
   musl keep this number for themselves, so no program uses it, blocks it or waits for it.  */
#ifndef MLFILT_RECORD_SAMPLE_SIGNAL_H
#define MLFILT_RECORD_SAMPLE_SIGNAL_H

#include "record/errand.h"

enum { SAMPLE_SIGNAL = 33 };

/* By default the signal would end a program whose tracer has been killed.  So it is ignored for as
   long as we are there, unless the C library has seen to that.  */
enum signal_cover {
    COVER_OWN,     /* the process ignores or catches it of its own accord */
    COVER_MISSING, /* it has the default action */
    COVER_CHANGING,
    COVER_OURS,    /* we had the process ignore it */
    COVER_FLUSHED, /* the same, and none is pending any more */
    COVER_REFUSED, /* it has the default action, and that cannot be changed */
};

/* The cover of a process with this STATUS, after a fork or an exec of one that had FORMER.  */
enum signal_cover sample_signal_cover(const struct task_status *status, enum signal_cover former);
/* For the program's own process, before its exec, which saves an errand.  */
void sample_signal_ignore_here(void);
/* A plan that covers the signal while we record, and afterwards puts back the default.  */
bool sample_signal_plan(struct tracer *tracer, struct thread *thread, struct errand_call *call);

#endif
