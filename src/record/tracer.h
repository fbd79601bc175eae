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

struct tracer {
    /* The caller sets RECORDING in an all-zero one, and the samplers' preparations the rest.  */
    struct live_recording *recording;
    ARRAY(const struct sampler *) samplers;
    struct cpu_clock cpu;
    tap_plans tap_plans;

    enum tracer_phase phase;
    thread_table threads;
    pid_t program;
    bool has_ended;
    int status; /* the program's, as wait gives it */

    struct front front;
    struct relay relay;
    int signals;               /* a signalfd for all of ours, which are blocked */
    uint64_t harmless_filters; /* see errand_try_own_filters */
    uint64_t next_census, next_reaping;
    size_t census_places[2];
    bool has_lost_front;
};

#define EACH_SAMPLER(tracer, function, ...)                                                        \
    ARRAY_EACH (sampler, (tracer)->samplers)                                                       \
        if ((*sampler)->function)                                                                  \
    (*sampler)->function(__VA_ARGS__)

/* Returns in a new process; see front.h.  True if there is a recording to save.  */
bool tracer_run(struct tracer *tracer, char **arguments);
/* Handle whatever comes, until something has come or the time is UNTIL.  */
void tracer_serve(struct tracer *tracer, uint64_t until);
/* Handle the stops that are there already.  False if there was none.  */
bool tracer_take_stops(struct tracer *tracer);
void tracer_free(struct tracer *tracer);

#endif
