/* For editors.  docs/annotate.md has the schema.  */
#include "analysis/calls.h"
#include "base/json.h"
#include "views/source/wording.h"
#include "views/source/writers.h"

enum { SCHEMA_VERSION = 1 };

struct json_annotator {
    struct json json;
    const struct annotation *annotation;
    struct writer *out;
};

static void add_sums(struct json_annotator *writer, const struct amount *sums)
{
    size_t count = writer->annotation->events.count;
    json_open(&writer->json, "counts", '[');
    for (size_t i = 0; i < count; i++)
        json_count(&writer->json, NULL, sums[i].count);
    json_close(&writer->json, ']');
    json_open(&writer->json, "percents", '[');
    for (size_t i = 0; i < count; i++)
        buf_printf(json_value(&writer->json, NULL), "%.4f", sums[i].percent);
    json_close(&writer->json, ']');
    writer_drain(writer->out);
}

static void add_events(struct json_annotator *writer)
{
    json_open(&writer->json, "events", '[');
    ARRAY_EACH (event, writer->annotation->events) {
        json_open_item(&writer->json);
        json_text(&writer->json, "name", event->name);
        json_text(&writer->json, "unit", span_of(event->unit));
        json_close(&writer->json, '}');
    }
    json_close(&writer->json, ']');
}

/* In the first event.  */
static void add_cost(struct json_annotator *writer, const char *key,
                     const struct cost costs[SIDE_COUNT])
{
    const struct figures *figures = writer->annotation->figures;
    json_open(&writer->json, key, '{');
    json_count(&writer->json, "count", costs[CURRENT].count);
    buf_printf(json_value(&writer->json, "percent"), "%.4f",
               figures_percent(figures, CURRENT, costs[CURRENT].weight));
    if (figures_compare(figures)) {
        json_count(&writer->json, "amount", costs[CURRENT].weight);
        json_count(&writer->json, "base", costs[BASE].weight);
        json_flag(&writer->json, "noise", figures_is_noise(figures, costs[CURRENT], costs[BASE]));
    }
    json_close(&writer->json, '}');
}

static void add_call_lines(struct json_annotator *writer, const struct source_file *file)
{
    json_open(&writer->json, "calls", '[');
    ARRAY_EACH (mark, file->marks) {
        if (!mark->is_call)
            continue;
        json_open_item(&writer->json);
        json_ordinal(&writer->json, "line", mark->line);
        json_ordinal(&writer->json, "column", mark->column);
        add_cost(writer, "total", mark->total);
        json_close(&writer->json, '}');
    }
    json_close(&writer->json, ']');
}

static void open_row(struct json_annotator *writer, uint32_t row, struct file_line at)
{
    const struct annotation *annotation = writer->annotation;
    json_open_item(&writer->json);
    json_text(&writer->json, "name", annotation->figures->rows.items[row].name);
    json_text(&writer->json, "absolute",
              at.file == NO_ID ? NO_TEXT
                               : span_of(annotation->files.items[at.file].source.real_path));
    json_ordinal(&writer->json, "line", at.file == NO_ID ? 0 : at.line);
}

static void add_callers(struct json_annotator *writer, const struct calls *calls, uint32_t row)
{
    const struct profile *profile = writer->annotation->figures->profiles[CURRENT];
    json_open(&writer->json, "callers", '[');
    for (const struct call *call = calls_first(calls, row, true); call;
         call = calls_next(calls, call, true)) {
        if (call->location == NO_ID)
            continue;
        const struct location *site = &profile->locations.items[call->location];
        open_row(writer, call->caller,
                 annotation_line(writer->annotation, site->source, call->line));
        add_cost(writer, "total", call->costs);
        json_close(&writer->json, '}');
    }
    json_close(&writer->json, ']');
}

/* A line of a function's own file that is in some stack.  */
struct own_line {
    uint32_t rank, line;
};

struct own_lines {
    ARRAY(struct own_line) list; /* in the order of the rows */
    size_t next;
};

static int compare_own_lines(const void *left, const void *right)
{
    const struct own_line *a = left, *b = right;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->line, b->line);
}

static struct own_lines find_own_lines(const struct figures *figures)
{
    const struct profile *profile = figures->profiles[CURRENT];
    ARRAY(uint32_t) ranks = {0};
    ARRAY_REACH(ranks, figures->rows.count);
    for (uint32_t rank = 0; rank < figures->order.count; rank++)
        ranks.items[figures->order.items[rank]] = rank;
    struct own_lines lines = {0};
    for (size_t id = 0; id < profile->locations.count; id++) {
        const struct location *location = &profile->locations.items[id];
        uint32_t row = figures->row_at[CURRENT].items[id];
        if (row != NO_ID &&
            location->source == profile_function(profile, location->function)->source)
            *ARRAY_PUSH(lines.list) = (struct own_line){ranks.items[row], location->line};
    }
    ARRAY_SORT(lines.list, compare_own_lines);
    ARRAY_FREE(ranks);
    return lines;
}

static void add_own_lines(struct json_annotator *writer, struct own_lines *lines, uint32_t rank)
{
    json_open(&writer->json, "own_lines", '[');
    for (uint32_t last = 0;
         lines->next < lines->list.count && lines->list.items[lines->next].rank <= rank;
         lines->next++) {
        const struct own_line *own = &lines->list.items[lines->next];
        if (own->rank == rank && own->line != last)
            json_count(&writer->json, NULL, last = own->line);
    }
    json_close(&writer->json, ']');
}

static void add_definitions(struct json_annotator *writer)
{
    const struct figures *figures = writer->annotation->figures;
    struct calls calls = calls_find(figures, NULL);
    struct own_lines lines = find_own_lines(figures);
    json_open(&writer->json, "definitions", '[');
    ARRAY_EACH (id, figures->order) {
        const struct function *function = annotation_function_of_row(writer->annotation, *id);
        struct file_line at = annotation_line(
            writer->annotation, function ? function->source : NO_ID, function ? function->line : 0);
        if (at.file == NO_ID)
            continue;
        const struct figure_row *row = &figures->rows.items[*id];
        open_row(writer, *id, at);
        add_own_lines(writer, &lines, (uint32_t)(id - figures->order.items));
        add_cost(writer, "self",
                 (struct cost[]){row->costs[CURRENT][SELF], row->costs[BASE][SELF]});
        add_cost(writer, "charged",
                 (struct cost[]){row->costs[CURRENT][CHARGED], row->costs[BASE][CHARGED]});
        add_cost(writer, "total",
                 (struct cost[]){row->costs[CURRENT][TOTAL], row->costs[BASE][TOTAL]});
        add_callers(writer, &calls, *id);
        json_close(&writer->json, '}');
        writer_drain(writer->out);
    }
    json_close(&writer->json, ']');
    calls_free(&calls);
    ARRAY_FREE(lines.list);
}

static void add_mark(struct json_annotator *writer, const struct mark *mark)
{
    json_open_item(&writer->json);
    json_ordinal(&writer->json, "line", mark->line);
    json_ordinal(&writer->json, "column", mark->column);
    json_text(&writer->json, "resolution", span_of(placement_word(mark->placement)));
    json_text(&writer->json, "function", writer->annotation->functions.items[mark->function].name);
    json_ordinal(&writer->json, "heat", (uint32_t)heat_of(writer->annotation, mark->sums));
    add_sums(writer, mark->sums);
    if (figures_compare(writer->annotation->figures))
        add_cost(writer, "self", mark->self);
    json_close(&writer->json, '}');
}

static void add_files(struct json_annotator *writer)
{
    json_open(&writer->json, "files", '[');
    ARRAY_EACH (file, writer->annotation->files) {
        json_open_item(&writer->json);
        json_text(&writer->json, "path", span_of(file->source.path));
        json_text(&writer->json, "absolute", span_of(file->source.real_path));
        json_flag(&writer->json, "changed", file->is_newer);
        add_sums(writer, file->sums);
        json_open(&writer->json, "lines", '[');
        ARRAY_EACH (mark, file->marks)
            if (mark->sums)
                add_mark(writer, mark);
        json_close(&writer->json, ']');
        if (writer->annotation->figures->has_stacks)
            add_call_lines(writer, file);
        json_close(&writer->json, '}');
    }
    json_close(&writer->json, ']');
}

static void open_function(struct json_annotator *writer, const struct listed_function *function)
{
    const struct annotation *annotation = writer->annotation;
    json_open_item(&writer->json);
    json_text(&writer->json, "name", function->name);
    json_text(&writer->json, "symbol", function->symbol);
    json_text(&writer->json, "image", function->image);
    json_text(&writer->json, "category", annotation->categories.items[function->category].name);
    json_text(&writer->json, "file", annotation_path_of(annotation, function->reference));
    json_ordinal(&writer->json, "line", function->line);
}

static void add_functions(struct json_annotator *writer)
{
    json_open(&writer->json, "functions", '[');
    ARRAY_EACH (function, writer->annotation->functions) {
        open_function(writer, function);
        add_sums(writer, function->sums);
        json_close(&writer->json, '}');
    }
    json_close(&writer->json, ']');
}

static void add_unplaced(struct json_annotator *writer)
{
    json_open(&writer->json, "unplaced", '[');
    ARRAY_EACH (function, writer->annotation->functions) {
        if (!function->unplaced)
            continue;
        open_function(writer, function);
        json_text(&writer->json, "reason", span_of(placement_word(function->why_unplaced)));
        add_sums(writer, function->unplaced);
        json_close(&writer->json, '}');
    }
    json_close(&writer->json, ']');
}

static void add_categories(struct json_annotator *writer)
{
    json_open(&writer->json, "categories", '[');
    ARRAY_EACH (category, writer->annotation->categories) {
        json_open_item(&writer->json);
        json_text(&writer->json, "name", category->name);
        add_sums(writer, category->sums);
        json_close(&writer->json, '}');
    }
    json_close(&writer->json, ']');
}

void write_annotation_json(const struct annotation *annotation, const struct view *view,
                           struct writer *out)
{
    (void)view;
    struct json_annotator writer = {{.out = &out->buf}, annotation, out};
    json_open(&writer.json, NULL, '{');
    json_count(&writer.json, "version", SCHEMA_VERSION);
    add_sums(&writer, annotation->total);
    add_events(&writer);
    add_files(&writer);
    add_unplaced(&writer);
    add_functions(&writer);
    add_categories(&writer);
    if (annotation->figures->has_stacks)
        add_definitions(&writer);
    buf_add_string(&out->buf, "}\n");
}
