/* A quicker way to add samples by the million.  They wait a little, and are then looked up
   together, so that their waits for memory overlap.  Without it, the benchmark's commands that add
   up a line for each sample take 20% to 30% longer.  Set PROFILE; for each sample call
   batch_begin_stack, add its frames from the innermost and call batch_count; and at last finish. */
#ifndef MLFILT_PROFILE_BATCH_H
#define MLFILT_PROFILE_BATCH_H

#include "profile/profile.h"

struct timed_sample {
    struct sample sample;
    uint64_t time; /* nanoseconds from the run's start */
    bool has_time;
};

enum { MOST_WAITING = 32 };

struct waiting_sample {
    struct timed_sample timed;
    size_t first_frame;
};

struct batch {
    struct profile *profile;
    struct intern_queue locations, samples;
    struct waiting_sample waiting[MOST_WAITING];
    size_t waiting_count;
    /* Locations.  From FIRST_QUEUED on, each NO_ID stands for the next request of their queue.  */
    ARRAY(uint32_t) frames;
    size_t stack_start, first_queued;
};

void batch_begin_stack(struct batch *batch);
/* As profile_location.  */
void batch_add_frame(struct batch *batch, const struct symbol *symbol, const struct spot *spot);
/* The location of the frame that was added last.  */
uint32_t batch_last_location(struct batch *batch);

static inline void batch_add_location(struct batch *batch, uint32_t id)
{
    *ARRAY_PUSH(batch->frames) = id;
}

/* SAMPLE's command must last until the finish.  False if a total would not fit.  */
bool batch_count(struct batch *batch, const struct timed_sample *sample);
void batch_finish(struct batch *batch);

#endif
