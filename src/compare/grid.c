#include "compare/grid.h"

#include "base/text.h"

#include <libiberty.h>

enum { MOST_COLUMNS = 12, GAP = 2 };

void grid_put(struct grid *grid, unsigned kind, const char *style)
{
    struct buf text = {0};
    add_printable(&text, buf_span(&grid->screen.text));
    grid->screen.text.len = 0;
    *ARRAY_PUSH(grid->cells) =
        (struct grid_cell){xstrdup(buf_string(&text)), kind, style, grid->column};
    grid->column += kind & CELL_SPANS_TWO ? 2 : 1;
    buf_free(&text);
}

void grid_end_row(struct grid *grid)
{
    grid->column = 0;
}

/* A code span, within more backticks than it holds in a row.  A table splits at a bar even there.
 */
static void add_code_span(struct buf *out, const char *text, bool is_in_table)
{
    size_t fence = 1;
    for (const char *at = text; *at; at++)
        if (strspn(at, "`") >= fence)
            fence = strspn(at, "`") + 1;
    buf_fill(out, '`', fence);
    buf_fill(out, ' ', fence > 1);
    for (; *text; text++) {
        buf_fill(out, '\\', *text == '|' && is_in_table);
        buf_add_char(out, *text);
    }
    buf_fill(out, ' ', fence > 1);
    buf_fill(out, '`', fence);
}

void grid_add_code(struct grid *grid, const char *text)
{
    if (grid->is_markdown)
        add_code_span(&grid->screen.text, text, false);
    else
        buf_add_string(&grid->screen.text, text);
}

static bool ends_row(const struct grid *grid, const struct grid_cell *cell)
{
    return cell == &ARRAY_LAST(grid->cells) || cell[1].column == 0;
}

static void write_markdown(struct grid *grid)
{
    struct buf *line = &grid->screen.text, rule = {0};
    bool is_first = true;
    ARRAY_EACH (cell, grid->cells) {
        buf_add_string(line, "| ");
        if (cell->kind & CELL_CODE && *cell->text)
            add_code_span(line, cell->text, true);
        else
            buf_add_string(line, cell->text);
        buf_add_string(line, cell->kind & CELL_SPANS_TWO ? " | Change " : " ");
        buf_add_string(&rule, cell->kind & CELL_SPANS_TWO ? "|--:|:--"
                              : cell->kind & CELL_NUMBER  ? "|--:"
                                                          : "|:--");
        if (!ends_row(grid, cell))
            continue;
        screen_say(&grid->screen, PLAIN, "|");
        screen_end_line(&grid->screen);
        if (is_first) {
            screen_say(&grid->screen, PLAIN, "%s|", buf_string(&rule));
            screen_end_line(&grid->screen);
        }
        is_first = false;
    }
    buf_free(&rule);
}

static void write_columns(struct grid *grid)
{
    size_t starts[MOST_COLUMNS + 1] = {0};
    for (size_t column = 0; column < MOST_COLUMNS; column++) {
        ARRAY_EACH (cell, grid->cells) {
            size_t last = cell->column + (cell->kind & CELL_SPANS_TWO ? 1 : 0);
            size_t end = starts[cell->column] + text_width(span_of(cell->text)) + GAP;
            if (last == column && end > starts[column + 1])
                starts[column + 1] = end;
        }
    }
    struct screen *screen = &grid->screen;
    ARRAY_EACH (cell, grid->cells) {
        screen_skip(screen, starts[cell->column] - screen->column);
        buf_add_string(&screen->text, cell->text);
        if (cell->kind & CELL_NUMBER)
            screen_put_right(screen, starts[cell->column + 1] - starts[cell->column] - GAP,
                             cell->style);
        else
            screen_put(screen, cell->style);
        if (ends_row(grid, cell))
            screen_end_line(screen);
    }
}

void grid_write(struct grid *grid)
{
    (grid->is_markdown ? write_markdown : write_columns)(grid);
    ARRAY_EACH (cell, grid->cells)
        free(cell->text);
    ARRAY_FREE(grid->cells);
}
