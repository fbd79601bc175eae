/* From a symbol of a named copy back to the entries of the original's map.  */
#ifndef MLFILT_COPY_COPY_LOOKUP_H
#define MLFILT_COPY_COPY_LOOKUP_H

#include "copy/copy_symbols.h"

/* Made at first use.  Most profiles are of no copy, so the symbols are worked out only once one
   may have been seen.  */
struct copy_lookup {
    struct copy_symbols copy;
    bool is_made;
    unsigned searches;
    struct intern strangers; /* symbols that a search has ruled out */
    uint64_t bias;           /* by which the last frame's address differed from the map's */
};

/* A profiler shows SYMBOL+OFFSET at ADDRESS, which may be shifted by whole pages.  An inlined
   frame has a plain name, and the offset in whichever symbol holds it.  */
struct copy_frame {
    struct span symbol;
    uint64_t address, offset;
    bool is_inlined;
};

/* How far one entry speaks for its whole function.  */
enum copy_share { ENTRY_IS_ALL, ENTRY_HAS_ALL_CALLERS, ENTRY_HAS_ONLY_NAME };

/* A quick look: false if it surely has not.  */
bool map_may_have_copy_symbol(struct map *map, struct span symbol);
/* One entry of the function that a copy calls SYMBOL.  */
bool map_find_copy_symbol(struct map *map, struct span symbol, struct map_entry *out,
                          enum copy_share *share);
/* Whether TEXT, which a profiler may have cut, is surely of the function that a copy calls so.
   With MAY_BE_LONGER, it must not be the start of another of the copy's symbols either.  */
bool map_has_whole_copy_symbol(struct map *map, struct span text, bool may_be_longer);
/* Give FRAME the entry's symbol, and the offset in that.  False if no place fits, or several.  */
bool map_undo_copy_symbol(struct map *map, struct copy_frame *frame);
void copy_lookup_free(struct copy_lookup *lookup);

#endif
