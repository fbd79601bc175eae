/* A user's way to pick functions: a function's exact name if there is one, with or without its
   place, and otherwise a PCRE2 pattern that is searched for in the name and in the file.  */
#ifndef MLFILT_PROFILE_PATTERN_H
#define MLFILT_PROFILE_PATTERN_H

#include "profile/profile.h"

/* The profiles of a run.  */
enum side { CURRENT, BASE, SIDE_COUNT };

/* For each profile, a flag for each of its functions.  All zeros has none.  */
struct selection {
    ARRAY(bool) flags[SIDE_COUNT];
    size_t count; /* of the matches so far */
};

static inline bool is_selected(const struct selection *selection, enum side side, uint32_t function)
{
    return function < selection->flags[side].count && selection->flags[side].items[function];
}

void selection_add(struct selection *selection, enum side side, uint32_t function);
/* Add what PATTERN matches in the named PROFILES, of which BASE may be NULL.  OPTION is for
   messages.  Reports a pattern that is wrong.  */
bool selection_add_matches(struct selection *selection, const char *option, const char *pattern,
                           struct profile *const profiles[SIDE_COUNT]);
void selection_free(struct selection *selection);

#endif
