#include "export/writers.h"

#include "base/text.h"
#include "formats/number.h"
#include "names/image_name.h"

enum { OVERHEAD, SAMPLES, PERIOD, COMMAND, IMAGE, SYMBOL, COLUMN_COUNT };
enum { SHARE_WIDTH = 8, COUNT_WIDTH = 12 };

static const char *const titles[] = {"Overhead", "Samples",       "Period",
                                     "Command",  "Shared Object", "Symbol"};

struct summary_row {
    struct span command;
    uint32_t site;
    struct amount amount;
};

struct summary {
    const struct profile *profile;
    ARRAY(struct summary_row) rows;
    size_t widths[COLUMN_COUNT]; /* 0 for a column that the samples have nothing for */
    struct buf cell;
};

static void widen(struct summary *summary, size_t column, size_t width)
{
    if (width && width < strlen(titles[column]))
        width = strlen(titles[column]);
    if (width > summary->widths[column])
        summary->widths[column] = width;
}

static struct span image_cell(struct span image)
{
    return span_is(image, "_[k]")     ? SPAN("[kernel.kallsyms]")
           : span_starts(image, "_[") ? NO_TEXT
                                      : image_file_name(image);
}

static void gather(struct summary *summary, uint32_t event)
{
    const struct profile *profile = summary->profile;
    struct intern keys = {0};
    for (uint32_t i = 0; i < profile_sample_count(profile); i++) {
        struct sample sample = profile_sample(profile, i);
        if (sample.event != event)
            continue;
        uint32_t site = sample_site(&sample, 0), id = intern_add(&keys, site, sample.command);
        if (id >= summary->rows.count) {
            *ARRAY_PUSH(summary->rows) = (struct summary_row){sample.command, site, {0}};
            struct symbol symbol = profile_symbol(profile, site);
            widen(summary, COMMAND, sample.command.len);
            widen(summary, IMAGE, image_cell(symbol.image).len);
            /* One more, so that no name fills the column and looks cut.  */
            widen(summary, SYMBOL, strlen("[.] ") + symbol.text.len + 1);
        }
        summary->rows.items[id].amount.count += sample.amount.count;
        summary->rows.items[id].amount.weight += sample.amount.weight;
    }
    intern_free(&keys);
}

static int compare_rows(const void *left, const void *right)
{
    const struct summary_row *a = left, *b = right;
    if (a->amount.weight != b->amount.weight)
        return COMPARE(b->amount.weight, a->amount.weight);
    return a->site != b->site ? COMPARE(a->site, b->site) : span_compare(a->command, b->command);
}

static void add_cell(const struct summary *summary, struct buf *out, size_t column,
                     struct span text)
{
    size_t width = summary->widths[column], padding = width > text.len ? width - text.len : 0;
    if (!width)
        return;
    buf_fill(out, ' ', (column == OVERHEAD ? 0 : 2) + (column < COMMAND ? padding : 0));
    add_printable(out, text);
    if (column >= COMMAND)
        buf_fill(out, column == SYMBOL ? '\n' : ' ', column == SYMBOL ? 1 : padding);
}

static void add_heading(struct summary *summary, const struct event *event, struct buf *out)
{
    buf_printf(out, "# Samples: %ju of event '", (uintmax_t)event->total.count);
    add_printable(out, event->name);
    buf_printf(out, "'\n# Event count (approx.): %ju\n#\n# ", (uintmax_t)event->total.weight);
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        add_cell(summary, out, column, span_of(titles[column]));
    buf_add_string(out, "# ");
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        summary->cell.len = 0;
        buf_fill(&summary->cell, '.', summary->widths[column]);
        add_cell(summary, out, column, buf_span(&summary->cell));
    }
    buf_add_string(out, "#\n");
}

static void add_count(struct summary *summary, struct buf *out, size_t column, uint64_t count)
{
    summary->cell.len = 0;
    buf_add_number(&summary->cell, count, 10);
    add_cell(summary, out, column, buf_span(&summary->cell));
}

static void add_row(struct summary *summary, const struct event *event,
                    const struct summary_row *row, struct buf *out)
{
    struct symbol symbol = profile_symbol(summary->profile, row->site);
    struct span image = image_cell(symbol.image);
    summary->cell.len = 0;
    number_write_like(&summary->cell,
                      share_of((int64_t)row->amount.weight, (int64_t)event->total.weight),
                      SHARE_DECIMALS, SPAN("0.00%"));
    buf_add_string(out, "  ");
    add_cell(summary, out, OVERHEAD, buf_span(&summary->cell));
    add_count(summary, out, SAMPLES, row->amount.count);
    add_count(summary, out, PERIOD, row->amount.weight);
    add_cell(summary, out, COMMAND, row->command);
    add_cell(summary, out, IMAGE, image);
    buf_set(&summary->cell, span_starts(image, "[kernel") ? SPAN("[k] ") : SPAN("[.] "));
    buf_add(&summary->cell, span_trim(symbol.text).len ? symbol.text : SPAN("[unknown]"));
    add_cell(summary, out, SYMBOL, buf_span(&summary->cell));
}

static size_t count_width(uint64_t total)
{
    size_t digits = 1;
    while ((total /= 10))
        digits++;
    return digits > COUNT_WIDTH ? digits : COUNT_WIDTH;
}

void add_summary(const struct profile *profile, struct buf *out)
{
    for (uint32_t id = 0; id < profile->events.count; id++) {
        const struct event *event = &profile->events.items[id];
        struct summary summary = {profile, .widths = {SHARE_WIDTH, count_width(event->total.count),
                                                      count_width(event->total.weight)}};
        gather(&summary, id);
        ARRAY_SORT(summary.rows, compare_rows);
        if (summary.rows.count && out->len)
            buf_add_string(out, "\n\n");
        if (summary.rows.count)
            add_heading(&summary, event, out);
        ARRAY_EACH (row, summary.rows)
            add_row(&summary, event, row, out);
        ARRAY_FREE(summary.rows);
        buf_free(&summary.cell);
    }
}
