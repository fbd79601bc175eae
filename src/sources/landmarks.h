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

/* One of the profile's sources, and what is known of the file that it refers to.  */
struct reference {
    struct source source;
    ARRAY(struct landmark) landmarks;
    struct span outer_module; /* of its functions, if it defines any */
};

struct references {
    ARRAY(struct reference) list; /* for each source of a profile */
};

/* What dune records in place of the folder that it compiled in.  */
#define DUNE_ROOT "/workspace_root"

/* Under dune, two packages' src/util.ml are recorded alike.  Make them two sources of PROFILE, by
   the modules of its FUNCTIONS.  */
void part_namesakes(struct profile *profile, struct functions *functions);

/* PROFILE is named, and must outlive them.  */
struct references references_of(const struct profile *profile);
void references_free(struct references *references);

enum likeness { FITS, CANNOT_TELL, DIFFERS };

enum likeness reference_fit(const struct reference *reference, const struct source_text *source);
/* Whether most of its functions are named somewhere in SOURCE, as they still are after an edit.  */
bool reference_is_named_in(const struct reference *reference, const struct source_text *source);
/* The line of SOURCE that defines the function of a whole NAME or, for a lambda, the function round
   it.  It is 0 if there is none, or if several could be meant.  */
uint32_t line_that_defines(const struct source_text *source, struct span name);

#endif
