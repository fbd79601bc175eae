/* When samples were taken.  A run is cut into at most MOST_SLICES slices of one length, and each
   distinct sample has a list of its costs in them.  When a time falls past the last slice, the
   length doubles and neighbours merge, so memory does not grow with the run.  Times are
   nanoseconds from the run's start.  */
#ifndef MLFILT_PROFILE_SLICES_H
#define MLFILT_PROFILE_SLICES_H

#include <stdbool.h>
#include <stdint.h>

/* The shortest slice is 1/512 s, so that whole seconds fall between slices.  */
enum { MOST_SLICES = 512, SHORTEST_SLICE = 1953125 };

struct slice_cost {
    uint64_t count, weight;
    uint32_t slice;
};

/* NULL is an empty list.  Release one with free.  */
struct slices {
    uint64_t length; /* of its slices, which may lag behind the run's until slices_coarsen */
    uint32_t count, capacity;
    struct slice_cost items[]; /* in order of time */
};

/* In these two, *LENGTH is the run's slice length.  It starts as 0, and grows as it must.  */
void slices_add(struct slices **list, uint64_t *length, uint64_t time, uint64_t count,
                uint64_t weight);
void slices_merge(struct slices **list, uint64_t *length, const struct slices *more);
/* Merge neighbours until LIST's slices have the run's LENGTH.  */
void slices_coarsen(struct slices *list, uint64_t length);
/* Whether a run's slices can have this length.  */
bool slices_can_last(uint64_t length);

#endif
