/* Transforms that keep only a part of the run.  Totals and shares are then of that part, which may
   have no samples.  */
#ifndef MLFILT_PROFILE_NARROW_H
#define MLFILT_PROFILE_NARROW_H

#include "profile/profile.h"

/* Keep what any of the COUNT PATTERNS picks, as pattern.h says; a thread's number is an exact name
   too.  Both report a pattern that is wrong, as one of --command or --thread.  */
bool profile_keep_commands(struct profile *profile, const char *const *patterns, size_t count);
bool profile_keep_threads(struct profile *profile, const char *const *patterns, size_t count);

/* Nanoseconds from the run's start.  TO may be UINT64_MAX.  */
struct stretch {
    uint64_t from, to;
};

/* Keep the slices that lie mostly in WANTED, or the one around it, and give the stretch that they
   cover.  The profile's slice length is not 0.  */
struct stretch profile_keep_time(struct profile *profile, struct stretch wanted);

#endif
