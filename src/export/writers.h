/* What mlfilt can make of a report that it has read whole.  */
#ifndef MLFILT_EXPORT_WRITERS_H
#define MLFILT_EXPORT_WRITERS_H

#include "base/writer.h"
#include "profile/report.h"

/* write_table.c: the report in its own dialect, with one row for each group.  */
void write_merged(struct report *report, struct labeler *labeler, struct writer *out);

/* write_rows.c */
void write_json(struct report *report, struct labeler *labeler, struct writer *out);
void write_csv(struct report *report, struct labeler *labeler, struct writer *out);

/* write_folded.c: the stacks of one event, with equal ones summed.  */
void write_folded(const struct profile *profile, uint32_t event, struct labeler *labeler,
                  struct writer *out);

/* summary.c: the samples as the tables that perf report would print, so that whatever can be
   done to a table can be done to them.  */
void add_summary(const struct profile *profile, struct buf *out);

#endif
