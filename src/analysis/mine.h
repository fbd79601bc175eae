/* Which functions are the user's own, where no --mine says.  */
#ifndef MLFILT_ANALYSIS_MINE_H
#define MLFILT_ANALYSIS_MINE_H

#include "profile/pattern.h"
#include "sources/find_source.h"

/* Select them in the named PROFILES, by the first rule that gives any in the current one, and give
   that rule in words.  FINDER has the folders of -I.  If no program was built from this project,
   it is told to doubt the project's files.  */
const char *choose_mine(struct selection *mine, struct profile *const profiles[SIDE_COUNT],
                        struct finder *finder);

#endif
