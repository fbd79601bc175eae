/* What mlreport makes of finished figures.  */
#ifndef MLFILT_VIEWS_TABLE_VIEW_H
#define MLFILT_VIEWS_TABLE_VIEW_H

#include "analysis/calls.h"
#include "base/json.h"
#include "views/screen.h"

struct table_view {
    const struct figures *figures;
    /* With --callers: a flag for each row that was asked for, and their calls.  Else NULL.  */
    const bool *chosen;
    const struct calls *calls;
    const struct call_node *tree; /* with --tree; else NULL */

    /* For text.  */
    double threshold;
    size_t width, height; /* 0 for no bound */
    bool color;
};

typedef void figures_writer(const struct table_view *view, struct writer *out);

figures_writer write_figures_text, write_figures_json, write_figures_csv;
/* The member "rows" of that JSON.  */
void add_json_rows(struct json *json, const struct table_view *view, struct writer *out);

/* The rest is for text.c.  */
enum { COLUMN_GAP = 2 };

const char *heat_style(double percent);

/* heading.c: the profile's size, the rule for mine, the split or the change, and any advice.  */
void print_table_heading(struct screen *screen, const struct figures *figures);

/* runners.c: the amounts of a command or thread or, if ROW is NULL, their titles.  */
void put_runner_columns(struct screen *screen, const struct figures *figures,
                        const struct figure_row *row);

/* heap.c: "2.6 GB allocated, 540 MB promoted, 191 MB live at the peak" */
void add_heap_size(struct buf *out, const struct figures *figures);
/* The bytes of each event or, if SUMS is NULL, their titles.  */
void put_heap_columns(struct screen *screen, const struct figures *figures,
                      const struct amount *sums);

/* changes.c: what a base adds.  */
void print_whole_change(struct screen *screen, const struct figures *figures);
void put_change_titles(struct screen *screen, const struct figures *figures);
/* Both amounts, their difference, and a word on it.  TOTAL tells what is new or gone; it is NULL
   for a row that stands for many.  */
void put_change(struct screen *screen, const struct figures *figures, const struct amount *sums,
                const struct amount *total);
/* My functions that only one of the profiles has.  */
void print_came_and_went(struct screen *screen, const struct figures *figures);

#endif
