/* Symbols in free text.  A word is what c++filt takes for one.  */
#ifndef MLFILT_FILTER_SCAN_H
#define MLFILT_FILTER_SCAN_H

#include "names/clashes.h"
#include "names/name_cache.h"

/* Add TEXT to OUT with its symbols named.  IMAGE may be empty.  With CLASHES, a symbol that
   reads like an earlier one keeps its original.  */
void scan_text(struct name_cache *names, struct span text, struct span image,
               struct clashes *clashes, struct buf *out);
/* Whether words without a cue can be symbols.  */
bool scan_needs_every_word(const struct name_cache *names);

#endif
