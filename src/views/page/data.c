/* What the script needs beyond the markup, as JSON in an element that is never run.  */
#include "analysis/calls.h"
#include "base/json.h"
#include "base/text.h"
#include "views/page/page.h"
#include "views/phrases.h"

/* IS_LOOSE is for a call of which only the caller's definition is known.  */
static uint32_t place_number(struct page *page, struct span file, struct file_line at,
                             bool is_loose)
{
    if (!file.len || !at.line)
        return 0;
    buf_printf(&page->text, "%d%.*s:%u", is_loose, SPAN_ARG(span_basename(file)), at.line);
    uint32_t id = intern_add(&page->places, at.file, buf_span(&page->text));
    page->text.len = 0;
    return id + 1;
}

uint32_t page_place_of(struct page *page, uint32_t location)
{
    const struct profile *profile = page->figures->profiles[CURRENT];
    const struct location *at = &profile->locations.items[location];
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

static void add_cost(struct json *json, struct cost cost)
{
    json_count(json, NULL, cost.weight);
    json_count(json, NULL, cost.count);
}

static void add_events(struct page *page, struct json *json)
{
    json_open(json, "events", '[');
    ARRAY_EACH (event, page->annotation->events) {
        json_open_item(json);
        add_string(json, "name", event->name);
        json_flag(json, "isClock", strcmp(event_weight_unit(event), "nanoseconds") == 0);
        json_flag(json, "countsSamples", event_counts_samples(event));
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "categories", '[');
    for (uint32_t id = 0; id < page->categories.count; id++) {
        json_open_item(json);
        add_string(json, "name", page->categories.items[id].name);
        json_count(json, "color", page->categories.items[id].color);
        json_flag(json, "isCollector", is_collector(page->categories.items[id].name));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void add_split(struct page *page, struct json *json, const struct figure_row *row)
{
    struct split split = split_of(page->figures, row->first_spending);
    if (split.parts.count && row->is_mine) {
        json_open(json, "spent", '[');
        ARRAY_EACH (part, split.parts) {
            json_open(json, NULL, '[');
            add_string(json, NULL, part->category);
            json_count(json, NULL, part->weight);
            json_close(json, ']');
        }
        json_close(json, ']');
    }
    ARRAY_FREE(split.parts);
}

static void add_row(struct page *page, struct json *json, uint32_t id)
{
    const struct page_row *row = &page->rows.items[id];
    json_open_item(json);
    add_string(json, "name", row->name);
    json_count(json, "category", row->category);
    json_count(json, "place",
               place_number(page, row->file,
                            row->definition.file != NO_ID ? row->definition
                                                          : (struct file_line){NO_ID, row->line},
                            false));
    json_open(json, "hottest", '[');
    for (size_t i = 0; i < page->annotation->events.count; i++) {
        struct file_line at = row->hottest[i];
        if (at.file == NO_ID)
            add_string(json, NULL, NO_TEXT);
        else
            buf_printf(json_value(json, NULL), "\"f%u-%u\"", at.file + 1, at.line);
    }
    json_close(json, ']');
    if (id < page->figures->rows.count && page->figures->rows.items[id].is_stand_in)
        json_flag(json, "isStandIn", true);
    else if (id < page->figures->rows.count && page->figures->has_stacks)
        add_split(page, json, &page->figures->rows.items[id]);
    json_close(json, '}');
}

static void add_calls(struct page *page, struct json *json)
{
    struct calls calls = calls_find(page->figures, NULL);
    ARRAY_EACH (call, calls.list) {
        json_open(json, NULL, '[');
        json_count(json, NULL, call->caller);
        json_count(json, NULL, call->callee);
        const struct location *sites = page->figures->profiles[CURRENT]->locations.items;
        struct file_line at =
            call->location == NO_ID
                ? (struct file_line){NO_ID, call->line}
                : annotation_line(page->annotation, sites[call->location].source, call->line);
        json_count(json, NULL, place_number(page, call->file, at, call->is_definition));
        add_cost(json, call->costs[CURRENT]);
        if (figures_compare(page->figures))
            add_cost(json, call->costs[BASE]);
        json_close(json, ']');
    }
    calls_free(&calls);
}

static void add_places(struct page *page, struct json *json)
{
    json_open(json, "places", '[');
    buf_add_string(json_value(json, NULL), "[\"\", 0, 0]");
    for (uint32_t id = 0; id < intern_count(&page->places); id++) {
        uint32_t file = intern_tag(&page->places, id);
        json_open(json, NULL, '[');
        struct span text = intern_text(&page->places, id);
        add_string(json, NULL, span_from(text, 1));
        json_count(json, NULL, file == NO_ID ? 0 : file + 1);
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
    json_count(&json, "total", page->figures->total[CURRENT].weight);
    add_events(page, &json);
    json_open(&json, "rows", '[');
    for (uint32_t id = 0; id < page->rows.count; id++)
        add_row(page, &json, id);
    json_close(&json, ']');
    json_open(&json, "calls", '[');
    if (page->figures->has_stacks)
        add_calls(page, &json);
    json_close(&json, ']');
    if (page->figures->has_stacks)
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
