/* Tells idle waiting from the waiting that holds a program up, in a wall-clock profile.  A thread
   is idle while it waits for work: in an event loop, as a worker of a pool or a helper of the
   runtime, for another thread to end, or as one of a crowd that sleeps throughout.  */
#ifndef MLFILT_ANALYSIS_IDLE_H
#define MLFILT_ANALYSIS_IDLE_H

#include "analysis/figures.h"

/* Give each idle sample of a named and expanded profile the innermost frame IDLE_FRAME.  */
void idle_mark(struct profile *profile, struct functions *functions);
/* Drop those samples unless there are no others, and give the weight that is gone.  With
 * KEEPS_APART they are not lost, but become a last event, IDLE_EVENT.  */
uint64_t idle_drop(struct profile *profile, bool keeps_apart);
#define IDLE_EVENT "idle wall-clock"

/* The main event's weight that is not spent on a CPU, by its cause.  */
struct waits {
    uint64_t in_mine, elsewhere, for_cpu, idle;
};

struct waits waits_of(const struct figures *figures);

#endif
