/* Which of a profile's commands ran my code.  The others, such as dune, make or a shell, are
   counted as a whole, in the category "other programs".  */
#ifndef MLFILT_ANALYSIS_PROGRAMS_H
#define MLFILT_ANALYSIS_PROGRAMS_H

#include "analysis/figures.h"

/* Fill in the figures' other_commands and other_programs.  figures_make calls it first.  */
void find_other_programs(struct figures *figures);

/* A row or column for the samples of one command or thread.  KIND says which.  With a base, whose
   threads have other numbers, a thread is known by its name alone.  */
void add_runner_name(struct buf *out, const struct figures *figures, enum row_kind kind,
                     const struct visit *visit);

/* Add to PROFILE, which is the figures' current one, an event for each of its busiest commands or
   threads, with their samples of the main event.  Call it after that has been added to the figures,
   and it adds the new ones.  */
void add_runner_events(struct figures *figures, struct profile *profile, enum row_kind kind);

#endif
