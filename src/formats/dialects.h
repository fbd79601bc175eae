/* The dialects of tables.  table.c lists them in the order in which they are tried.  */
#ifndef MLFILT_FORMATS_DIALECTS_H
#define MLFILT_FORMATS_DIALECTS_H

#include "formats/table.h"

extern const struct dialect perf_report_dialect, perf_annotate_dialect;
extern const struct dialect opreport_dialect;
extern const struct dialect gprof_flat_dialect, gprof_graph_dialect, gprof_index_dialect;
extern const struct dialect mlprof_dialect, early_mlprof_dialect;

/* The image of a broken row, which no map of a named image applies to.  */
#define UNCLEAR_IMAGE SPAN("[unclear]")

static inline bool is_dash(int c)
{
    return c == '-';
}

/* Where the first tab or pair of blanks is in TEXT, or its length.  */
static inline size_t gap_position(struct span text)
{
    size_t at = 0;
    while (at < text.len && text.ptr[at] != '\t' &&
           !(text.ptr[at] == ' ' && is_blank(span_at(text, at + 1))))
        at++;
    return at;
}

/* The share of a row that has no heading.  It is apart, since perf script's times look the same. */
extern const struct cue opreport_row_cues[];

#endif
