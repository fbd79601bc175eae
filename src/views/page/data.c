/* What the script needs beyond the markup, as JSON in an element that is never run.  */
#include "analysis/calls.h"
#include "analysis/split.h"
#include "base/json.h"
#include "base/text.h"
#include "builds/image_name.h"
#include "views/page/page.h"

/* IS_LOOSE is for a call of which only the caller's definition is known.  */
static uint32_t place_number(struct page *page, struct span file, struct file_line at,
                             bool is_loose)
{
    if (!file.len || !at.line)
        return 0;
    buf_printf(&page->text, "%d%.*s:%u", is_loose, SPAN_ARG(span_basename(file)), at.line);
    uint32_t id = intern_add(&page->places, at.file ? at.file->number : 0, buf_span(&page->text));
    page->text.len = 0;
    return id + 1;
}

uint32_t page_place_of(struct page *page, const struct location *at)
{
    const struct profile *profile = page->figures->profiles[CURRENT];
    return at->source == NO_ID
               ? 0
               : place_number(page, profile->sources.items[at->source].name,
                              annotation_line(page->annotation, at->source, at->line),
                              at->precision == AT_DEFINITION);
}

/* Unlike json_text, it gives "" for no text.  */
static void add_string(struct json *json, const char *key, struct span text)
{
    add_json_string(json_value(json, key), text);
}

static void add_events(struct page *page, struct json *json)
{
    json_open(json, "events", '[');
    for (size_t i = 0; i < page->event_count; i++) {
        const struct event *event = &page->figures->events.items[i];
        json_open_item(json);
        add_string(json, "name", event->name);
        add_string(json, "title", event_title(event));
        add_string(json, "measure",
                   span_of(event_is_clock(event)   ? "time"
                           : event_is_bytes(event) ? "bytes"
                                                   : ""));
        add_string(json, "unit", event_has_counts(event) ? span_of(event->unit) : NO_TEXT);
        json_count(json, "total", page->figures->total[i].weight);
        json_count(json, "width", page_gutter_width(page, event));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void add_categories(struct page *page, struct json *json)
{
    static const char *const efforts[EFFORT_COUNT] = {
        [EFFORT_WORK] = "work", [EFFORT_COLLECTOR] = "collector", [EFFORT_BARRIER] = "barrier",
        [EFFORT_IDLE] = "idle", [EFFORT_WAITING] = "waiting",     [EFFORT_NOT_SAMPLED] = "other",
    };
    json_open(json, "categories", '[');
    for (uint32_t id = 0; id < page->figures->categories.count; id++) {
        const struct category *category = page->figures->categories.items[id];
        json_open_item(json);
        add_string(json, "name", category->name);
        json_count(json, "color", page->colors.items[id]);
        add_string(json, "effort", span_of(efforts[effort_of(category->kind)]));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void add_row(struct page *page, struct json *json, const struct listed_function *function)
{
    const struct figure_row *row = function->row;
    json_open_item(json);
    add_string(json, "name", row->name);
    json_count(json, "category", row->category->rank);
    json_count(json, "place",
               place_number(page, row->file,
                            function->definition.file
                                ? function->definition
                                : (struct file_line){NULL, row->function ? row->line : 0},
                            false));
    json_open(json, "hottest", '[');
    for (size_t i = 0; i < page->figures->events.count; i++) {
        struct file_line at = function->hottest[i];
        if (at.file)
            buf_printf(json_value(json, NULL), "\"f%u-%u\"", at.file->number, at.line);
        else
            add_string(json, NULL, NO_TEXT);
    }
    json_close(json, ']');
    if (row->is_stand_in)
        json_flag(json, "isStandIn", true);
    if (row->is_stand_in && row->category == page->figures->other_category)
        json_flag(json, "goesLast", true);
    if (row->is_mine)
        json_flag(json, "isMine", true);
    if (row->function && !row->file.len)
        add_string(json, "image", image_file_name(row->function->image));
    json_close(json, '}');
}

static void add_calls(struct page *page, struct json *json)
{
    struct calls calls = calls_find(page->figures, NULL);
    ARRAY_EACH (call, calls.list) {
        json_open(json, NULL, '[');
        json_count(json, NULL, call->caller);
        json_count(json, NULL, call->callee);
        struct file_line at = annotation_line(page->annotation, call->source, call->line);
        json_count(json, NULL, place_number(page, call->file, at, call->is_definition));
        json_count(json, NULL, call->sums->weight);
        if (figures_compare(page->figures)) {
            json_count(json, NULL, sums_base(page->figures, call->sums).weight);
            json_count(json, NULL, change_of(page->figures, call->sums));
            json_count(json, NULL,
                       noise_is_measured(page->figures) ? change_margin(page->figures, call->sums)
                                                        : 0);
        }
        json_close(json, ']');
    }
    calls_free(&calls);
}

static void add_places(struct page *page, struct json *json)
{
    json_open(json, "places", '[');
    buf_add_string(json_value(json, NULL), "[\"\", 0, 0]");
    for (uint32_t id = 0; id < intern_count(&page->places); id++) {
        json_open(json, NULL, '[');
        struct span text = intern_text(&page->places, id);
        add_string(json, NULL, span_from(text, 1));
        json_count(json, NULL, intern_tag(&page->places, id));
        json_count(json, NULL, span_starts(text, "1"));
        json_close(json, ']');
    }
    json_close(json, ']');
}

void page_add_data(struct page *page)
{
    struct buf text = {0};
    struct json json = {.out = &text};
    json_open(&json, NULL, '{');
    json_flag(&json, "hasBase", figures_compare(page->figures));
    json_flag(&json, "hasStacks", page->figures->has_stacks);
    json_flag(&json, "startsFolded", page->view->starts_folded);
    json_flag(&json, "showsOneEvent", page->shows_one_event);
    const struct noise *noise = &page->figures->noise;
    buf_printf(json_value(&json, "noise"),
               "{\"whole\":%.0f,\"common\":%g,\"own\":%g,\"errors\":%g,\"fewestSamples\":%u}",
               noise->whole, noise->common, noise->own, noise->errors, noise->fewest_samples);
    add_events(page, &json);
    add_categories(page, &json);
    json_open(&json, "rows", '[');
    ARRAY_EACH (function, page->annotation->functions)
        add_row(page, &json, function);
    json_close(&json, ']');
    json_open(&json, "calls", '[');
    if (page->figures->has_stacks)
        add_calls(page, &json);
    json_close(&json, ']');
    page_add_samples(page, &json);
    page_add_stacks(page, &json);
    add_places(page, &json);
    json_close(&json, '}');

    /* No name can end the element.  */
    buf_add_string(page->out, "<script type=\"application/json\" id=\"data\">");
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '<')
            buf_add_string(page->out, "\\u003c");
        else
            buf_add_char(page->out, text.ptr[i]);
    }
    buf_add_string(page->out, "</script>\n");
    buf_free(&text);
}
