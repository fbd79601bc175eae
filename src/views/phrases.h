/* Amounts and names in words.  None is escaped.  */
#ifndef MLFILT_VIEWS_PHRASES_H
#define MLFILT_VIEWS_PHRASES_H

#include "analysis/figures.h"

bool event_is_clock(const struct event *event);
bool event_is_bytes(const struct event *event);
/* "Allocated" for alloc_space, and so on; any other event's name.  */
struct span event_title(const struct event *event);
/* What an event of mlrecord's counts, or NULL.  */
const char *event_meaning(const struct event *event);
/* In the event's own unit: "412 ms", "960 MB" or a bare number.  */
void add_event_weight(struct buf *out, const struct event *event, uint64_t weight);
/* The same for the main event.  */
void add_weight(struct buf *out, const struct figures *figures, uint64_t weight);
/* "2.41 s of cpu-clock, 1,203 samples" */
void add_profile_size(struct buf *out, const struct figures *figures, struct amount total);
/* "Cart.reprice [cart.ml:40]" */
void add_row_label(struct buf *out, const struct figure_row *row);
enum { BYTES_WIDTH = sizeof "999 MB" - 1 };
/* "212 MB", in powers of 1,000.  */
void add_bytes(struct buf *out, uint64_t bytes);
/* "412 ms" or "2.41 s" */
void add_duration(struct buf *out, uint64_t nanoseconds);
/* The elapsed time and the peak memory, each after a comma, if the recording has them.  */
void add_run_facts(struct buf *out, const struct figures *figures);
/* Set OUT to a heading's line NUMBER, from 0, on what was left out, what else ran, and what the
   recording notes.  It may be empty.  False after the last.  */
bool heading_remark(struct buf *out, const struct figures *figures, size_t number);

#endif
