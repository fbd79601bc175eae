/* --stats: how much of the input got names.  */
#ifndef MLFILT_EXPORT_STATS_H
#define MLFILT_EXPORT_STATS_H

#include "names/name_cache.h"
#include "profile/profile.h"

/* A name_observer that notes the symbols of text without samples.  CONTEXT is a profile.  */
void stats_observe(void *context, struct symbol symbol, const struct name *name);
/* Write to standard error the shares of the profile's sites, and of each event's samples.  */
void stats_report(const struct profile *profile, struct resolver *resolver);

#endif
