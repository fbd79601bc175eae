/* perf report -w cuts names without a sign, and a cut label can equal another.  But the longest
   name of any table fills its column too.  So a name that fills its column is left alone only
   if there is a sign of cutting: a name that cannot be whole, or two rows that read alike.
   A longer symbol that starts with it is a sign only in a map of chosen symbols; a whole MLton
   map has one for most labels.  Several names of different kinds that fill it are a weak sign.  */
#ifndef MLFILT_FILTER_CUTS_H
#define MLFILT_FILTER_CUTS_H

#include "formats/table.h"

struct cut_column {
    struct intern filling;  /* the names that fill it */
    struct intern rows;     /* the rows of those that are ML's, without their counters */
    struct intern repeated; /* the names of rows that came twice */
    struct buf image;       /* of the last of them */
    bool overflowed;
    struct intern suspects; /* once settled, those of FILLING that may be cut */
};

struct cuts {
    struct cut_column columns[MOST_SYMBOL_COLUMNS];
};

/* Note every row, then settle, then ask.  */
void cuts_note(struct cuts *cuts, const struct row *row);
void cuts_settle(struct cuts *cuts, struct resolver *resolver);
bool cuts_suspect(const struct cuts *cuts, const struct mention *mention);
void cuts_free(struct cuts *cuts);

#endif
