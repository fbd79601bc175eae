/* A command's recordings, read back and made into one profile that knows its runs.  */
#ifndef MLFILT_COMPARE_POOL_H
#define MLFILT_COMPARE_POOL_H

#include "compare/comparison.h"

/* A profile with what it refers to.  It must not move.  */
struct opened_profile {
    struct resolver resolver;
    struct functions functions;
    struct profile profile;
};

/* BYTES are a pprof file, called NAME in messages.  Reports a failure.  Close it in any case.  */
bool opened_profile_read(struct opened_profile *opened, struct span bytes, const char *name);
void opened_profile_close(struct opened_profile *opened);

/* Set the contender's values and pooled file from its recordings.  Reports a failure.  */
bool pool_runs(struct contender *contender);

#endif
