/* perf report -w cuts names and leaves no mark, so the label L_1234 may be shown as L_123, which is
   another's.  A name that fills its column may be cut, but the longest name of any table fills it
   too.  So such names are left alone only where there is a further sign:
   - one of them cannot be a whole symbol;
   - two rows read alike, and a map has a longer symbol that starts with theirs;
   - a map of chosen symbols has such a longer one.  A map of all labels has one for most;
   - several names of different kinds fill the column, which is seldom chance.  */
#ifndef MLFILT_FILTER_CUTS_H
#define MLFILT_FILTER_CUTS_H

#include "formats/table.h"
#include "names/name_cache.h"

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
/* MENTION's name, or its symbol if that has none or may be cut.  */
struct span cuts_spell(const struct cuts *cuts, struct name_cache *names,
                       const struct mention *mention);
void cuts_free(struct cuts *cuts);

#endif
