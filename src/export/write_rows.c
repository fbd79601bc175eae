/* JSON and CSV, as docs/merging.md specifies them.  */
#include "export/writers.h"

#include "base/text.h"
#include "formats/number.h"
#include "retable/groups.h"

#include <ctype.h>

enum { EXPORT_VERSION = 1 };
enum field_kind { FIELD_KEY, FIELD_COUNTER };

struct exporter {
    struct labeler *labeler;
    struct writer *out;
    bool as_json;
    struct intern fields;          /* the names of all tables' sort keys and counters */
    ARRAY(uint32_t) column_fields; /* of the table at hand; NO_ID if the column has none */
    ARRAY(size_t) field_columns;   /* the reverse */
    size_t rows_written;

    /* The row at hand.  */
    struct groups groups;
    const struct group *group;
    struct row row;
    struct buf text;
};

static bool is_exported(enum role role)
{
    return role == ROLE_KEY || role == ROLE_SOURCE_LINE || role == ROLE_RATIO ||
           role_is_added(role);
}

/* "cpu-clock samples", "page-faults percent", "cpu".  */
static void name_field(const struct table *table, const struct column *column, struct buf *out)
{
    buf_set(out, role_is_number(column->role) ? table_event_name(table, column->event) : NO_TEXT);
    if (out->len)
        buf_add_char(out, ' ');
    struct span title = column->role == ROLE_SHARE ? SPAN("percent") : column->title;
    for (size_t i = 0; i < title.len; i++)
        buf_add_char(out, tolower(span_at(title, i)));
}

static void assign_fields(struct exporter *exporter, const struct table *table)
{
    exporter->column_fields.count = exporter->field_columns.count = 0;
    ARRAY_EACH (column, table->columns) {
        uint32_t field = NO_ID;
        if (is_exported(column->role))
            name_field(table, column, &exporter->text);
        for (bool taken = is_exported(column->role); taken;) {
            field = intern_add(&exporter->fields,
                               role_is_number(column->role) ? FIELD_COUNTER : FIELD_KEY,
                               buf_span(&exporter->text));
            while (exporter->field_columns.count <= field)
                *ARRAY_PUSH(exporter->field_columns) = NO_COLUMN;
            if ((taken = exporter->field_columns.items[field] != NO_COLUMN))
                buf_printf(&exporter->text, " #%zu", exporter->column_fields.count + 1);
        }
        if (field != NO_ID)
            exporter->field_columns.items[field] = exporter->column_fields.count;
        *ARRAY_PUSH(exporter->column_fields) = field;
    }
}

/* Start a member of a JSON object, or a CSV cell.  */
static void begin(struct exporter *exporter, struct span name)
{
    struct buf *out = &exporter->out->buf;
    if (span_last(buf_span(out)) != '{')
        buf_add_string(out, exporter->as_json ? ", " : ",");
    if (exporter->as_json) {
        add_json_string(out, name);
        buf_add_string(out, ": ");
    }
}

static void add_nothing(struct exporter *exporter)
{
    if (exporter->as_json)
        buf_add_string(&exporter->out->buf, "null");
}

static void write_text(struct exporter *exporter, struct span name, struct span text)
{
    begin(exporter, name);
    if (!text.len)
        add_nothing(exporter);
    else
        (exporter->as_json ? add_json_string : add_csv_text)(&exporter->out->buf, text);
}

static void write_number(struct exporter *exporter, struct span name, bool known, int64_t value,
                         unsigned decimals)
{
    begin(exporter, name);
    if (known)
        number_write_plain(&exporter->out->buf, value, decimals);
    else
        add_nothing(exporter);
}

static void write_column(struct exporter *exporter, struct span name, size_t index)
{
    const struct tally *tally = exporter->groups.tally;
    const struct column *column = &tally->table.columns.items[index];
    const struct cell *cell = &exporter->row.cells.items[index];
    int64_t value = 0;
    if (!role_is_number(column->role)) {
        write_text(exporter, name, cell->text);
        return;
    }
    bool known = number_read(cell->text, column->decimals, &value);
    if (exporter->group->rows > 1) {
        known = role_is_added(column->role) &&
                !(exporter->group->vanished && column->role == ROLE_SHARE);
        if (known)
            value = tally_value(tally, groups_values(&exporter->groups, exporter->group), index);
    }
    write_number(exporter, name, known, value, column->decimals);
}

static void write_fields(struct exporter *exporter, enum field_kind kind, struct span name)
{
    if (exporter->as_json) {
        begin(exporter, name);
        buf_add_char(&exporter->out->buf, '{');
    }
    for (uint32_t field = 0; field < intern_count(&exporter->fields); field++) {
        size_t column = field < exporter->field_columns.count ? exporter->field_columns.items[field]
                                                              : NO_COLUMN;
        if (intern_tag(&exporter->fields, field) != kind)
            continue;
        if (column != NO_COLUMN)
            write_column(exporter, intern_text(&exporter->fields, field), column);
        else if (!exporter->as_json)
            buf_add_char(&exporter->out->buf, ',');
    }
    if (exporter->as_json)
        buf_add_char(&exporter->out->buf, '}');
}

static void write_symbols(struct exporter *exporter)
{
    const struct groups *groups = &exporter->groups;
    struct buf *list = &exporter->text;
    struct intern seen = {0};
    list->len = 0;
    for (uint32_t id = exporter->group->first; id != NO_ID; id = groups->next_member.items[id]) {
        struct span symbol = tally_key(groups->tally, id).symbol.text;
        uint32_t before = intern_count(&seen);
        if (exporter->group->member_count > 1 && intern_add(&seen, 0, symbol) < before)
            continue;
        if (list->len)
            buf_add_string(list, exporter->as_json ? ", " : " ");
        (exporter->as_json ? add_json_string : buf_add)(list, symbol);
    }
    intern_free(&seen);
    if (exporter->as_json) {
        begin(exporter, SPAN("symbols"));
        buf_add_char(&exporter->out->buf, '[');
        buf_add(&exporter->out->buf, buf_span(list));
        buf_add_char(&exporter->out->buf, ']');
    } else {
        write_text(exporter, NO_TEXT, buf_span(list));
    }
}

static void write_name(struct exporter *exporter)
{
    struct labeler *labeler = exporter->labeler;
    struct member_key key = tally_key(exporter->groups.tally, exporter->group->hottest);
    struct name name;
    label_function(labeler, key.symbol, key.place, &name);
    struct span category = label_category(labeler, key.symbol, &name);
    if (!name.place.file.len && (!place_parse(key.place, &name.place) || !name.place.line))
        name.place = (struct place){0};
    uint32_t line =
        labeler->merge == MERGE_NONE && name.branch_line ? name.branch_line : name.place.line;
    label_widen(labeler, key.symbol, key.place, &name);
    if (labeler->merge == MERGE_FILE && !span_starts(name.text, "<"))
        name.place.file = name.text;

    buf_set(&exporter->text, name.text);
    buf_add(&exporter->text, name.suffix);
    write_text(exporter, SPAN("name"), buf_span(&exporter->text));
    write_text(exporter, SPAN("file"), name.place.file);
    write_number(exporter, SPAN("line"), name.place.line != 0, line, 0);
    write_text(exporter, SPAN("image"),
               exporter->group->several_images ? NO_TEXT : key.symbol.image);
    write_text(exporter, SPAN("command"), key.command);
    write_text(exporter, SPAN("category"), category);
}

static void write_table(struct exporter *exporter, struct tally *tally, size_t number)
{
    struct buf *out = &exporter->out->buf;
    assign_fields(exporter, &tally->table);
    groups_make(&exporter->groups, tally, exporter->labeler);
    ARRAY_EACH (group, exporter->groups.list) {
        struct line line;
        exporter->group = group;
        table_read(&tally->table, tally->members.items[group->hottest].line, &line, &exporter->row);
        if (exporter->as_json)
            buf_add_string(out, exporter->rows_written++ ? ",\n{\"table\": " : "\n{\"table\": ");
        buf_add_number(out, number, 10);
        write_symbols(exporter);
        write_name(exporter);
        write_fields(exporter, FIELD_KEY, SPAN("keys"));
        write_fields(exporter, FIELD_COUNTER, SPAN("counters"));
        buf_add_char(out, exporter->as_json ? '}' : '\n');
        writer_drain(exporter->out);
    }
    groups_free(&exporter->groups);
}

static void write_tables(struct exporter *exporter, struct report *report)
{
    for (size_t i = 0; i < report->tallies.count; i++)
        write_table(exporter, &report->tallies.items[i], i + 1);
    intern_free(&exporter->fields);
    ARRAY_FREE(exporter->column_fields);
    ARRAY_FREE(exporter->field_columns);
    row_free(&exporter->row);
    buf_free(&exporter->text);
}

void write_json(struct report *report, struct labeler *labeler, struct writer *out)
{
    buf_printf(&out->buf, "{\"version\": %d, \"rows\": [", EXPORT_VERSION);
    write_tables(&(struct exporter){labeler, out, .as_json = true}, report);
    buf_add_string(&out->buf, "\n]}\n");
}

void write_csv(struct report *report, struct labeler *labeler, struct writer *out)
{
    struct exporter exporter = {labeler, out, .as_json = false};
    ARRAY_EACH (tally, report->tallies)
        assign_fields(&exporter, &tally->table);
    buf_add_string(&out->buf, "table,symbols,name,file,line,image,command,category");
    for (enum field_kind kind = FIELD_KEY; kind <= FIELD_COUNTER; kind++)
        for (uint32_t field = 0; field < intern_count(&exporter.fields); field++)
            if (intern_tag(&exporter.fields, field) == kind)
                write_text(&exporter, NO_TEXT, intern_text(&exporter.fields, field));
    buf_add_char(&out->buf, '\n');
    write_tables(&exporter, report);
}
