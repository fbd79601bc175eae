/* Sampling by one of perf's events, such as page-faults.  A sample weighs the events that its tap
   has counted since the last.  */
#ifndef MLFILT_RECORD_EVENT_COUNTER_H
#define MLFILT_RECORD_EVENT_COUNTER_H

#include "base/array.h"
#include "record/tap.h"

/* One for each side, and on a hybrid CPU for each kind of core.  */
struct tap_plan {
    struct perf_event_attr event;
    enum tap_side side;
};

typedef ARRAY(struct tap_plan) tap_plans;

struct open_tap {
    int fd;
    uint64_t counted;
};

struct thread_taps {
    ARRAY(struct open_tap) open; /* beside the plans */
};

/* Add the event NAME and its sampler, for a sample each PERIOD events or, if that is 0, FREQUENCY
   samples a second.  Reports an event that is unknown, absent or denied.  */
bool event_counter_prepare(struct tracer *tracer, const char *name, uint64_t period,
                           unsigned frequency);
/* The cause of this errno value from tap_open, for the user.  */
const char *event_explain(int error);

#endif
