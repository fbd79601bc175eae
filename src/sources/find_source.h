/* From the name that a compiler recorded to the file that the user edits.  docs/annotate.md
   gives the order of the search.  */
#ifndef MLFILT_SOURCES_FIND_SOURCE_H
#define MLFILT_SOURCES_FIND_SOURCE_H

#include "profile/profile.h"
#include "sources/source_text.h"

/* A function that the source should define at LINE, if it is the right source.  */
struct landmark {
    uint32_t line;
    struct span name;
};

/* One of the profile's sources, and the file that it leads to.  */
struct reference {
    struct source source;
    ARRAY(struct landmark) landmarks;
    uint32_t file; /* the caller's number for it; NO_ID if it was not found */
};

/* NAME is that of a function that is defined at LINE, and must outlive the reference.  */
void reference_add_landmark(struct reference *reference, struct span name, uint32_t line);

struct finder {
    ARRAY(const char *) folders; /* of -I */
    struct buf library;          /* where the program's standard library has proved to be */
    struct intern missing;
    bool is_quiet, gave_advice;
};

/* Add the landmarks first.  Warns if it is not found, unless the finder is quiet.  */
bool find_source(struct finder *finder, struct reference *reference, struct source_text *out);
void finder_free(struct finder *finder);

#endif
