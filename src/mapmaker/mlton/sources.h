/* The source functions that a dump's Enter statements name.  All zeros is an empty table.  */
#ifndef MLFILT_MAPMAKER_MLTON_SOURCES_H
#define MLFILT_MAPMAKER_MLTON_SOURCES_H

#include "base/intern.h"
#include "map/entry.h"

struct dump_source {
    struct span name;   /* without the "_res_" of functors */
    struct place place; /* "<main>" has none */
    bool is_basis;      /* it comes with the compiler, or is made by it */
    bool is_branch;     /* a part of a function, such as "fib.<case true>" */
};

struct sources {
    struct intern texts; /* as in the dump: "NAME FILE: LINE" */
    ARRAY(struct dump_source) all;
    struct arena names;
};

/* The number of the source that TEXT describes, or NO_ID if it does not start with a name.  Its
   spans last until sources_free.  */
uint32_t sources_add(struct sources *sources, struct span text);
void sources_free(struct sources *sources);

#endif
