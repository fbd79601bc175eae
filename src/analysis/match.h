/* Which function and line of one build is which of another.  Stamps, labels and lines all move, so
   only the file and the path count.  Functions that share both are paired by their places among all
   such siblings, sampled or not.  What is in doubt is merged, or left without a match.  */
#ifndef MLFILT_ANALYSIS_MATCH_H
#define MLFILT_ANALYSIS_MATCH_H

#include "analysis/figures.h"

struct function_match {
    uint32_t number;   /* which it shares with its counterparts; below the matches' count */
    bool is_merged;    /* with others of its name, as nothing tells which is which */
    bool is_paired;    /* the other profile has samples of a counterpart */
    bool is_same_code; /* both profiles are of one build */
    bool has_moved;    /* it is paired, but its lines may not be where they were */
};

/* The figures own them.  */
struct matches {
    struct function_match *of[SIDE_COUNT]; /* for each function */
    uint32_t count;
    /* For each location: its line, counted from the start of its function as that is now.  */
    int64_t *line_at[SIDE_COUNT];
};

#define NO_MATCHING_LINE INT64_MIN

/* Set the figures' matches, and make the counterparts of my functions mine.  With one profile, each
   function and line stays by itself.  */
void match_functions(struct figures *figures);
/* match_lines.c: its second step.  */
void match_lines(const struct figures *figures, struct matches *matches);
/* Add FUNCTION's name, with "*" for a number that is all that tells it from others.  */
void add_stable_name(struct buf *out, const struct function *function);

/* The match of the function of a FRAME.  */
static inline struct function_match *visit_match(const struct figures *figures,
                                                 const struct visit *visit, size_t frame)
{
    return &figures->matches->of[visit->side][visit_location(visit, frame)->function];
}

/* Whether LOCATION of SIDE is on a line that cannot be found again in the other profile.  */
static inline bool line_has_no_match(const struct figures *figures, enum side side,
                                     uint32_t location)
{
    return figures->matches->line_at[side][location] == NO_MATCHING_LINE;
}

struct source_line {
    uint32_t source, line;
};

/* Where the base's LOCATION is in the current profile's sources; the source is NO_ID if that is not
   known.  The figures are of functions.  */
struct source_line line_matched(const struct figures *figures, uint32_t location);

#endif
