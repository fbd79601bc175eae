/* From the name that a compiler recorded to the file that the user edits.  docs/annotate.md
   gives the order of the search.  */
#ifndef MLFILT_ANNOTATE_FIND_SOURCE_H
#define MLFILT_ANNOTATE_FIND_SOURCE_H

#include "annotate/annotation.h"

struct finder {
    ARRAY(const char *) folders; /* of -I */
    struct buf library;          /* where the program's standard library has proved to be */
    struct intern missing;
    bool gave_advice;
};

/* The reference's landmarks must be sorted by line.  Warns if it is not found.  */
bool find_source(struct finder *finder, const struct reference *reference, struct source_text *out);
void finder_free(struct finder *finder);

#endif
