#include "views/source/listing.h"

#include <libiberty.h>

/* Saying that so few lines are left out would take as much room as showing them.  */
enum { SHORT_GAP = 1 };

static bool is_hot(const struct annotation *annotation, const struct mark *mark, double threshold)
{
    for (uint32_t id = mark->first_shown; id != NO_ID;
         id = annotation->functions.items[id].next_shown_there)
        if (sums_reach(annotation, annotation->functions.items[id].sums, threshold))
            return true;
    for (uint32_t next = mark->first_row; next; next = annotation->next_rows.items[next - 1]) {
        const struct figure_row *row = &annotation->figures->rows.items[next - 1];
        if (figures_reach(annotation->figures, row->costs[CURRENT][TOTAL], row->costs[BASE][TOTAL],
                          threshold))
            return true;
    }
    const struct cost *costs = mark->is_call ? mark->total : mark->self;
    return sums_reach(annotation, mark->sums, threshold) ||
           ((mark->is_call || figures_compare(annotation->figures)) &&
            figures_reach(annotation->figures, costs[CURRENT], costs[BASE], threshold));
}

static uint32_t last_listed(const struct listing *listing)
{
    return listing->stretches.count ? ARRAY_LAST(listing->stretches).last : 0;
}

static void extend(struct listing *listing, uint32_t last, bool is_cold)
{
    uint32_t listed = last_listed(listing);
    if (last <= listed)
        return;
    is_cold &= last - listed > SHORT_GAP;
    if (!listed || ARRAY_LAST(listing->stretches).is_cold != is_cold)
        *ARRAY_PUSH(listing->stretches) = (struct stretch){.is_cold = is_cold, .first = listed + 1};
    ARRAY_LAST(listing->stretches).last = last;
}

static void share_out(struct listing *listing, const struct source_file *file)
{
    struct span rest = source_text_lines(&file->source);
    size_t next = 0;
    ARRAY_EACH (stretch, listing->stretches) {
        const char *start = rest.ptr;
        for (uint32_t line = stretch->first; line <= stretch->last; line++)
            span_take_line(&rest);
        stretch->text = span_between(start, rest.ptr);
        for (; next < file->marks.count && file->marks.items[next].line <= stretch->last; next++)
            if (stretch->mark_count++ == 0)
                stretch->marks = &file->marks.items[next];
    }
}

struct listing listing_of(const struct annotation *annotation, const struct source_file *file,
                          const struct view *view)
{
    struct listing listing = {0};
    uint32_t end = file->source.line_count, context = view->context;
    ARRAY_EACH (mark, file->marks) {
        if (view->whole_files || !is_hot(annotation, mark, view->threshold))
            continue;
        extend(&listing, mark->line > context ? mark->line - context - 1 : 0, true);
        extend(&listing, end - mark->line > context ? mark->line + context : end, false);
    }
    extend(&listing, end, !view->whole_files);
    share_out(&listing, file);
    return listing;
}

bool stretch_take_line(struct stretch *stretch, struct listed_line *out)
{
    if (stretch->first > stretch->last)
        return false;
    *out = (struct listed_line){stretch->first++, span_take_line(&stretch->text), NULL};
    if (stretch->mark_count && stretch->marks->line == out->number) {
        out->mark = stretch->marks++;
        stretch->mark_count--;
    }
    return true;
}

struct amount *stretch_sums(const struct annotation *annotation, const struct stretch *stretch)
{
    struct amount *sums = xcalloc(annotation->events.count, sizeof *sums);
    for (size_t i = 0; i < stretch->mark_count; i++)
        if (stretch->marks[i].sums)
            sums_add(annotation, sums, stretch->marks[i].sums);
    return sums;
}
