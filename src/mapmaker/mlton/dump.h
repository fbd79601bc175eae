/* What "mlton -profile drop -keep-pass implementProfiling" says of each basic block.  The text
   is streamed: only one function's statements are held at a time.  */
#ifndef MLFILT_MAPMAKER_MLTON_DUMP_H
#define MLFILT_MAPMAKER_MLTON_DUMP_H

#include "base/reader.h"
#include "mapmaker/mlton/sources.h"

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
    uint32_t first_statement, statement_count;
    bool is_continuation; /* ML code returns or raises to it */
    bool follows_call;    /* that, or C code returns to it */
    bool is_mixed;        /* its statements are of several source functions */
};

/* A block's first has TOKEN_START, and is its only one if all would have the same frame.  */
struct dump_statement {
    uint32_t token, frame;
};

struct dump_function {
    struct span label;
    uint32_t frame; /* of the function itself */
};

struct dump {
    bool keeps_statements;
    const char *path;
    struct sources sources;
    struct intern labels;
    ARRAY(struct block) blocks; /* beside LABELS */
    ARRAY(struct dump_statement) statements;
    ARRAY(struct dump_frame) frames;
    ARRAY(struct dump_function) functions;
    struct arena function_labels;
};

/* Fill DUMP, which is all zeros but for keeps_statements.  Reports a failure.  Call dump_free
   either way.  */
bool dump_read(struct dump *dump, struct reader *input);
void dump_free(struct dump *dump);

/* FRAME, or if that is a branch, the function that it is in.  */
static inline uint32_t dump_function_frame(const struct dump *dump, uint32_t frame)
{
    const struct dump_frame *own = &dump->frames.items[frame];
    return own->caller != NO_ID && dump->sources.all.items[own->source].is_branch ? own->caller
                                                                                  : frame;
}

#endif
