/* The format of Valgrind's callgrind, for KCachegrind and callgrind_annotate.  */
#include "analysis/calls.h"
#include "base/text.h"
#include "views/source/writers.h"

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
    const struct listed_function *function; /* that the last line was of */
    uint32_t source;                        /* likewise */
};

/* If they do, shares of the counts would be wrong, so the periods get a column too.  */
static bool periods_vary(const struct annotation *annotation, size_t event)
{
    const struct amount *total = &annotation->figures->total[event];
    if (!total->count)
        return false;
    ARRAY_EACH (part, annotation->parts)
        if (part->self[event].weight != part->self[event].count * (total->weight / total->count))
            return true;
    return false;
}

/* A short name is a letter and then letters and digits, and no two may be alike.  */
static struct span short_name(struct callgrind_writer *exporter, const struct cost_column *column)
{
    struct span name = exporter->annotation->figures->events.items[column->event].name;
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
        buf_add_char(exporter->out, ' ');
        buf_add_number(exporter->out, column->is_period ? sum->weight : sum->count, 10);
    }
    buf_add_char(exporter->out, '\n');
}

static void add_header(struct callgrind_writer *exporter)
{
    const struct annotation *annotation = exporter->annotation;
    for (size_t event = 0; event < annotation->figures->events.count; event++)
        *ARRAY_PUSH(exporter->columns) = (struct cost_column){event, false};
    for (size_t event = 0; event < annotation->figures->events.count; event++)
        if (periods_vary(annotation, event))
            *ARRAY_PUSH(exporter->columns) = (struct cost_column){event, true};

    buf_add_string(exporter->out,
                   "# callgrind format\nversion: 1\ncreator: mlannotate " PACKAGE_VERSION
                   "\npositions: line\n");
    struct buf names = {0};
    ARRAY_EACH (column, exporter->columns) {
        const struct event *event = &annotation->figures->events.items[column->event];
        struct span name = short_name(exporter, column);
        buf_printf(&names, " %.*s", SPAN_ARG(name));
        buf_printf(exporter->out, "event: %.*s : ", SPAN_ARG(name));
        add_printable(exporter->out, event->name);
        buf_printf(exporter->out, " (%s)\n", column->is_period ? "period" : event->unit);
    }
    buf_printf(exporter->out, "events:%s\nsummary:", buf_string(&names));
    add_costs(exporter, annotation->figures->total);
    buf_free(&names);
}

/* With a number before it, no name can be mistaken for one.  */
static void add_name(struct callgrind_writer *exporter, const char *key, uint32_t kind,
                     struct span name)
{
    uint32_t known = intern_count(&exporter->names);
    name = name.len ? name : SPAN("???");
    uint32_t id = intern_add(&exporter->names, kind, name);
    buf_add_string(exporter->out, key);
    buf_add_string(exporter->out, "=(");
    buf_add_number(exporter->out, id + 1, 10);
    buf_add_char(exporter->out, ')');
    if (id == known) {
        buf_add_char(exporter->out, ' ');
        add_printable(exporter->out, name);
    }
    buf_add_char(exporter->out, '\n');
}

enum { OBJECT = 1, SOURCE, FUNCTION };

/* KEYS are those of its object, its file and its name.  */
static void add_function(struct callgrind_writer *exporter, const char *const keys[3],
                         const struct listed_function *function, uint32_t source)
{
    add_name(exporter, keys[0], OBJECT, function->row->function->image);
    add_name(exporter, keys[1], SOURCE, annotation_path_of(exporter->annotation, source));
    add_name(exporter, keys[2], FUNCTION, function->label);
}

/* Say which function and source the next line is of, unless the last was of the same.  */
static void move_to(struct callgrind_writer *exporter, const struct listed_function *function,
                    uint32_t source)
{
    if (function != exporter->function) {
        uint32_t own = function->row->function->source;
        exporter->function = function;
        exporter->source = own != NO_ID ? own : source;
        buf_add_char(exporter->out, '\n');
        add_function(exporter, (const char *[]){"ob", "fl", "fn"}, function, exporter->source);
    }
    if (source != exporter->source)
        add_name(exporter, "fi", SOURCE, annotation_path_of(exporter->annotation, source));
    exporter->source = source;
}

static void add_lines(struct callgrind_writer *exporter, const struct listed_function *function,
                      const struct calls *calls)
{
    const struct annotation *annotation = exporter->annotation;
    for (size_t i = 0; i < function->part_count; i++) {
        const struct part *part = &function->parts[i];
        if (!sums_reach(annotation->figures, part->self, 0))
            continue;
        move_to(exporter, function, part->source);
        buf_add_number(exporter->out, part->line, 10);
        add_costs(exporter, part->self);
    }
    EACH_CALL (call, calls, (uint32_t)(function - annotation->functions.items), false) {
        const struct listed_function *callee = &annotation->functions.items[call->callee];
        move_to(exporter, function, call->source);
        add_function(exporter, (const char *[]){"cob", "cfi", "cfn"}, callee,
                     callee->row->function->source);
        buf_printf(exporter->out, "calls=%" PRIu64 " %u\n%u",
                   call->occurrences ? call->occurrences : 1, callee->row->function->line,
                   call->line);
        add_costs(exporter, call->sums);
    }
}

void write_callgrind(const struct annotation *annotation, const struct source_view *view,
                     struct writer *out)
{
    (void)view;
    const struct figures *figures = annotation->figures;
    struct callgrind_writer exporter = {.annotation = annotation, .out = &out->buf};
    /* Its readers take the calls of a function for its total.  */
    struct calls calls = figures->has_stacks ? calls_find_outermost(figures) : (struct calls){0};
    add_header(&exporter);
    ARRAY_EACH (function, annotation->by_self) {
        add_lines(&exporter, *function, &calls);
        writer_drain(out);
    }
    buf_add_string(&out->buf, "\ntotals:");
    add_costs(&exporter, figures->total);
    calls_free(&calls);
    ARRAY_FREE(exporter.columns);
    intern_free(&exporter.names);
    buf_free(&exporter.text);
}
