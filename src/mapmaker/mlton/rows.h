/* The rows of a label's entry: which function each piece of its code belongs to.  */
#ifndef MLFILT_MAPMAKER_MLTON_ROWS_H
#define MLFILT_MAPMAKER_MLTON_ROWS_H

#include "mapmaker/mlton/describe.h"

/* Set the first two; the rest starts as zeros.  */
struct row_maker {
    struct describer *describer;
    const struct code *code;
    size_t next_piece;
    struct buf text;
};

/* Rows for the code from START to END, whose ENTRY describes FRAME.  None if its pieces are not
   known, or say only what the entry does.  Addresses must rise from call to call.  The text lasts
   until the next.  */
struct span make_rows(struct row_maker *maker, const struct map_entry *entry, uint32_t frame,
                      uint64_t start, uint64_t end);

#endif
