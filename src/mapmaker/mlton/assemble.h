/* Only an assembler knows how long each instruction is, so a listing is assembled again.  */
#ifndef MLFILT_MAPMAKER_MLTON_ASSEMBLE_H
#define MLFILT_MAPMAKER_MLTON_ASSEMBLE_H

#include "mapmaker/mlton/listing.h"

struct object_code {
    struct buf bytes;
    bool *may_differ;  /* beside BYTES: padding, and what the linker fills in or rewrites */
    uint32_t *offsets; /* of each point, in BYTES */
};

/* Run "as", and fill an all-zero CODE.  Reports a failure.  Call object_code_free either way.  */
bool assemble(struct object_code *code, const struct assembly_listing *listing, bool is_64_bit);
/* Whether LINKED starts with this code.  */
bool object_code_is(const struct object_code *code, struct span linked);
void object_code_free(struct object_code *code);

#endif
