/* The figures and phrases that several writers share.  */
#ifndef MLFILT_VIEWS_SOURCE_WORDING_H
#define MLFILT_VIEWS_SOURCE_WORDING_H

#include "analysis/annotation.h"
#include "formats/number.h"

enum { PERCENT_WIDTH = sizeof "100.00%" - 1, TAB_STOP = 8 };

/* False for a report of percentages only.  */
bool event_has_counts(const struct event *event);

/* For each event a count and a percentage in fixed columns, which are blank where it has no
   samples.  SUMS may be NULL.  */
void add_gutter(struct buf *out, const struct annotation *annotation, const struct amount *sums);
/* The line that goes above them.  */
void add_gutter_titles(struct buf *out, const struct annotation *annotation);
size_t gutter_width(const struct annotation *annotation);
/* What the stacks and the base say of a line, in columns of a fixed width: its total if it has a
   call, and its change.  Nothing if there are neither.  MARK may be NULL.  */
void add_line_costs(struct buf *out, const struct annotation *annotation, const struct mark *mark);

/* "22.31% (1225 samples)", for the first event and any other with samples.  Not yet escaped.  */
void add_figures(struct buf *out, const struct annotation *annotation, const struct amount *sums);

/* One word, for JSON and style sheets.  */
const char *placement_word(enum placement placement);
/* What follows a percentage: "on the sampled line".  */
const char *placement_phrase(enum placement placement);
/* A letter for the gutter.  */
char placement_letter(enum placement placement);

#endif
