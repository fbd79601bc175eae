/* What the parts of the perf report dialect share.  It also serves perf diff and perf top.  */
#ifndef MLFILT_FORMATS_PERF_H
#define MLFILT_FORMATS_PERF_H

#include "formats/dialects.h"

#define PERF_NO_COUNTERS "these rows have no counters"
#define PERF_DIFFERENCES "perf diff gives differences, not samples; use perf report"

/* perf_events.c */
void perf_read_preamble(struct preamble *preamble, struct span text);

/* perf_heading.c */
bool perf_open(struct table *table, struct span text);
enum line_kind perf_read_heading(struct table *table, struct span text, struct row *row);
/* Give each counter of a table of grouped events one column for each.  */
void perf_split_groups(struct table *table, size_t event_count);

/* perf_cells.c: rows that no ruler describes.  */
struct perf_splitter {
    struct span rest, numbers, separator;
    bool collapsed, symbol_is_last, finished;
};
struct perf_splitter perf_splitter(struct span text, struct span separator, bool symbol_is_last);
bool perf_next_cell(struct perf_splitter *splitter, struct span *cell);
bool perf_is_percentage(struct span word);
/* The first "[.] " or "[k] ".  */
const char *perf_find_mark(struct span text);
/* Take "+0x1f" or " (inlined)" off the end of a symbol.  */
struct span perf_drop_tail(struct span *symbol);

/* perf_infer.c */
bool perf_infer(struct table *table, struct span text);

/* perf_chain.c.  AFTER_ROW allows a bare indented name.  TABLE may be all zeros.  */
bool perf_read_chain(const struct table *table, struct span text, bool after_row, struct row *row);

#endif
