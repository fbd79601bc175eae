/* A table under a heading is held until it ends, so that its names can be told apart and its
   columns fitted.  */
#ifndef MLFILT_FILTER_HELD_TABLE_H
#define MLFILT_FILTER_HELD_TABLE_H

#include "base/writer.h"
#include "filter/cuts.h"
#include "names/name_cache.h"

struct held_table {
    struct table table; /* has no dialect while none is open */
    struct buf lines;
    struct row row;
    struct cuts cuts;
    bool has_chains, after_blank;
    bool past_limit, said_limit;
};

/* Offer the next line.  If it is not part of the table, the table is written and closed, and
   this gives false.  */
bool held_table_take(struct held_table *held, struct span raw, struct name_cache *names,
                     struct writer *out);
/* Write the table, if one is open.  */
void held_table_close(struct held_table *held, struct name_cache *names, struct writer *out);

#endif
