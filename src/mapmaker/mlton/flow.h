/* One function of a dump as a graph.  Blocks are not printed in the order in which they run, so
   the stack of Enters at each is found by a walk from the start.  */
#ifndef MLFILT_MAPMAKER_MLTON_FLOW_H
#define MLFILT_MAPMAKER_MLTON_FLOW_H

#include "mapmaker/mlton/dump.h"

/* Any other step is the number of the source that is entered.  */
#define STEP_LEAVE (NO_ID - 1)
#define STEP_CODE (NO_ID - 2)
#define STEP_TOKEN (NO_ID - 3) /* the token follows, in place of a step */

struct flow_block {
    uint32_t label;
    uint32_t first_step, step_count;
    uint32_t first_successor, successor_count;
    uint32_t top; /* the frame on entry; NO_ID until the walk gets here */
};

struct flow {
    uint32_t start; /* a label, as are the successors */
    ARRAY(struct flow_block) blocks;
    ARRAY(uint32_t) steps;
    ARRAY(uint32_t) successors;
    ARRAY(uint32_t) block_of_label;
    ARRAY(uint32_t) queue;
    ARRAY(uint32_t) tallies; /* statements in the present block, by owner */
    ARRAY(uint32_t) owners;  /* those that have a tally */
};

void flow_add_block(struct flow *flow, uint32_t label);
/* These three add to the last block.  */
void flow_add_step(struct flow *flow, uint32_t step);
void flow_add_token(struct flow *flow, uint32_t token);
void flow_add_successor(struct flow *flow, uint32_t label);
/* Give frames to the dump's last function and its blocks, and empty FLOW for the next.  Every
   label in it must be one of its blocks.  False past LIMIT_INLINING.  */
bool flow_walk(struct flow *flow, struct dump *dump);
void flow_free(struct flow *flow);

#endif
