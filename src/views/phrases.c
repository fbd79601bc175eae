#include "views/phrases.h"

#include "builds/image_name.h"
#include "formats/number.h"

enum { MILLISECOND = 1000 * 1000, SECOND = 1000 * MILLISECOND };

static bool is_clock(const struct figures *figures)
{
    return strcmp(event_weight_unit(figures_event(figures)), "nanoseconds") == 0;
}

void add_weight(struct buf *out, const struct figures *figures, uint64_t weight)
{
    if (is_clock(figures) && weight && weight < (uint64_t)10 * MILLISECOND)
        buf_printf(out, "%.1f", (double)weight / MILLISECOND);
    else
        number_write_grouped(out,
                             is_clock(figures) ? (weight + MILLISECOND / 2) / MILLISECOND : weight);
    buf_add_string(out, is_clock(figures) ? " ms" : "");
}

void add_change(struct buf *out, const struct figures *figures, uint64_t current, uint64_t base)
{
    buf_fill(out, current > base ? '+' : '-', current != base);
    add_weight(out, figures, current > base ? current - base : base - current);
}

void add_profile_size(struct buf *out, const struct figures *figures, enum side side)
{
    const struct event *event = figures_event(figures);
    struct cost total = figures->total[side];
    if (is_clock(figures) && total.weight >= SECOND)
        buf_printf(out, "%.2f s", (double)total.weight / SECOND);
    else
        add_weight(out, figures, total.weight);
    if (!is_clock(figures))
        buf_printf(out, " %s", event_weight_unit(event));
    if (!span_is(event->name, "samples"))
        buf_printf(out, " of %.*s", SPAN_ARG(event->name));
    if (event->has_periods && event_counts_samples(event)) {
        buf_add_string(out, ", ");
        number_write_grouped(out, total.count);
        buf_add_string(out, total.count == 1 ? " sample" : " samples");
    }
}

void add_row_label(struct buf *out, const struct figure_row *row)
{
    buf_add(out, row->name);
    if (row->line)
        buf_printf(out, " [%.*s:%u]", SPAN_ARG(row->file), row->line);
}

struct span program_name(const struct figures *figures)
{
    const struct profile *profile = figures->profiles[CURRENT];
    struct span name = NO_TEXT;
    for (uint32_t id = 0; id < profile->functions->list.count; id++) {
        struct span image = profile_function(profile, id)->image;
        if (image.len && !image_is_shared(image) && is_selected(figures->mine, CURRENT, id))
            return image_file_name(image);
        if (!name.len && !image_is_shared(image))
            name = image_file_name(image);
    }
    return name;
}

bool is_collector(struct span category)
{
    return span_is(category, COLLECTOR) || span_ends(category, " " COLLECTOR) ||
           span_starts(category, COLLECTOR " ");
}

static int compare_spendings(const void *left, const void *right)
{
    const struct spending *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight)
                                  : span_compare(a->category, b->category);
}

struct split split_of(const struct figures *figures, uint32_t first)
{
    struct split split = {0};
    struct spending collector = {.category = SPAN(COLLECTOR)};
    for (uint32_t id = first; id != NO_ID; id = figures->spendings.items[id].next) {
        struct spending spending = figures->spendings.items[id];
        split.mine += spending.mine;
        spending.weight -= spending.mine;
        if (is_collector(spending.category))
            collector.weight += spending.weight;
        else if (spending.weight)
            *ARRAY_PUSH(split.parts) = spending;
    }
    if (collector.weight)
        *ARRAY_PUSH(split.parts) = collector;
    ARRAY_SORT(split.parts, compare_spendings);
    return split;
}
