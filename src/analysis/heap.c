#include "analysis/heap.h"

static const char *const event_names[HEAP_COLUMNS] = {"alloc_space", "promoted_space", "peak_space",
                                                      "inuse_space"};

static enum heap_column column_of(const struct event *event)
{
    enum heap_column column = 0;
    while (column < HEAP_COLUMNS && !span_is(event->name, event_names[column]))
        column++;
    return column;
}

bool figures_show_heap(const struct figures *figures)
{
    return figures->profiles[CURRENT]->run.is_by_mlrecord && !figures_compare(figures) &&
           column_of(figures_event(figures)) < HEAP_COLUMNS;
}

void add_heap_events(struct figures *figures)
{
    const struct profile *profile = figures->profiles[CURRENT];
    for (uint32_t id = 0; id < profile->events.count; id++)
        if (id != figures->main_events[CURRENT] &&
            column_of(&profile->events.items[id]) < HEAP_COLUMNS)
            figures_add_event(figures, id);
}

uint32_t heap_series(const struct figures *figures, enum heap_column column)
{
    for (uint32_t series = 0; series < figures->events.count; series++)
        if (column_of(&figures->events.items[series]) == column)
            return series;
    return NO_ID;
}
