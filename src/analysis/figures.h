/* Self, total and charged for each function, line, module, file or category of one profile, or of
   two side by side.  Set the fields down to SORT, and call figures_make.  */
#ifndef MLFILT_ANALYSIS_FIGURES_H
#define MLFILT_ANALYSIS_FIGURES_H

#include "profile/pattern.h"

enum row_kind { FUNCTION_ROWS, LINE_ROWS, MODULE_ROWS, FILE_ROWS, CATEGORY_ROWS };

/* The samples in which a row is the innermost frame that is mine, the innermost of all, or any.  */
enum figure { CHARGED, SELF, TOTAL, FIGURE_COUNT };
/* To sort by: charged, or self if there are no stacks.  */
#define BEST_FIGURE FIGURE_COUNT

struct cost {
    uint64_t weight; /* in the event's own unit */
    uint64_t count;  /* of samples */
};

static inline void cost_add(struct cost *cost, const struct amount *amount)
{
    cost->weight += amount->weight;
    cost->count += amount->count;
}

/* Where the samples fell that are charged to a row, or those of the whole profile.  */
struct spending {
    struct span category;
    uint64_t weight;
    uint64_t mine; /* the part of that which is in my own code */
    uint32_t next; /* NO_ID after the last */
};

struct figure_row {
    struct span name, file; /* the file is empty if it is not known */
    uint32_t line;
    struct span category; /* of its first function */
    bool is_mine;
    bool is_stand_in; /* "<major GC>": what has nothing of mine, or no module or file */
    struct cost costs[SIDE_COUNT][FIGURE_COUNT];
    uint32_t first_spending; /* in the current profile */
};

struct figures {
    /* Named and expanded.  BASE may be NULL.  */
    struct profile *profiles[SIDE_COUNT];
    uint32_t events[SIDE_COUNT];
    const struct selection *mine;
    enum row_kind kind;
    enum figure sort;

    ARRAY(struct figure_row) rows;
    ARRAY(uint32_t) order;              /* of the rows: the hottest, or the most changed, first */
    ARRAY(uint32_t) row_at[SIDE_COUNT]; /* for each location; NO_ID if it has no samples */
    ARRAY(struct spending) spendings;
    uint32_t first_spending;
    struct cost total[SIDE_COUNT];
    /* Of the current profile.  */
    bool has_stacks;
    uint64_t short_weight; /* of the stacks that stop short */
    uint64_t mixed_weight; /* of the samples in blocks that mix functions */

    struct intern texts;
};

void figures_make(struct figures *figures);
void figures_free(struct figures *figures);

static inline bool figures_compare(const struct figures *figures)
{
    return figures->profiles[BASE] != NULL;
}

static inline const struct event *figures_event(const struct figures *figures)
{
    return &figures->profiles[CURRENT]->events.items[figures->events[CURRENT]];
}

/* Of the profile on that side.  */
double figures_percent(const struct figures *figures, enum side side, uint64_t weight);
/* Whether either side has at least PERCENT of its profile.  */
bool figures_reach(const struct figures *figures, struct cost current, struct cost base,
                   double percent);
/* Whether the change is within twice its sampling error.  False if the samples were not counted. */
bool figures_is_noise(const struct figures *figures, struct cost current, struct cost base);

/* stacks.c: set has_stacks, short_weight and mixed_weight.  figures_make calls it.  */
void figures_judge_stacks(struct figures *figures);
/* Add one line, without its end, on how to get better stacks; or nothing if they are good.  */
void figures_advise_on_stacks(const struct figures *figures, struct buf *out);
/* Likewise on blocks that mix functions.  */
void figures_advise_on_blocks(const struct figures *figures, struct buf *out);

/* Whether LOCATION of SIDE is on a line that cannot be found again in the other profile.  */
static inline bool figures_lose_line(const struct figures *figures, enum side side,
                                     const struct location *location)
{
    return figures_compare(figures) &&
           function_is_unit_code(profile_function(figures->profiles[side], location->function));
}

#endif
