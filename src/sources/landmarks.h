/* Whether a file is the one that was compiled, by the functions that it should define.  */
#ifndef MLFILT_SOURCES_LANDMARKS_H
#define MLFILT_SOURCES_LANDMARKS_H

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
    uint32_t file;            /* the caller's number for it; NO_ID if it was not found */
    struct span outer_module; /* of its functions, if it defines any */
};

enum likeness { FITS, CANNOT_TELL, DIFFERS };

/* NAME is that of a function that is defined at LINE, and must outlive the reference.  */
void reference_add_landmark(struct reference *reference, struct span name, uint32_t line);
/* After the last landmark, and before reference_fit.  */
void reference_sort_landmarks(struct reference *reference);
enum likeness reference_fit(const struct reference *reference, const struct source_text *source);

#endif
