#include "views/source/listing.h"

#include "analysis/heap.h"

/* Saying that so few lines are left out would take as much room as showing them.  */
enum { SHORT_GAP = 1 };

static bool is_hot(const struct figures *figures, const struct mark *mark, double threshold)
{
    for (const struct listed_function *each = mark->functions; each; each = each->next_at_mark)
        if (sums_reach(figures, each->row->sums[SELF], threshold) ||
            (figures->has_stacks &&
             either_side_reaches(figures, each->row->sums[TOTAL], threshold)))
            return true;
    return sums_reach(figures, mark->self, threshold) ||
           (figures_show_heap(figures) && sums_reach(figures, mark->charged, threshold)) ||
           ((mark->is_call || figures_compare(figures)) &&
            either_side_reaches(figures, mark_cost(mark), threshold));
}

static uint32_t last_listed(const struct listing *listing)
{
    return listing->passages.count ? ARRAY_LAST(listing->passages).last : 0;
}

static void extend(struct listing *listing, uint32_t last, bool is_cold)
{
    uint32_t listed = last_listed(listing);
    if (last <= listed)
        return;
    is_cold &= last - listed > SHORT_GAP;
    if (!listed || ARRAY_LAST(listing->passages).is_cold != is_cold)
        *ARRAY_PUSH(listing->passages) = (struct passage){.is_cold = is_cold, .first = listed + 1};
    ARRAY_LAST(listing->passages).last = last;
}

static void share_out(struct listing *listing, const struct source_file *file)
{
    struct span rest = source_text_lines(&file->source);
    size_t next = 0;
    ARRAY_EACH (passage, listing->passages) {
        const char *start = rest.ptr;
        for (uint32_t line = passage->first; line <= passage->last; line++)
            span_take_line(&rest);
        passage->text = span_between(start, rest.ptr);
        for (; next < file->marks.count && file->marks.items[next]->line <= passage->last; next++)
            if (passage->mark_count++ == 0)
                passage->marks = &file->marks.items[next];
    }
}

struct listing listing_of(const struct figures *figures, const struct source_file *file,
                          const struct source_view *view)
{
    struct listing listing = {0};
    uint32_t end = file->source.line_count, context = view->context;
    ARRAY_EACH (each, file->marks) {
        const struct mark *mark = *each;
        if (view->whole_files || !is_hot(figures, mark, view->threshold))
            continue;
        extend(&listing, mark->line > context ? mark->line - context - 1 : 0, true);
        extend(&listing, end - mark->line > context ? mark->line + context : end, false);
    }
    extend(&listing, end, !view->whole_files);
    share_out(&listing, file);
    return listing;
}

bool passage_take_line(struct passage *passage, struct listed_line *out)
{
    if (passage->first > passage->last)
        return false;
    *out = (struct listed_line){passage->first++, span_take_line(&passage->text), NULL};
    if (passage->mark_count && (*passage->marks)->line == out->number) {
        out->mark = *passage->marks++;
        passage->mark_count--;
    }
    return true;
}

struct amount *passage_sums(const struct figures *figures, const struct passage *passage)
{
    struct amount *sums = sums_new(figures);
    for (size_t i = 0; i < passage->mark_count; i++)
        sums_add(figures, sums, passage->marks[i]->self);
    return sums;
}
