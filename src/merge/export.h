/* What mlfilt makes of a named profile, or of a profiler's tables.  */
#ifndef MLFILT_MERGE_EXPORT_H
#define MLFILT_MERGE_EXPORT_H

#include "merge/tally.h"
#include "profile/profile.h"

/* folded.c: the stacks of one event, with equal ones summed.  */
void write_folded(const struct profile *profile, uint32_t event, const struct spelling *spelling,
                  struct writer *out);

/* summary.c: for each event, the table that perf report would print; or its rows.  The profile
   has neither callers nor lines, so that each sample is a row.  */
void write_summary(const struct profile *profile, const struct spelling *spelling,
                   struct writer *out);
void write_summary_rows(const struct profile *profile, bool as_json, struct writer *out);

/* table_rows.c: the rows of tables that FUNCTIONS has observed.  */
void write_table_rows(struct tally *tallies, size_t count, struct functions *functions,
                      bool as_json, struct writer *out);

#endif
