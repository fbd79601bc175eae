/* Who calls whom, among the rows of finished figures.  The calls and the tree read the stacks
   anew, so they show a recursion folded if that was done after figures_make.  */
#ifndef MLFILT_ANALYSIS_CALLS_H
#define MLFILT_ANALYSIS_CALLS_H

#include "analysis/figures.h"

/* One row calling another from one line.  A sample counts once, however often it has the call.  */
struct call {
    uint32_t caller, callee; /* rows */
    struct span file;        /* of the call site; empty if that is not known */
    uint32_t line;
    bool is_definition; /* LINE is only where the caller starts */
    uint32_t source;    /* of the call site, if the current profile has the call; else NO_ID */
    bool is_current;
    struct amount *sums;
    uint64_t occurrences;       /* how often samples have it, in all events and at every depth */
    const struct sample *last;  /* that was counted in its sums */
    const struct call *next[2]; /* of the caller, and of the callee */
};

struct calls {
    ARRAY(struct call) list;           /* hottest first */
    ARRAY(const struct call *) firsts; /* two for each row */
};

/* In the main event.  WANTED has a flag for each row whose callers and callees are needed, or is
 * NULL for all.  */
struct calls calls_find(const struct figures *figures, const bool *wanted);
/* In all events, and not sorted.  A sample counts only in the outermost call of each function, so
   that the calls of a function add up to its total.  */
struct calls calls_find_outermost(const struct figures *figures);
/* Goes through the calls of ROW, hottest first: those to it if AS_CALLEE, else those from it.  */
#define EACH_CALL(each, calls, row, as_callee)                                                     \
    for (const struct call *each = calls_first(calls, row, as_callee); each;                       \
         each = each->next[as_callee])

const struct call *calls_first(const struct calls *calls, uint32_t row, bool as_callee);
void calls_free(struct calls *calls);

/* The stacks that start alike, from the outermost frame.  */
struct call_node {
    uint32_t row; /* NO_ID for the root */
    uint32_t depth;
    struct call_node *parent, *first_child, *next_sibling; /* children are hottest first */
    struct amount *total, *self;
};

/* Gives the root.  The tree lasts as long as the figures.  */
const struct call_node *call_tree_make(const struct figures *figures);
/* The node that is printed after NODE, or NULL at the end.  */
const struct call_node *call_tree_next(const struct call_node *node, bool skip_children);

#endif
