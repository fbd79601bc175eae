/* Who calls whom, among the rows of finished figures.  Both views read the stacks as they are when
   they are made, and so show a recursion folded if it has been since.  */
#ifndef MLFILT_ANALYSIS_CALLS_H
#define MLFILT_ANALYSIS_CALLS_H

#include "analysis/figures.h"

/* One row calling another from one line.  A sample counts once, however often it has the call.  */
struct call {
    uint32_t caller, callee; /* rows */
    struct span file;        /* of the call site; empty if that is not known */
    uint32_t line;
    bool is_definition; /* LINE is only where the caller starts */
    uint32_t
        location; /* the caller's in the current profile; NO_ID if only the base has the call */
    struct cost costs[SIDE_COUNT];
    uint32_t next[2]; /* for calls_next */
};

struct calls {
    ARRAY(struct call) list; /* hottest first */
    ARRAY(uint32_t) firsts;  /* two for each row */
};

/* WANTED has a flag for each row whose callers and callees are needed, or is NULL for all.  */
struct calls calls_find(const struct figures *figures, const bool *wanted);
/* The calls of ROW, hottest first: to it if AS_CALLEE, else from it.  NULL after the last.  */
const struct call *calls_first(const struct calls *calls, uint32_t row, bool as_callee);
const struct call *calls_next(const struct calls *calls, const struct call *call, bool as_callee);
void calls_free(struct calls *calls);

/* The stacks that start alike, from the outermost frame.  */
struct call_node {
    uint32_t row; /* NO_ID for the root, which is node 0 */
    uint32_t parent, depth;
    uint32_t first_child, next_sibling; /* hottest first; 0 for none */
    struct cost total[SIDE_COUNT], self[SIDE_COUNT];
};

struct call_tree {
    ARRAY(struct call_node) nodes;
};

/* The caller frees the nodes.  */
struct call_tree call_tree_make(const struct figures *figures);
/* The node that is printed after ID, or 0 at the end.  */
uint32_t call_tree_next(const struct call_tree *tree, uint32_t id, bool skip_children);

#endif
