/* Which row a frame counts in.  A new kind of row is added here.  Only figures.c uses this.  */
#ifndef MLFILT_ANALYSIS_ROWS_H
#define MLFILT_ANALYSIS_ROWS_H

#include "analysis/figures.h"

struct row_finder {
    struct figures *figures;
    struct intern row_keys, category_keys;
    ARRAY(struct span) origins; /* for each row of a module or file, what tells it from namesakes */
    struct buf text;
};

/* These add to the figures what they do not find.  */
uint32_t find_row(struct row_finder *finder, const struct visit *visit, size_t frame);
uint32_t find_runner_row(struct row_finder *finder, const struct visit *visit);
/* The row that stands for CATEGORY, as "<major GC>".  */
uint32_t find_category_row(struct row_finder *finder, struct category *category);
struct category *find_category(struct row_finder *finder, struct span name);
/* After the last row: add its origin to the name of each that would read like another.  */
void tell_rows_apart(struct row_finder *finder);
void row_finder_free(struct row_finder *finder);

#endif
