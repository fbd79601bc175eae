/* Amounts and names in words.  None is escaped.  */
#ifndef MLFILT_VIEWS_PHRASES_H
#define MLFILT_VIEWS_PHRASES_H

#include "analysis/figures.h"

bool event_is_clock(const struct event *event);
/* In the main event's own unit: "412 ms" for a clock, else a bare number.  */
void add_weight(struct buf *out, const struct figures *figures, uint64_t weight);
/* "2.41 s of cpu-clock, 1,203 samples" */
void add_profile_size(struct buf *out, const struct figures *figures, struct amount total);
/* "Cart.reprice [cart.ml:40]" */
void add_row_label(struct buf *out, const struct figure_row *row);
/* The file name of the program, or nothing.  */
struct span program_name(const struct figures *figures);

#endif
