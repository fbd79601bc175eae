/* One file of the assembly that "mlton -keep g -codegen-comments 1" leaves, which has a comment
   before the instructions of each statement.  */
#ifndef MLFILT_MAPMAKER_MLTON_LISTING_H
#define MLFILT_MAPMAKER_MLTON_LISTING_H

#include "base/intern.h"
#include "base/reader.h"

/* In the listing's text, point N has the label of this and N.  */
#define POINT_PREFIX "point."

enum listing_kind {
    LISTING_LABEL,
    LISTING_BLOCK,     /* a label that starts a block of the back end */
    LISTING_STATEMENT, /* or the transfer that ends a block */
    LISTING_JUMP,
    LISTING_PADDING, /* it lasts until the next point */
};

struct listing_mark {
    enum listing_kind kind;
    uint32_t value; /* a statement's token; else the number in NAMES of a label or a target */
    uint32_t point; /* marks with no instruction between them share one */
};

struct assembly_listing {
    const char *path;
    ARRAY(struct listing_mark) marks; /* those of the code, in order */
    struct intern names;
    uint32_t point_count;
    bool has_comments;
    struct buf text; /* for the assembler: no comments, and a label at each point */
};

/* Fill an all-zero LISTING.  Reports a failure.  Call listing_free either way.  */
bool listing_read(struct assembly_listing *listing, struct reader *input);
void listing_free(struct assembly_listing *listing);

#endif
