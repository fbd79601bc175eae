#include "views/change.h"
#include "views/phrases.h"
#include "views/source/writers.h"

void add_line_change(struct buf *out, const struct figures *figures, const struct mark *mark)
{
    struct buf change = {0};
    bool has_change = mark && !mark->has_no_match && either_side_reaches(figures, mark->total, 0);
    if (has_change)
        add_change(&change, figures, mark_cost(mark));
    buf_printf(out, "%*s%c ", (int)change_width(figures), buf_string(&change),
               has_change && change_of(figures, mark_cost(mark)) == CHANGE_NOISE ? '~' : ' ');
    buf_free(&change);
}

void print_source_changes(struct screen *screen, const struct figures *figures, double threshold)
{
    buf_add_string(&screen->text, "Change from the base: ");
    add_change(&screen->text, figures, figures->total);
    buf_add_string(&screen->text,
                   " in all.  Each line that has a match has its own, with ~ for noise.");
    screen_put_line(screen, PLAIN);
    ARRAY_EACH (id, figures->order) {
        const struct figure_row *row = &figures->rows.items[*id];
        if (!row->file.len || row->function ||
            !either_side_reaches(figures, row->sums[TOTAL], threshold))
            continue;
        buf_add_string(&screen->text, "  only in the base: ");
        add_row_label(&screen->text, row);
        buf_add_string(&screen->text, ", ");
        add_marked_change(&screen->text, figures, row->sums[TOTAL]);
        screen_put_line(screen, PLAIN);
    }
}
