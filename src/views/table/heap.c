/* What a heap recording changes in mlreport's table: a column of bytes for each event.  */
#include "analysis/heap.h"
#include "views/phrases.h"
#include "views/table/view.h"

void add_heap_size(struct buf *out, const struct figures *figures)
{
    static const char *const words[HEAP_COLUMNS] = {"allocated", "promoted", "live at the peak"};
    const char *separator = "";
    for (enum heap_column column = 0; words[column]; column++) {
        uint32_t series = heap_series(figures, column);
        if (series == NO_ID || (column == HEAP_PEAK && !figures->total[series].weight))
            continue;
        buf_add_string(out, separator);
        add_bytes(out, figures->total[series].weight);
        buf_printf(out, " %s", words[column]);
        separator = ", ";
    }
}

void put_heap_columns(struct screen *screen, const struct figures *figures,
                      const struct amount *sums)
{
    for (enum heap_column column = 0; column < HEAP_COLUMNS; column++) {
        uint32_t series = heap_series(figures, column);
        if (series == NO_ID)
            continue;
        struct span title = event_title(&figures->events.items[series]);
        if (!sums)
            buf_add(&screen->text, title);
        else if (sums[series].weight)
            add_bytes(&screen->text, sums[series].weight);
        screen_put_right(screen, title.len > BYTES_WIDTH ? title.len : BYTES_WIDTH,
                         sums ? heat_style(sums[series].percent) : BOLD);
        screen_skip(screen, COLUMN_GAP);
    }
}
