/* A profile of a named copy has source names for symbols.  Each is turned back into the original's
   symbol, so that all else sees no difference.  */
#ifndef MLFILT_COPY_COPY_NAMES_H
#define MLFILT_COPY_COPY_NAMES_H

#include "copy/copy_lookup.h"
#include "names/resolver.h"

/* Replace SYMBOL's text by a symbol of the same function, if it is of a copy.  */
enum copy_share copy_names_by_name(struct resolver *resolver, struct symbol *symbol);
/* As map_has_whole_copy_symbol, for the maps of IMAGE.  */
bool copy_names_are_whole(struct resolver *resolver, struct span image, struct span text,
                          bool may_be_longer);
/* Like copy_names_by_name, but exact, for SYMBOL+0xOFFSET at ADDRESS in hexadecimal.  Gives whether
   it was of a copy; then *NEW_OFFSET is set, and an inlined frame has its image.  */
bool copy_names_by_address(struct resolver *resolver, struct symbol *symbol, bool is_inlined,
                           struct span address, struct span offset, uint64_t *new_offset);

#endif
