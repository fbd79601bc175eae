/* Who owns each instruction of a block.  The dump has the statements and their functions, and the
   assembly has the same statements, in the same order, with their instructions.  */
#ifndef MLFILT_MAPMAKER_MLTON_PIECES_H
#define MLFILT_MAPMAKER_MLTON_PIECES_H

#include "mapmaker/mlton/code.h"
#include "mapmaker/mlton/dump.h"
#include "mapmaker/mlton/listing.h"

/* Where a listing's parts are in the program.  */
struct piece_placement {
    const uint32_t *labels;  /* for each of its names, the code's label or NO_ID */
    const uint32_t *offsets; /* of its points */
    uint64_t start, end;
};

/* Add LISTING's pieces to CODE, which match_dump has accepted.  They are in order only if the
   listings come in order.  */
void pieces_add(struct code *code, const struct dump *dump, const struct assembly_listing *listing,
                const struct piece_placement *placement);

#endif
