/* For editors.  docs/annotate.md has the schema.  */
#include "annotate/wording.h"
#include "annotate/writers.h"
#include "base/text.h"

#include <inttypes.h>

enum { SCHEMA_VERSION = 1 };

struct json {
    const struct annotation *annotation;
    struct writer *out;
    struct buf *buf;
    bool follows_value;
};

static void add_key(struct json *json, const char *key)
{
    buf_add_string(json->buf, json->follows_value ? ", \"" : "\"");
    buf_add_string(json->buf, key);
    buf_add_string(json->buf, "\": ");
    json->follows_value = true;
}

/* No text is null.  */
static void add_text(struct json *json, const char *key, struct span text)
{
    add_key(json, key);
    if (text.len)
        add_json_string(json->buf, text);
    else
        buf_add_string(json->buf, "null");
}

/* So is 0.  */
static void add_ordinal(struct json *json, const char *key, uint32_t number)
{
    add_key(json, key);
    if (number)
        buf_add_number(json->buf, number, 10);
    else
        buf_add_string(json->buf, "null");
}

static void add_sums(struct json *json, const struct amount *sums)
{
    size_t count = json->annotation->events.count;
    add_key(json, "counts");
    for (size_t i = 0; i < count; i++)
        buf_printf(json->buf, "%s%" PRIu64, i ? ", " : "[", sums[i].count);
    buf_add_string(json->buf, "], \"percents\": ");
    for (size_t i = 0; i < count; i++)
        buf_printf(json->buf, "%s%.4f", i ? ", " : "[", sums[i].percent);
    buf_add_char(json->buf, ']');
}

static void open_list(struct json *json, const char *key)
{
    add_key(json, key);
    buf_add_char(json->buf, '[');
    json->follows_value = false;
}

static void open_item(struct json *json)
{
    buf_add_string(json->buf, json->follows_value ? ",\n{" : "\n{");
    json->follows_value = false;
}

static void close_with(struct json *json, char bracket)
{
    buf_add_char(json->buf, bracket);
    json->follows_value = true;
    writer_drain(json->out);
}

static void add_events(struct json *json)
{
    open_list(json, "events");
    ARRAY_EACH (event, json->annotation->events) {
        open_item(json);
        add_text(json, "name", event->name);
        add_text(json, "unit", span_of(event->unit));
        close_with(json, '}');
    }
    close_with(json, ']');
}

static void add_mark(struct json *json, const struct mark *mark)
{
    open_item(json);
    add_ordinal(json, "line", mark->line);
    add_ordinal(json, "column", mark->column);
    add_text(json, "resolution", span_of(placement_word(mark->placement)));
    add_text(json, "function", json->annotation->functions.items[mark->function].name);
    add_ordinal(json, "heat", (uint32_t)heat_of(json->annotation, mark->sums));
    add_sums(json, mark->sums);
    close_with(json, '}');
}

static void add_files(struct json *json)
{
    open_list(json, "files");
    ARRAY_EACH (file, json->annotation->files) {
        open_item(json);
        add_text(json, "path", span_of(file->source.path));
        add_text(json, "absolute", span_of(file->source.real_path));
        add_key(json, "changed");
        buf_add_string(json->buf, file->is_newer ? "true" : "false");
        add_sums(json, file->sums);
        open_list(json, "lines");
        ARRAY_EACH (mark, file->marks)
            if (mark->sums)
                add_mark(json, mark);
        close_with(json, ']');
        close_with(json, '}');
    }
    close_with(json, ']');
}

static void open_function(struct json *json, const struct function *function)
{
    const struct annotation *annotation = json->annotation;
    open_item(json);
    add_text(json, "name", function->name);
    add_text(json, "symbol", function->symbol);
    add_text(json, "image", function->image);
    add_text(json, "category", annotation->categories.items[function->category].name);
    add_text(json, "file", annotation_path_of(annotation, function->reference));
    add_ordinal(json, "line", function->line);
}

static void add_functions(struct json *json)
{
    open_list(json, "functions");
    ARRAY_EACH (function, json->annotation->functions) {
        open_function(json, function);
        add_sums(json, function->sums);
        close_with(json, '}');
    }
    close_with(json, ']');
}

static void add_unplaced(struct json *json)
{
    open_list(json, "unplaced");
    ARRAY_EACH (function, json->annotation->functions) {
        if (!function->unplaced)
            continue;
        open_function(json, function);
        add_text(json, "reason", span_of(placement_word(function->why_unplaced)));
        add_sums(json, function->unplaced);
        close_with(json, '}');
    }
    close_with(json, ']');
}

static void add_categories(struct json *json)
{
    open_list(json, "categories");
    ARRAY_EACH (category, json->annotation->categories) {
        open_item(json);
        add_text(json, "name", category->name);
        add_sums(json, category->sums);
        close_with(json, '}');
    }
    close_with(json, ']');
}

void write_annotation_json(const struct annotation *annotation, const struct view *view,
                           struct writer *out)
{
    (void)view;
    struct json json = {annotation, out, &out->buf, false};
    buf_add_char(&out->buf, '{');
    add_ordinal(&json, "version", SCHEMA_VERSION);
    add_sums(&json, annotation->total);
    add_events(&json);
    add_files(&json);
    add_unplaced(&json);
    add_functions(&json);
    add_categories(&json);
    buf_add_string(&out->buf, "}\n");
}
