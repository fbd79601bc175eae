#include "views/source/wording.h"

#include "base/text.h"
#include "profile/waits.h"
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

bool figures_are_heap_or_wall(const struct figures *figures)
{
    const struct profile *profile = figures->profiles[CURRENT];
    return figures->has_stacks && profile->run.is_by_mlrecord &&
           (event_is_bytes(figures_event(figures)) ||
            profile_find_event(profile, SPAN(WALL_CLOCK_EVENT)) != NO_ID);
}

size_t event_width(const struct event *event)
{
    if (event_is_bytes(event)) {
        size_t title = span_head(event_title(event), LONGEST_TITLE).len;
        return 2 + (title > BYTES_WIDTH ? title : BYTES_WIDTH);
    }
    size_t width = PERCENT_WIDTH;
    if (event_has_counts(event))
        width += (size_t)digits_of(event->total.count) + 1;
    size_t title = span_head(event->name, LONGEST_TITLE).len;
    return 1 + (width > title ? width : title);
}

size_t gutter_width(const struct figures *figures)
{
    size_t width = 0;
    ARRAY_EACH (event, figures->events)
        width += event_width(event);
    return width;
}

void add_bytes_within(struct buf *out, uint64_t bytes, int width)
{
    struct buf text = {0};
    add_bytes(&text, bytes);
    buf_printf(out, "%*s", width, buf_string(&text));
    buf_free(&text);
}

void add_gutter(struct buf *out, const struct figures *figures, const struct amount *sums)
{
    for (size_t i = 0; i < figures->events.count; i++) {
        const struct event *event = &figures->events.items[i];
        int width = (int)event_width(event);
        if (!sums || !(sums[i].count || sums[i].weight))
            buf_fill(out, ' ', (size_t)width);
        else if (event_is_bytes(event))
            add_bytes_within(out, sums[i].weight, width);
        else if (event_has_counts(event))
            buf_printf(out, "%*" PRIu64 " %6.2f%%", width - PERCENT_WIDTH - 1, sums[i].count,
                       sums[i].percent);
        else
            buf_printf(out, "%*.2f%%", width - 1, sums[i].percent);
    }
}

void add_gutter_titles(struct buf *out, const struct figures *figures)
{
    ARRAY_EACH (event, figures->events) {
        struct span title = span_head(event_title(event), LONGEST_TITLE);
        buf_fill(out, ' ', event_width(event) - title.len);
        add_printable(out, title);
    }
}

void add_sums(struct buf *out, const struct figures *figures, const struct amount *sums)
{
    for (size_t i = 0; i < figures->events.count; i++) {
        const struct event *event = &figures->events.items[i];
        if (i && !sums[i].count && !sums[i].weight)
            continue;
        if (event_is_bytes(event)) {
            buf_add_string(out, i ? ", " : "");
            add_bytes(out, sums[i].weight);
            if (figures->events.count > 1)
                buf_printf(out, " %.*s", SPAN_ARG(event->name));
            continue;
        }
        buf_printf(out, "%s%.2f%%", i ? ", " : "", sums[i].percent);
        if (figures->events.count > 1)
            buf_printf(out, " %.*s", SPAN_ARG(event->name));
        struct span unit = span_of(event->unit);
        if (sums[i].count == 1)
            span_drop(&unit, "s");
        if (event_has_counts(event))
            buf_printf(out, " (%" PRIu64 " %.*s)", sums[i].count, SPAN_ARG(unit));
    }
}

void add_whole_sums(struct buf *out, const struct figures *figures)
{
    add_sums(out, figures, figures->total);
    if (figures->events.count == 1 && !span_is(figures->events.items->name, "samples"))
        buf_printf(out, " of %.*s", SPAN_ARG(figures->events.items->name));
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

char mark_letter(const struct mark *mark)
{
    return placement_letter(mark && mark->hottest ? mark->hottest->placement : NO_PLACE);
}

int heat_beside(double amount, double hottest)
{
    static const double fractions[HOTTEST - 1] = {1. / 30, 1. / 8, 1. / 2};
    int heat = 1;
    while (heat < HOTTEST && amount > 0 && amount >= fractions[heat - 1] * hottest)
        heat++;
    return heat;
}

int heat_of(const struct annotation *annotation, const struct amount *sums, size_t event)
{
    return sums[event].count || sums[event].weight
               ? heat_beside(sums[event].percent, annotation->hottest_line[event].percent)
               : 0;
}
