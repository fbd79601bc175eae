/* Which function of one build is which of another.  Stamps, labels and lines all move, so only the
   file and the path count.  Functions that share both are paired in source order if each side has
   as many, and are otherwise taken as one.  */
#ifndef MLFILT_ANALYSIS_MATCH_H
#define MLFILT_ANALYSIS_MATCH_H

#include "analysis/figures.h"

/* For each function of each profile, a number that it shares with its counterparts.  */
struct matches {
    ARRAY(uint32_t) of[SIDE_COUNT];
};

/* With one profile, each function stays by itself.  */
struct matches matches_find(const struct figures *figures);
void matches_free(struct matches *matches);
/* Add FUNCTION's name, with "*" for a number that is all that tells it from others.  */
void add_stable_name(struct buf *out, const struct function *function);

/* Whether LOCATION of SIDE is on a line that cannot be found again in the other profile.  */
static inline bool line_has_no_match(const struct figures *figures, enum side side,
                                     const struct location *location)
{
    return figures_compare(figures) &&
           function_is_unit_code(profile_function(figures->profiles[side], location->function));
}

struct source_line {
    uint32_t source, line;
};

/* Where the base's LOCATION is in the current profile's sources; the source is NO_ID if that is not
   known.  The figures are of functions.  */
struct source_line line_matched(const struct figures *figures, uint32_t location);

#endif
