/* A table, laid out for a terminal or as Markdown.  Gather a cell in the screen's text, and then
   put it.  */
#ifndef MLFILT_COMPARE_GRID_H
#define MLFILT_COMPARE_GRID_H

#include "base/array.h"
#include "views/screen.h"

/* CODE is the user's text, such as a name or a command, which Markdown must not interpret.  */
enum cell_kind { CELL_WORDS = 0, CELL_NUMBER = 1, CELL_CODE = 2, CELL_SPANS_TWO = 4 };

struct grid_cell {
    char *text;
    unsigned kind;
    const char *style;
    size_t column;
};

struct grid {
    struct screen screen;
    bool is_markdown;
    ARRAY(struct grid_cell) cells;
    size_t column; /* of the next cell */
};

void grid_put(struct grid *grid, unsigned kind, const char *style);
void grid_end_row(struct grid *grid);
/* Write the table, whose first row has the titles, and start another.  */
void grid_write(struct grid *grid);
/* Add TEXT to the screen's text, so that it stays text.  */
void grid_add_code(struct grid *grid, const char *text);

#endif
