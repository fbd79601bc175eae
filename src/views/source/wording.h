/* The figures and phrases that several writers share.  */
#ifndef MLFILT_VIEWS_SOURCE_WORDING_H
#define MLFILT_VIEWS_SOURCE_WORDING_H

#include "analysis/annotation.h"
#include "formats/number.h"

enum { PERCENT_WIDTH = sizeof "100.00%" - 1, TAB_STOP = 8 };

/* False for a report of percentages only.  */
bool event_has_counts(const struct event *event);

/* For each event its bytes, or else a count and a percentage, in fixed columns, which are blank
   where it has no samples.  SUMS may be NULL.  */
void add_gutter(struct buf *out, const struct figures *figures, const struct amount *sums);
/* The line that goes above them.  */
void add_gutter_titles(struct buf *out, const struct figures *figures);
/* An event's part of the gutter, with the blank before it.  */
size_t event_width(const struct event *event);
size_t gutter_width(const struct figures *figures);
void add_bytes_within(struct buf *out, uint64_t bytes, int width);

/* "22.31% (1225 samples)", for the first event and any other with samples.  Not yet escaped.  */
void add_sums(struct buf *out, const struct figures *figures, const struct amount *sums);
/* The same for the whole profile, with its event's name.  */
void add_whole_sums(struct buf *out, const struct figures *figures);

/* One word, for JSON and style sheets.  */
const char *placement_word(enum placement placement);
/* What follows a percentage: "on the sampled line".  */
const char *placement_phrase(enum placement placement);
/* A letter for the gutter.  */
char placement_letter(enum placement placement);
/* The letter of a line's hottest part, or a blank.  MARK may be NULL.  */
char mark_letter(const struct mark *mark);

enum { HOTTEST = 4 };
/* From 1 to HOTTEST.  */
int heat_beside(double amount, double hottest);
/* The same beside the hottest line in that event; 0 for no samples.  */
int heat_of(const struct annotation *annotation, const struct amount *sums, size_t event);

/* Whether they are of mlrecord --heap or --wall.  Amounts then say more than counts.  */
bool figures_are_heap_or_wall(const struct figures *figures);
/* Whether an editor should go to the lines that are charged.  A wait has no line of its own, and
   most memory is allocated in libraries.  */
static inline bool annotation_goes_by_charged(const struct annotation *annotation)
{
    return annotation->most_charged && figures_are_heap_or_wall(annotation->figures);
}

#endif
