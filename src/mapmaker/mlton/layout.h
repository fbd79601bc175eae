/* The code of MLton's native generator, from the binary's symbols.  It is one stretch of labels
   without type or size, in which each function's entry is followed by its blocks.  */
#ifndef MLFILT_MAPMAKER_MLTON_LAYOUT_H
#define MLFILT_MAPMAKER_MLTON_LAYOUT_H

#include "mapmaker/mlton/code.h"

/* The way in from C, which lies somewhere in the stretch.  NULL if there is none.  */
const struct binary_symbol *layout_find_gate(const struct binary *binary);
/* Fill an all-zero CODE, with the labels in the order of the binary's symbols.  */
void layout_read(struct code *code, const struct binary *binary, const struct binary_symbol *gate);

typedef ARRAY(uint64_t) entry_addresses;

/* Add only where its functions start.  For this, the symbols need not be sorted.  */
void layout_list_entries(entry_addresses *entries, const struct binary *binary,
                         const struct binary_symbol *gate);

#endif
