/* A change since the base, in the words that all views use.  */
#ifndef MLFILT_VIEWS_CHANGE_H
#define MLFILT_VIEWS_CHANGE_H

#include "analysis/noise.h"

/* "+35 ms" */
void add_change(struct buf *out, const struct figures *figures, const struct amount *sums);
/* The same, with "~" after it if it is noise.  */
void add_marked_change(struct buf *out, const struct figures *figures, const struct amount *sums);
/* Of the whole profile: "+35 ms (+3.1%)".  */
void add_whole_change(struct buf *out, const struct figures *figures);
/* How far the true change may be from the one that is shown: " ± 14 ms".  */
uint64_t change_margin(const struct figures *figures, const struct amount *sums);
void add_margin(struct buf *out, const struct figures *figures, const struct amount *sums);
/* No amount or change is wider.  */
size_t change_width(const struct figures *figures);

#endif
