#include "views/phrases.h"

#include "builds/image_name.h"
#include "formats/number.h"

enum { MILLISECOND = 1000 * 1000, SECOND = 1000 * MILLISECOND };

bool event_is_clock(const struct event *event)
{
    return strcmp(event_weight_unit(event), "nanoseconds") == 0;
}

void add_weight(struct buf *out, const struct figures *figures, uint64_t weight)
{
    bool is_clock = event_is_clock(figures_event(figures));
    if (is_clock && weight && weight < (uint64_t)10 * MILLISECOND)
        buf_printf(out, "%.1f", (double)weight / MILLISECOND);
    else
        number_write_grouped(out, is_clock ? (weight + MILLISECOND / 2) / MILLISECOND : weight);
    buf_add_string(out, is_clock ? " ms" : "");
}

void add_profile_size(struct buf *out, const struct figures *figures, struct amount total)
{
    const struct event *event = figures_event(figures);
    bool is_clock = event_is_clock(event);
    if (is_clock && total.weight >= SECOND)
        buf_printf(out, "%.2f s", (double)total.weight / SECOND);
    else
        add_weight(out, figures, total.weight);
    if (!is_clock)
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
