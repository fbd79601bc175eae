#include "views/source/wording.h"

#include "base/text.h"
#include "views/phrases.h"

#include <inttypes.h>

enum { LONGEST_TITLE = 24 };

static const struct {
    const char *word, *phrase;
    char letter;
} placements[PLACEMENT_COUNT] = {
    [ON_LINE] = {"line", "on the sampled line", ' '},
    [ON_BRANCH] = {"branch", "on the branch", 'b'},
    [ON_DEFINITION] = {"function", "on the function's definition", 'f'},
    [NO_PLACE] = {"no-place", "with no source", ' '},
    [NO_FILE] = {"no-file", "in a missing file", ' '},
    [PAST_THE_END] = {"past-end", "beyond the last line of a file", ' '},
};

bool event_has_counts(const struct event *event)
{
    return strcmp(event->unit, "basis points") != 0;
}

/* An event's columns, with the blank before them.  */
static size_t event_width(const struct event *event)
{
    size_t figures = PERCENT_WIDTH;
    if (event_has_counts(event))
        figures += (size_t)digits_of(event->total.count) + 1;
    size_t title = span_head(event->name, LONGEST_TITLE).len;
    return 1 + (figures > title ? figures : title);
}

size_t gutter_width(const struct annotation *annotation)
{
    size_t width = 0;
    ARRAY_EACH (event, annotation->events)
        width += event_width(event);
    return width;
}

void add_gutter(struct buf *out, const struct annotation *annotation, const struct amount *sums)
{
    for (size_t i = 0; i < annotation->events.count; i++) {
        const struct event *event = &annotation->events.items[i];
        int width = (int)event_width(event);
        if (!sums || !(sums[i].count || sums[i].weight))
            buf_fill(out, ' ', (size_t)width);
        else if (event_has_counts(event))
            buf_printf(out, "%*" PRIu64 " %6.2f%%", width - PERCENT_WIDTH - 1, sums[i].count,
                       sums[i].percent);
        else
            buf_printf(out, "%*.2f%%", width - 1, sums[i].percent);
    }
}

void add_gutter_titles(struct buf *out, const struct annotation *annotation)
{
    ARRAY_EACH (event, annotation->events) {
        struct span title = span_head(event->name, LONGEST_TITLE);
        buf_fill(out, ' ', event_width(event) - title.len);
        add_printable(out, title);
    }
}

static void add_line_change(struct buf *out, const struct figures *figures, const struct mark *mark)
{
    struct buf change = {0};
    add_change(&change, figures, figures->total[CURRENT].weight + figures->total[BASE].weight, 0);
    int width = (int)(change.len > strlen("+0.0 ms") ? change.len : strlen("+0.0 ms"));
    change.len = 0;
    bool is_noise = false;
    if (mark && (mark->total[CURRENT].weight || mark->total[BASE].weight)) {
        const struct cost *costs = mark->is_call ? mark->total : mark->self;
        add_change(&change, figures, costs[CURRENT].weight, costs[BASE].weight);
        is_noise = figures_is_noise(figures, costs[CURRENT], costs[BASE]);
    }
    buf_printf(out, "%*s%c ", width, buf_string(&change), is_noise ? '~' : ' ');
    buf_free(&change);
}

void add_line_costs(struct buf *out, const struct annotation *annotation, const struct mark *mark)
{
    const struct figures *figures = annotation->figures;
    if (mark && mark->is_call)
        buf_printf(out, "(%6.2f%%) ",
                   figures_percent(figures, CURRENT, mark->total[CURRENT].weight));
    else if (figures->has_stacks)
        buf_fill(out, ' ', PERCENT_WIDTH + strlen("() "));
    if (figures_compare(figures))
        add_line_change(out, figures, mark);
}

void add_figures(struct buf *out, const struct annotation *annotation, const struct amount *sums)
{
    for (size_t i = 0; i < annotation->events.count; i++) {
        const struct event *event = &annotation->events.items[i];
        if (i && !sums[i].count && !sums[i].weight)
            continue;
        buf_printf(out, "%s%.2f%%", i ? ", " : "", sums[i].percent);
        if (annotation->events.count > 1)
            buf_printf(out, " %.*s", SPAN_ARG(event->name));
        struct span unit = span_of(event->unit);
        if (sums[i].count == 1)
            span_drop(&unit, "s");
        if (event_has_counts(event))
            buf_printf(out, " (%" PRIu64 " %.*s)", sums[i].count, SPAN_ARG(unit));
    }
}

const char *placement_word(enum placement placement)
{
    return placements[placement].word;
}

const char *placement_phrase(enum placement placement)
{
    return placements[placement].phrase;
}

char placement_letter(enum placement placement)
{
    return placements[placement].letter;
}
