#include "views/change.h"
#include "views/phrases.h"
#include "views/table/view.h"

enum { MOST_LISTED = 12, WORD_WIDTH = sizeof "noise" - 1 };

void print_whole_change(struct screen *screen, const struct figures *figures)
{
    static const char *const styles[] = {PLAIN, [CHANGE_MORE] = HOT, [CHANGE_LESS] = COOL};
    enum change change = change_of(figures, figures->total);
    buf_add_string(&screen->text, "Base: ");
    add_profile_size(&screen->text, figures, sums_base(figures, figures->total));
    if (figures->profiles[BASE]->run.count > 1)
        buf_printf(&screen->text, " in %u runs", figures->profiles[BASE]->run.count);
    buf_add_char(&screen->text, '.');
    screen_put_phrase(screen, 0, PLAIN);
    buf_add_string(&screen->text, "Change: ");
    add_whole_change(&screen->text, figures);
    buf_add_string(&screen->text, change == CHANGE_NOISE ? ", which is noise." : ".");
    screen_put_phrase(screen, 2, styles[change]);
    screen_end_line(screen);
}

static void put_cell(struct screen *screen, const struct figures *figures, const char *style)
{
    screen_put_right(screen, change_width(figures), style);
    screen_skip(screen, COLUMN_GAP);
}

void put_change_titles(struct screen *screen, const struct figures *figures)
{
    static const char *const titles[] = {"Base", "Now", "Change"};
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        buf_add_string(&screen->text, titles[i]);
        put_cell(screen, figures, BOLD);
    }
    screen_skip(screen, WORD_WIDTH + COLUMN_GAP);
}

void put_change(struct screen *screen, const struct figures *figures, const struct amount *sums,
                const struct amount *total)
{
    static const char *const styles[] = {FAINT, [CHANGE_MORE] = HOT, [CHANGE_LESS] = COOL};
    enum change change = change_of(figures, sums);
    add_weight(&screen->text, figures, sums_base(figures, sums).weight);
    put_cell(screen, figures, PLAIN);
    add_weight(&screen->text, figures, sums->weight);
    put_cell(screen, figures, PLAIN);
    add_change(&screen->text, figures, sums);
    put_cell(screen, figures, styles[change]);
    const char *word = change == CHANGE_NOISE                       ? "noise"
                       : total && !total->weight                    ? "gone"
                       : total && !sums_base(figures, total).weight ? "new"
                                                                    : "";
    screen_say(screen, change == CHANGE_NOISE ? FAINT : BOLD, "%s", word);
    screen_skip(screen, WORD_WIDTH - strlen(word) + COLUMN_GAP);
}

/* Those that have no samples in SERIES.  */
static void print_lone_rows(struct screen *screen, const struct figures *figures, size_t series,
                            const char *title)
{
    size_t count = 0;
    ARRAY_EACH (id, figures->order) {
        const struct figure_row *row = &figures->rows.items[*id];
        if (!row->is_mine || row->sums[TOTAL][series].weight || count++ >= MOST_LISTED)
            continue;
        if (count == 1) {
            screen_end_line(screen);
            buf_add_string(&screen->text, title);
            screen_put_phrase(screen, 0, BOLD);
        }
        add_row_label(&screen->text, row);
        screen_put_phrase(screen, 2, PLAIN);
    }
    if (count > MOST_LISTED) {
        buf_printf(&screen->text, "and %zu more", count - MOST_LISTED);
        screen_put_phrase(screen, 2, FAINT);
    }
    if (count)
        screen_end_line(screen);
}

void print_came_and_went(struct screen *screen, const struct figures *figures)
{
    print_lone_rows(screen, figures, figures->events.count, "New, with no samples in the base:");
    print_lone_rows(screen, figures, 0, "Gone, with no samples now:");
}
