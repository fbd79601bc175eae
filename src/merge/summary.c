/* Samples added up by where they fell: a table like perf report's, or its rows.  */
#include "merge/export.h"

#include "base/text.h"
#include "builds/image_name.h"
#include "formats/number.h"
#include "merge/rows.h"

enum { OVERHEAD, SAMPLES, PERIOD, COMMAND, IMAGE, SYMBOL, COLUMN_COUNT };
enum { SHARE_WIDTH = 8, COUNT_WIDTH = 12, PRINTED_SHARE = ONE_PERCENT / 100 };

static const char *const titles[] = {"Overhead", "Samples",       "Period",
                                     "Command",  "Shared Object", "Symbol"};

struct summary {
    const struct profile *profile;
    struct intern shared_names;           /* file names that two images have */
    ARRAY(const struct sample *) samples; /* by event, and then hottest first */
    size_t next;
    /* The table at hand.  */
    const struct event *event;
    struct groups groups;
    size_t widths[COLUMN_COUNT]; /* 0 for a column that the samples have nothing for */
    struct buf cell;
};

static int compare_samples(const void *left, const void *right)
{
    const struct sample *a = *(const struct sample *const *)left,
                        *b = *(const struct sample *const *)right;
    if (a->event != b->event)
        return COMPARE(a->event, b->event);
    if (a->amount.weight != b->amount.weight)
        return COMPARE(b->amount.weight, a->amount.weight);
    return a->top != b->top ? COMPARE(a->top, b->top) : span_compare(a->command, b->command);
}

static struct summary summary_of(const struct profile *profile)
{
    struct summary summary = {.profile = profile};
    struct intern names = {0};
    ARRAY_EACH (image, profile->images) {
        uint32_t known = intern_count(&names);
        if (intern_add(&names, 0, image_file_name(image->path)) < known)
            intern_add(&summary.shared_names, 0, image_file_name(image->path));
    }
    intern_free(&names);
    ARRAY_EACH (sample, profile->samples)
        *ARRAY_PUSH(summary.samples) = sample;
    ARRAY_SORT(summary.samples, compare_samples);
    return summary;
}

static void summary_free(struct summary *summary)
{
    intern_free(&summary->shared_names);
    ARRAY_FREE(summary->samples);
    buf_free(&summary->cell);
}

static struct span image_cell(const struct summary *summary, struct span image)
{
    struct span name = image_file_name(image);
    return intern_find(&summary->shared_names, 0, name) == NO_ID ? name : image;
}

static void widen(struct summary *summary, size_t column, size_t width)
{
    if (width && width < strlen(titles[column]))
        width = strlen(titles[column]);
    if (width > summary->widths[column])
        summary->widths[column] = width;
}

static void add_member(struct summary *summary, const struct sample *sample)
{
    const struct location *location = &summary->profile->locations.items[sample->top];
    struct group_member member = {.symbol = profile_symbol(summary->profile, location),
                                  .command = sample->command,
                                  .function = location->function,
                                  .branch_line = location->branch_line,
                                  .rows = 1,
                                  .heat = (int64_t)sample->amount.weight,
                                  .is_named = location->is_named};
    const int64_t values[] = {[SAMPLES] = (int64_t)sample->amount.count, [PERIOD] = member.heat};
    groups_add(&summary->groups, &member, values);
    widen(summary, COMMAND, sample->command.len);
    widen(summary, IMAGE, image_cell(summary, member.symbol.image).len);
    /* One more, so that no name fills the column and looks cut.  */
    widen(summary, SYMBOL, strlen("[.] ") + member.symbol.text.len + 1);
}

static size_t count_width(uint64_t total)
{
    size_t digits = (size_t)digits_of(total);
    return digits > COUNT_WIDTH ? digits : COUNT_WIDTH;
}

/* Gather the groups of the next event that has samples, in place of the last.  */
static bool next_table(struct summary *summary)
{
    groups_free(&summary->groups);
    if (summary->next == summary->samples.count)
        return false;
    uint32_t event = summary->samples.items[summary->next]->event;
    summary->event = &summary->profile->events.items[event];
    summary->groups = (struct groups){summary->profile->functions, .value_count = PERIOD + 1};
    const size_t widths[COLUMN_COUNT] = {SHARE_WIDTH, count_width(summary->event->total.count),
                                         count_width(summary->event->total.weight)};
    memcpy(summary->widths, widths, sizeof widths);
    while (summary->next < summary->samples.count &&
           summary->samples.items[summary->next]->event == event)
        add_member(summary, summary->samples.items[summary->next++]);
    ARRAY_EACH (group, summary->groups.list) {
        group->heat = groups_values(&summary->groups, group)[PERIOD];
        group->tie_break = groups_values(&summary->groups, group)[SAMPLES];
    }
    groups_sort(&summary->groups);
    return true;
}

static int64_t share_in(const struct summary *summary, const struct group *group)
{
    return share_of(group->heat, (int64_t)summary->event->total.weight);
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

static void add_heading(struct summary *summary, struct buf *out)
{
    const struct event *event = summary->event;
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

static void add_row(struct summary *summary, const struct group *group, struct buf *out)
{
    buf_add_string(out, "  ");
    summary->cell.len = 0;
    number_write_like(&summary->cell, share_in(summary, group), SHARE_DECIMALS, SPAN("0.00%"));
    add_cell(summary, out, OVERHEAD, buf_span(&summary->cell));
    for (size_t column = SAMPLES; column <= PERIOD; column++) {
        summary->cell.len = 0;
        number_write_plain(&summary->cell, groups_values(&summary->groups, group)[column], 0);
        add_cell(summary, out, column, buf_span(&summary->cell));
    }
    struct span image = image_cell(summary, group->lead.symbol.image);
    add_cell(summary, out, COMMAND, group->lead.command);
    add_cell(summary, out, IMAGE, group->several_images ? SPAN("*") : image);
    buf_set(&summary->cell, span_starts(image, "[kernel") ? SPAN("[k] ") : SPAN("[.] "));
    buf_add(&summary->cell, group->label);
    add_cell(summary, out, SYMBOL, buf_span(&summary->cell));
}

void write_summary(const struct profile *profile, const struct spelling *spelling,
                   struct writer *out)
{
    struct summary summary = summary_of(profile);
    for (const char *gap = ""; next_table(&summary); gap = "\n\n") {
        buf_add_string(&out->buf, gap);
        add_heading(&summary, &out->buf);
        groups_label(&summary.groups, spelling);
        ARRAY_EACH (group, summary.groups.list) {
            add_row(&summary, group, &out->buf);
            writer_drain(out);
        }
    }
    summary_free(&summary);
}

static void start_rows(struct rows *rows, const struct event *event, struct row_field *fields)
{
    for (size_t column = OVERHEAD; column <= PERIOD; column++)
        fields[column] = (struct row_field){
            event->name, column == OVERHEAD ? SPAN("percent") : span_of(titles[column]),
            .is_counter = true,
            .decimals = column == OVERHEAD ? SHARE_DECIMALS : event_decimals(event),
            .is_known = true};
    rows_next_table(rows, fields, PERIOD + 1);
}

void write_summary_rows(const struct profile *profile, bool as_json, struct writer *out)
{
    struct summary summary = summary_of(profile);
    struct rows rows = {out, .as_json = as_json};
    struct row_field fields[PERIOD + 1];
    ARRAY_EACH (event, profile->events)
        if (event->total.count || event->total.weight)
            start_rows(&rows, event, fields);
    rows_begin(&rows);
    while (next_table(&summary)) {
        start_rows(&rows, summary.event, fields);
        ARRAY_EACH (group, summary.groups.list) {
            int64_t share = share_in(&summary, group);
            /* As in a table of perf's, where a row by itself has its printed share.  */
            int64_t step = group->rows > 1 ? 1 : PRINTED_SHARE;
            fields[OVERHEAD].value = (share + step / 2) / step * step;
            fields[SAMPLES].value = group->tie_break;
            fields[PERIOD].value = group->heat;
            rows_add(&rows, &summary.groups, group, image_cell(&summary, group->lead.symbol.image));
        }
    }
    rows_end(&rows);
    summary_free(&summary);
}
