#include "merge/rows.h"

#include "base/text.h"
#include "formats/number.h"

#include <ctype.h>

enum { EXPORT_VERSION = 1 };

/* "cpu-clock samples", "page-faults percent", "cpu".  */
static void name_field(const struct row_field *field, struct buf *out)
{
    buf_set(out, field->event);
    buf_fill(out, ' ', out->len > 0);
    for (size_t i = 0; i < field->title.len; i++)
        buf_add_char(out, tolower(span_at(field->title, i)));
}

void rows_next_table(struct rows *rows, struct row_field *fields, size_t count)
{
    rows->table++;
    rows->named.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!fields[i].title.ptr)
            continue;
        uint32_t id;
        for (name_field(&fields[i], &rows->text);; buf_printf(&rows->text, " #%zu", i + 1)) {
            id = intern_add(&rows->names, fields[i].is_counter, buf_span(&rows->text));
            ARRAY_REACH(rows->named, id);
            if (!rows->named.items[id])
                break;
        }
        rows->named.items[id] = &fields[i];
    }
}

static void add_text(struct rows *rows, const char *key, struct span text)
{
    if (rows->as_json) {
        json_text(&rows->json, key, text);
    } else {
        buf_add_char(&rows->out->buf, ',');
        add_csv_text(&rows->out->buf, text);
    }
}

static void add_number(struct rows *rows, const char *key, bool is_known, int64_t value,
                       unsigned decimals)
{
    if (!is_known || !rows->as_json)
        add_text(rows, key, NO_TEXT);
    if (is_known)
        number_write_plain(rows->as_json ? json_value(&rows->json, key) : &rows->out->buf, value,
                           decimals);
}

void rows_begin(struct rows *rows)
{
    rows->table = 0;
    rows->json.out = &rows->out->buf;
    if (rows->as_json) {
        json_open(&rows->json, NULL, '{');
        json_count(&rows->json, "version", EXPORT_VERSION);
        json_open(&rows->json, "rows", '[');
        return;
    }
    buf_add_string(&rows->out->buf, "table,symbols,name,file,line,image,command,category");
    for (uint32_t is_counter = 0; is_counter <= 1; is_counter++)
        for (uint32_t id = 0; id < intern_count(&rows->names); id++)
            if (intern_tag(&rows->names, id) == is_counter)
                add_text(rows, NULL, intern_text(&rows->names, id));
    buf_add_char(&rows->out->buf, '\n');
}

static void add_fields(struct rows *rows, const char *key, bool counters)
{
    if (rows->as_json)
        json_open(&rows->json, key, '{');
    for (uint32_t id = 0; id < intern_count(&rows->names); id++) {
        const struct row_field *field = id < rows->named.count ? rows->named.items[id] : NULL;
        if (intern_tag(&rows->names, id) != counters || (!field && rows->as_json))
            continue;
        if (rows->as_json)
            json_key(&rows->json, intern_text(&rows->names, id));
        if (field && counters)
            add_number(rows, NULL, field->is_known, field->value, field->decimals);
        else
            add_text(rows, NULL, field ? field->text : NO_TEXT);
    }
    if (rows->as_json)
        json_close(&rows->json, '}');
}

static void add_symbols(struct rows *rows, const struct groups *groups, const struct group *group)
{
    struct intern seen = {0};
    rows->text.len = 0;
    if (rows->as_json)
        json_open(&rows->json, "symbols", '[');
    for (uint32_t id = group->first; id != NO_ID; id = groups->members.items[id].next) {
        struct span symbol = groups->members.items[id].symbol;
        uint32_t before = intern_count(&seen);
        if (group->member_count > 1 && intern_add(&seen, 0, symbol) < before)
            continue;
        if (rows->as_json)
            add_json_string(json_value(&rows->json, NULL), symbol);
        buf_fill(&rows->text, ' ', rows->text.len > 0);
        buf_add(&rows->text, symbol);
    }
    intern_free(&seen);
    if (rows->as_json)
        json_close(&rows->json, ']');
    else
        add_text(rows, NULL, buf_span(&rows->text));
}

static struct place place_of(const struct groups *groups, const struct group *group)
{
    enum grouping grouping = groups->functions->grouping;
    const struct function *subject = groups_subject(groups, group);
    struct place place = subject->place;
    if (grouping > BY_FUNCTION) {
        bool is_file = grouping == BY_FILE && !span_starts(subject->name, "<");
        return (struct place){is_file ? subject->name : NO_TEXT, 0};
    }
    if (!place.file.len && (!place_parse(group->lead.place, &place) || !place.line))
        return (struct place){0};
    if (grouping == BY_SYMBOL && group->lead.branch_line)
        place.line = group->lead.branch_line;
    return place;
}

void rows_add(struct rows *rows, const struct groups *groups, const struct group *group,
              struct span image)
{
    if (rows->as_json)
        json_open_item(&rows->json);
    buf_add_number(rows->as_json ? json_value(&rows->json, "table") : &rows->out->buf, rows->table,
                   10);
    add_symbols(rows, groups, group);
    const struct function *subject = groups_subject(groups, group);
    struct place place = place_of(groups, group);
    buf_set(&rows->text, subject->name);
    buf_add(&rows->text, subject->suffix);
    add_text(rows, "name", buf_span(&rows->text));
    add_text(rows, "file", place.file);
    add_number(rows, "line", place.line != 0, place.line, 0);
    add_text(rows, "image", group->several_images ? NO_TEXT : image);
    add_text(rows, "command", group->lead.command);
    add_text(rows, "category", groups->functions->list.items[group->lead.function].category);
    add_fields(rows, "keys", false);
    add_fields(rows, "counters", true);
    json_close(&rows->json, rows->as_json ? '}' : '\n');
    writer_drain(rows->out);
}

void rows_end(struct rows *rows)
{
    if (rows->as_json)
        buf_add_string(&rows->out->buf, "\n]}\n");
    intern_free(&rows->names);
    ARRAY_FREE(rows->named);
    buf_free(&rows->text);
}
