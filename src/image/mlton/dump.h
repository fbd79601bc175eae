/* What "mlton -profile drop -keep-pass implementProfiling" says of each basic block.  The text
   is streamed: only one function's statements are held at a time.  */
#ifndef MLFILT_IMAGE_MLTON_DUMP_H
#define MLFILT_IMAGE_MLTON_DUMP_H

#include "base/reader.h"
#include "image/mlton/sources.h"

/* One place where a source function, or a branch of one, is entered.  Frames, like everything
   here, refer to each other by number, with NO_ID for none.  */
struct dump_frame {
    uint32_t source; /* NO_ID for a compiled function that enters nothing */
    uint32_t below;  /* the frame that a Leave uncovers */
    uint32_t caller; /* the function that it was inlined into, or that the branch is in */
    uint32_t owner;  /* who is charged for its code: the nearest frame outside the Basis */
    uint32_t depth;
};

struct block {
    uint32_t function; /* NO_ID while its label has only been mentioned */
    uint32_t frame;    /* the owner of most of its statements; NO_ID if nothing leads to it */
    uint32_t weight;   /* how many of its statements make code */
    bool is_continuation;
};

struct dump_function {
    struct span label;
    uint32_t frame; /* of the function itself */
};

struct dump {
    const char *path;
    struct sources sources;
    struct intern labels;
    ARRAY(struct block) blocks; /* beside LABELS */
    ARRAY(struct dump_frame) frames;
    ARRAY(struct dump_function) functions;
    struct arena function_labels;
};

/* Fill an all-zero DUMP.  Reports a failure.  Call dump_free either way.  */
bool dump_read(struct dump *dump, struct reader *input);
void dump_free(struct dump *dump);

#endif
