/* Rows and call chains under no heading: perf report -q, perf top, opreport -n, or what grep
   leaves.  They may never end, so each is written at once.  */
#ifndef MLFILT_FILTER_LOOSE_ROWS_H
#define MLFILT_FILTER_LOOSE_ROWS_H

#include "formats/table.h"
#include "names/clashes.h"
#include "names/name_cache.h"

struct loose_rows {
    struct table table; /* as inferred from the last row */
    struct row row;
    struct clashes clashes;
    struct buf name, scratch;
    bool after_blank, in_chain;
    bool after_perf_top;
    size_t screen_width; /* perf top's */
    size_t cut_length;   /* of a name that was plainly cut short */
};

/* Add the line to OUT if it is a row, or goes with one.  */
bool loose_rows_take(struct loose_rows *loose, struct span raw, struct name_cache *names,
                     struct buf *out);
/* Something else has begun.  */
void loose_rows_end(struct loose_rows *loose);
void loose_rows_free(struct loose_rows *loose);

#endif
