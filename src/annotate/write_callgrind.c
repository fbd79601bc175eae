/* The format of Valgrind's callgrind, for KCachegrind and callgrind_annotate.  */
#include "annotate/writers.h"
#include "base/text.h"

#include <inttypes.h>

struct cost_column {
    size_t event;
    bool is_period;
};

struct callgrind_writer {
    const struct annotation *annotation;
    struct buf *out;
    ARRAY(struct cost_column) columns;
    struct intern names; /* of events, objects, sources and functions, by tag */
    struct buf text;
};

/* Then shares of the counts are not the profiler's percentages, and the periods are needed.  */
static bool periods_vary(const struct annotation *annotation, size_t event)
{
    const struct amount *total = &annotation->total[event];
    if (!total->count)
        return false;
    ARRAY_EACH (part, annotation->parts)
        if (part->sums[event].weight != part->sums[event].count * (total->weight / total->count))
            return true;
    return false;
}

/* A short name is a letter and then letters and digits, and no two may be alike.  */
static struct span short_name(struct callgrind_writer *exporter, const struct cost_column *column)
{
    struct span name = exporter->annotation->events.items[column->event].name;
    buf_set(&exporter->text, is_letter(span_at(name, 0)) ? NO_TEXT : SPAN("e"));
    for (size_t i = 0; i < name.len; i++)
        buf_add_char(&exporter->text, is_word(name.ptr[i]) ? name.ptr[i] : '_');
    buf_add_string(&exporter->text, column->is_period ? "_period" : "");
    while (intern_find(&exporter->names, 0, buf_span(&exporter->text)) != NO_ID)
        buf_printf(&exporter->text, "_%u", intern_count(&exporter->names) + 1);
    return intern_keep(&exporter->names, buf_span(&exporter->text));
}

static void add_costs(const struct callgrind_writer *exporter, const struct amount *sums)
{
    ARRAY_EACH (column, exporter->columns) {
        const struct amount *sum = &sums[column->event];
        buf_printf(exporter->out, " %" PRIu64, column->is_period ? sum->weight : sum->count);
    }
    buf_add_char(exporter->out, '\n');
}

static void add_header(struct callgrind_writer *exporter)
{
    const struct annotation *annotation = exporter->annotation;
    for (size_t event = 0; event < annotation->events.count; event++)
        *ARRAY_PUSH(exporter->columns) = (struct cost_column){event, false};
    for (size_t event = 0; event < annotation->events.count; event++)
        if (periods_vary(annotation, event))
            *ARRAY_PUSH(exporter->columns) = (struct cost_column){event, true};

    buf_add_string(exporter->out,
                   "# callgrind format\nversion: 1\ncreator: mlannotate " PACKAGE_VERSION
                   "\npositions: line\n");
    struct buf names = {0};
    ARRAY_EACH (column, exporter->columns) {
        const struct event *event = &annotation->events.items[column->event];
        struct span name = short_name(exporter, column);
        buf_printf(&names, " %.*s", SPAN_ARG(name));
        buf_printf(exporter->out, "event: %.*s : ", SPAN_ARG(name));
        add_printable(exporter->out, event->name);
        buf_printf(exporter->out, " (%s)\n", column->is_period ? "period" : event->unit);
    }
    buf_printf(exporter->out, "events:%s\nsummary:", buf_string(&names));
    add_costs(exporter, annotation->total);
    buf_free(&names);
}

/* With a number before it, no name can be mistaken for one.  */
static void add_name(struct callgrind_writer *exporter, const char *key, uint32_t kind,
                     struct span name)
{
    uint32_t known = intern_count(&exporter->names);
    name = name.len ? name : SPAN("???");
    uint32_t id = intern_add(&exporter->names, kind, name);
    buf_printf(exporter->out, "%s=(%u)", key, id + 1);
    if (id == known) {
        buf_add_char(exporter->out, ' ');
        add_printable(exporter->out, name);
    }
    buf_add_char(exporter->out, '\n');
}

static int compare_by_function(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    if (a->function != b->function)
        return COMPARE(a->function, b->function);
    return a->reference != b->reference ? COMPARE(a->reference, b->reference)
                                        : COMPARE(a->line, b->line);
}

void write_callgrind(const struct annotation *annotation, const struct view *view,
                     struct writer *out)
{
    enum { OBJECT = 1, SOURCE, FUNCTION };
    (void)view;
    struct callgrind_writer exporter = {.annotation = annotation, .out = &out->buf};
    add_header(&exporter);
    ARRAY(struct part) parts = {0};
    ARRAY_EACH (part, annotation->parts)
        *ARRAY_PUSH(parts) = *part;
    ARRAY_SORT(parts, compare_by_function);

    uint32_t last_function = NO_ID, reference = NO_ID;
    ARRAY_EACH (part, parts) {
        const struct listed_function *function = &annotation->functions.items[part->function];
        if (part->function != last_function) {
            last_function = part->function;
            reference = function->reference != NO_ID ? function->reference : part->reference;
            buf_add_char(&out->buf, '\n');
            add_name(&exporter, "ob", OBJECT, function->image);
            add_name(&exporter, "fl", SOURCE, annotation_path_of(annotation, reference));
            add_name(&exporter, "fn", FUNCTION, function->label);
        }
        if (part->reference != reference)
            add_name(&exporter, "fi", SOURCE,
                     annotation_path_of(annotation, reference = part->reference));
        buf_add_number(&out->buf, part->line, 10);
        add_costs(&exporter, part->sums);
        writer_drain(out);
    }
    buf_add_string(&out->buf, "\ntotals:");
    add_costs(&exporter, annotation->total);
    ARRAY_FREE(parts);
    ARRAY_FREE(exporter.columns);
    intern_free(&exporter.names);
    buf_free(&exporter.text);
}
