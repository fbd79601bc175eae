/* A user's way to pick functions, commands or threads: by an exact name if one has it, and
   otherwise by a PCRE2 pattern that is searched for.  A function's name may have its place after
   it, and its file is searched too.  */
#ifndef MLFILT_PROFILE_PATTERN_H
#define MLFILT_PROFILE_PATTERN_H

#include "profile/profile.h"

struct matcher;

/* Call PICK for the exact name and, if it gives false for no match, again for the pattern.  Reports
   a pattern that is wrong, with OPTION and the KIND of thing that is sought.  */
bool pattern_pick(const char *option, const char *pattern, const char *kind,
                  bool (*pick)(struct matcher *, void *context), void *context);
bool matcher_accepts(struct matcher *matcher, struct span text);
/* Empty once it searches for the pattern.  */
struct span matcher_exact_name(const struct matcher *matcher);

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
