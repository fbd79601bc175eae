/* Sampling by an event of perf_event_open.  Each thread has a counter whose overflow sends that
   thread a signal, so it stops just where the event was.  The signal goes no further.  It is one
   that is ignored by default, and so harmless should the tracer die.  */
#ifndef MLFILT_RECORD_COUNTER_H
#define MLFILT_RECORD_COUNTER_H

#include "record/event_names.h"

#include <signal.h>
#include <stdint.h>

struct counted_event {
    const char *name;
    struct perf_event_attr attributes;
    bool has_warned;
};

struct thread_counter {
    int fd; /* -1 if there is none */
    uint64_t claimed;
    bool is_paused;
};

/* Sample once in PERIOD events or, if that is 0, FREQUENCY times a second.  Reports an event that
   is unknown, absent or denied.  */
bool counted_event_prepare(struct counted_event *event, const char *name, uint64_t period,
                           unsigned frequency);

void counter_open(struct thread_counter *counter, struct counted_event *event, pid_t tid);
bool counter_sent(const struct thread_counter *counter, const siginfo_t *info);
/* The events since the last call.  */
uint64_t counter_claim(struct thread_counter *counter);
void counter_set_paused(struct thread_counter *counter, bool is_paused);
void counter_close(struct thread_counter *counter);

#endif
