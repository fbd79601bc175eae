#include "views/change.h"

#include "views/phrases.h"

#include <math.h>

void add_change(struct buf *out, const struct figures *figures, const struct amount *sums)
{
    uint64_t size = change_size(figures, sums);
    buf_fill(out, sums->weight > sums_base(figures, sums).weight ? '+' : '-', size > 0);
    add_weight(out, figures, size);
}

void add_marked_change(struct buf *out, const struct figures *figures, const struct amount *sums)
{
    add_change(out, figures, sums);
    buf_fill(out, '~', change_of(figures, sums) == CHANGE_NOISE);
}

void add_whole_change(struct buf *out, const struct figures *figures)
{
    uint64_t base = sums_base(figures, figures->total).weight;
    add_change(out, figures, figures->total);
    if (base)
        buf_printf(out, " (%+.1f%%)", 100 * ((double)figures->total->weight / (double)base - 1));
}

uint64_t change_margin(const struct figures *figures, const struct amount *sums)
{
    struct interval interval = change_interval(figures, sums);
    double change = (double)sums->weight - (double)sums_base(figures, sums).weight;
    double margin = fmax(interval.high - change, change - interval.low);
    return (uint64_t)fmin(margin, (double)INT64_MAX);
}

void add_margin(struct buf *out, const struct figures *figures, const struct amount *sums)
{
    buf_add_string(out, " \u00b1 ");
    add_weight(out, figures, change_margin(figures, sums));
}

size_t change_width(const struct figures *figures)
{
    struct buf text = {0};
    add_weight(&text, figures, figures->total->weight + sums_base(figures, figures->total).weight);
    size_t width = strlen("+") + (text.len > strlen("0.0 ms") ? text.len : strlen("0.0 ms"));
    buf_free(&text);
    return width;
}
