/* Takes the reports of threads that have ended.

   A traced child's parent gets its SIGCHLD when we reap it, so we pick that moment.  That matters
   to a parent that ignores the signal: being traced, it is woken all the same.  If the thread that
   started the child is stopped just then, the kernel wakes another.  And when the first goes on and
   takes the signal, the second has a broken call, and no stop at which to mend it.  */
#ifndef MLFILT_RECORD_REAP_H
#define MLFILT_RECORD_REAP_H

#include "record/tracer.h"

enum reaping {
    REAPED,
    NOTHING_TO_REAP,  /* and no stop either */
    STOP_COMES_FIRST, /* the kernel shows no more until that is taken */
    TOO_SOON_TO_REAP, /* the tracer's NEXT_REAPING says when to try again */
};

enum reaping reap_next(struct tracer *tracer);

#endif
