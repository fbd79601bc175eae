/* Finds different symbols that would read alike.  All zeros is an empty set.  */
#ifndef MLFILT_NAMES_CLASHES_H
#define MLFILT_NAMES_CLASHES_H

#include "base/intern.h"

struct first_use {
    struct span symbol;
    bool clashes;
};

struct clashes {
    struct intern names;
    ARRAY(struct first_use) uses;
    struct arena symbols;
};

/* Gives whether NAME was first noted for another symbol.  */
bool clashes_note(struct clashes *clashes, struct span name, struct span symbol);
bool clashes_has(const struct clashes *clashes, struct span name);
/* clashes_note for a stream: to bound its memory, it forgets after very many names.  */
bool clashes_with_earlier(struct clashes *clashes, struct span name, struct span symbol);
void clashes_free(struct clashes *clashes);

#endif
