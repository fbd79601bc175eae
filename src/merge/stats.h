/* --stats: how much of the input got names.  It is written to standard error.  */
#ifndef MLFILT_MERGE_STATS_H
#define MLFILT_MERGE_STATS_H

#include "names/name_cache.h"
#include "profile/profile.h"

enum outcome { OUTCOME_NAMED, OUTCOME_OPAQUE, OUTCOME_READABLE, OUTCOME_COUNT };

/* The distinct symbols of a text.  All zeros is none.  The caller frees SEEN.  */
struct symbol_stats {
    struct intern seen;
    uint64_t counts[OUTCOME_COUNT];
};

/* A name_observer, whose CONTEXT is a symbol_stats.  */
void stats_observe(void *context, struct symbol symbol, const struct name *name);
void stats_write_symbols(const struct symbol_stats *stats);
/* The shares of a named profile's symbols, and of each event's samples.  */
void stats_write(const struct profile *profile);

#endif
