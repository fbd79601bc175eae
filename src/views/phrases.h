/* Amounts and splits in words.  None is escaped.  */
#ifndef MLFILT_VIEWS_PHRASES_H
#define MLFILT_VIEWS_PHRASES_H

#include "analysis/figures.h"

/* In the event's own unit: "412 ms" for a clock, else a bare number.  */
void add_weight(struct buf *out, const struct figures *figures, uint64_t weight);
/* The same with a sign: "+35 ms".  */
void add_change(struct buf *out, const struct figures *figures, uint64_t current, uint64_t base);
/* "2.41 s of cpu-clock, 1,203 samples" */
void add_profile_size(struct buf *out, const struct figures *figures, enum side side);
/* "Cart.reprice [cart.ml:40]" */
void add_row_label(struct buf *out, const struct figure_row *row);
/* The file name of the program, or nothing.  */
struct span program_name(const struct figures *figures);

/* Samples outside my own code by category, with the collector's parts as one.  */
struct split {
    ARRAY(struct spending) parts; /* hottest first */
    uint64_t mine;
};

#define COLLECTOR "GC"

bool is_collector(struct span category);
/* FIRST is a row's first spending, or that of the figures.  The caller frees the parts.  */
struct split split_of(const struct figures *figures, uint32_t first);

#endif
