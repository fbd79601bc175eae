/* The columns of a table of commands or threads: how long each ran, and on what.  */
#include "analysis/split.h"
#include "views/phrases.h"
#include "views/table/view.h"

static const char *const titles[EFFORT_COUNT] = {
    [EFFORT_WORK] = "Working",    [EFFORT_COLLECTOR] = "GC", [EFFORT_BARRIER] = "At barrier",
    [EFFORT_WAITING] = "Waiting", [EFFORT_IDLE] = "Idle",    [EFFORT_NOT_SAMPLED] = "Not sampled",
};

/* An amount, or with no ROW a title.  */
static void put_cell(struct screen *screen, const struct figures *figures, const char *title,
                     const struct figure_row *row, uint64_t weight)
{
    add_weight(&screen->text, figures, figures->total->weight);
    size_t width = screen->text.len > strlen("0.0 ms") ? screen->text.len : strlen("0.0 ms");
    screen->text.len = 0;
    if (!row)
        buf_add_string(&screen->text, title);
    else if (weight)
        add_weight(&screen->text, figures, weight);
    screen_put_right(screen, width > strlen(title) ? width : strlen(title), row ? PLAIN : BOLD);
    screen_skip(screen, COLUMN_GAP);
}

void put_runner_columns(struct screen *screen, const struct figures *figures,
                        const struct figure_row *row)
{
    struct efforts whole = efforts_of(figures->spendings);
    struct efforts own = efforts_of(row ? row->spendings : NULL);
    put_cell(screen, figures, event_is_clock(figures_event(figures)) ? "Time" : "Amount", row,
             row ? row->sums[SELF]->weight : 0);
    for (enum effort effort = EFFORT_WORK; effort < EFFORT_COUNT; effort++)
        if (whole.of[effort] && whole.of[effort] < figures->total->weight)
            put_cell(screen, figures, titles[effort], row, own.of[effort]);
}
