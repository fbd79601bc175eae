/* What a map says of a piece of ML code: its name, its place and what it was inlined into.  */
#ifndef MLFILT_MAPMAKER_MLTON_DESCRIBE_H
#define MLFILT_MAPMAKER_MLTON_DESCRIBE_H

#include "mapmaker/map_writer.h"
#include "mapmaker/mlton/code.h"
#include "mapmaker/mlton/dump.h"

/* Set the first three; the rest starts as zeros.  */
struct describer {
    struct map_writer *writer;
    const struct dump *dump; /* empty if there is none */
    bool has_rows;           /* the code has pieces */
    struct buf name, directory;
    struct intern callers;            /* by caller, source and line of call; the map's N is N - 1 */
    ARRAY(uint32_t) caller_of_frame;  /* 0 until it is written */
    ARRAY(uint32_t) number_of_source; /* likewise */
};

/* An entry without symbol or address, for code of FUNCTION that is charged to FRAME, which may
   be NO_ID.  The lines that it refers to are written now.  It lasts until the next call.  */
struct map_entry describe(struct describer *describer, const struct code_function *function,
                          uint32_t frame);
/* Likewise a row, without its offset, for code of FRAME in the entry for ENTRY_FRAME.  Both have a
   source.  Only a branch has a line: a function's definition is not where its code is.  */
struct line_row describe_row(struct describer *describer, uint32_t frame, uint32_t entry_frame);
void describer_free(struct describer *describer);

#endif
