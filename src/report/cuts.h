/* perf report -w cuts names without a sign, and a cut label can equal another.  But the longest
   name of any table fills its column too.  So a name that fills its column is left alone only
   if others there were plainly cut, or a map has a longer symbol that starts with it.  */
#ifndef MLFILT_REPORT_CUTS_H
#define MLFILT_REPORT_CUTS_H

#include "report/table.h"

struct cut_column {
    struct intern filling; /* the names that fill it */
    struct buf image;      /* of the last of them */
    bool overflowed, narrowed;
    bool *has_longer;
};

struct cuts {
    struct cut_column columns[MOST_SYMBOL_COLUMNS];
};

/* Note every row, then settle, then ask.  */
void cuts_note(struct cuts *cuts, const struct row *row);
void cuts_settle(struct cuts *cuts, struct resolver *resolver);
bool cuts_suspect(const struct cuts *cuts, const struct mention *mention);
void cuts_free(struct cuts *cuts);

/* Whether NAME starts like an ML symbol and does not end like one.  */
bool looks_cut(struct span name);

#endif
