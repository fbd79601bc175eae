/* Keeps a table aligned when its names change.  A column of symbols that others follow grows,
   with its heading and ruler, to hold its longest name.  It never shrinks.  */
#ifndef MLFILT_FILTER_FIT_H
#define MLFILT_FILTER_FIT_H

#include "formats/table.h"

struct fit {
    const struct table *table;
    size_t growth[MOST_SYMBOL_COLUMNS];
    /* Cells of different lengths with no padding were never aligned, or lost it in a paste.  */
    size_t last_cell;
    bool uneven, padded;
    struct buf scratch;
};

bool fit_is_needed(const struct table *table);
/* Measure every name before writing any.  The mention's tail is dropped unless KEEP_TAIL.  */
void fit_measure(struct fit *fit, const struct line *line, const struct mention *mention,
                 struct span name, bool keep_tail);
void fit_replace(struct fit *fit, struct editor *editor, const struct row *row,
                 const struct mention *mention, struct span name, bool keep_tail);
void fit_write_heading(struct fit *fit, const struct line *line, const struct row *row,
                       struct buf *out);
void fit_free(struct fit *fit);

#endif
