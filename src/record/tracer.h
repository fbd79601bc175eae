/* Runs a program under ptrace, with its threads and descendants, and samples them.  */
#ifndef MLFILT_RECORD_TRACER_H
#define MLFILT_RECORD_TRACER_H

#include "record/recording.h"
#include "record/relay.h"

struct tracer {
    /* The caller sets these in an all-zero one.  */
    struct live_recording *recording;
    struct counted_event *event; /* NULL to sample by the timer */
    struct cpu_timer timer;      /* started, even with an event */

    struct front front;
    struct relay relay;
    thread_table threads;
    pid_t program;
    bool has_started; /* the program's exec has succeeded */
    bool is_leaving;  /* so each thread is let go at its next stop */
    bool has_ended;
    int status; /* for mlrecord to end with */
};

/* Returns in a new process, whose exit status becomes this one's; see front.h.  True if the
   program has run to its end.  Descendants that outlive it are let go.  */
bool tracer_run(struct tracer *tracer, char **arguments);

#endif
