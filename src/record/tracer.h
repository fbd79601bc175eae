/* Follows a program's threads and descendants with ptrace, on behalf of the samplers.  */
#ifndef MLFILT_RECORD_TRACER_H
#define MLFILT_RECORD_TRACER_H

#include "record/cpu_clock.h"
#include "record/now.h"
#include "record/relay.h"
#include "record/threads.h"

enum tracer_phase {
    PHASE_STARTING, /* until the program's exec has succeeded */
    PHASE_RECORDING,
    PHASE_LEAVING, /* the recording is over, and what outlives it is put back as it was */
};

enum { MOST_LOOKS = 40 };

/* The rounds in which threads' times are read; see accounts.h.  */
struct census_rounds {
    uint64_t interval;
    size_t looks; /* at most so many in each, and no more than MOST_LOOKS */
    uint64_t next;
};

struct tracer {
    /* The caller sets these in an all-zero one.  */
    struct live_recording *recording;
    char **arguments;  /* of the program to start, */
    pid_t joins;       /* or else the process to join */
    uint64_t duration; /* 0 for as long as it runs */

    /* The samplers' preparations set these.  */
    ARRAY(const struct sampler *) samplers;
    struct cpu_clock cpu;
    tap_plans tap_plans;
    struct heap_sampling *heap;
    struct census_rounds census;

    enum tracer_phase phase;
    thread_table threads;
    pid_t program;
    bool has_ended; /* the program */
    bool is_told_to_end;
    int status; /* the program's, as wait gives it */

    struct front front;
    struct relay relay;
    int signals;               /* a signalfd for all of ours, which are blocked */
    uint64_t harmless_filters; /* see errand_try_own_filters */
    uint64_t next_reaping;
    bool has_lost_front;
};

#define EACH_SAMPLER(tracer, function, ...)                                                        \
    ARRAY_EACH (sampler, (tracer)->samplers)                                                       \
        if ((*sampler)->function)                                                                  \
    (*sampler)->function(__VA_ARGS__)

/* Whether mlrecord stops, takes signals and ends as the program would.  */
static inline bool tracer_stands_in(const struct tracer *tracer)
{
    return !tracer->joins && tracer->phase != PHASE_LEAVING;
}

/* Returns in a new process; see front.h.  True if there is a recording to save.  */
bool tracer_run(struct tracer *tracer);
/* Handle whatever comes, until something has come or the time is UNTIL.  */
void tracer_serve(struct tracer *tracer, uint64_t until);
/* Handle the stops that are there already.  False if there was none.  */
bool tracer_take_stops(struct tracer *tracer);
void tracer_free(struct tracer *tracer);

#endif
