/* A profiler's own tables as JSON or CSV.  */
#include "merge/export.h"

#include "formats/number.h"
#include "merge/rows.h"

#include <libiberty.h>

/* One for each column, for the caller to free.  */
static struct row_field *start_table(struct rows *rows, const struct table *table)
{
    struct row_field *fields = xcalloc(table->columns.count, sizeof *fields);
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        if (column->role == ROLE_KEY || column->role == ROLE_SOURCE_LINE)
            fields[i].title = column->title;
        else if (column->role == ROLE_RATIO || role_is_added(column->role))
            fields[i] =
                (struct row_field){table_event_name(table, column->event),
                                   column->role == ROLE_SHARE ? SPAN("percent") : column->title,
                                   .is_counter = true, .decimals = column->decimals};
    }
    rows_next_table(rows, fields, table->columns.count);
    return fields;
}

static void add_table(struct rows *rows, struct tally *tally, struct functions *functions)
{
    struct row_field *fields = start_table(rows, &tally->table);
    struct groups groups = tally_group(tally, functions);
    struct row row = {0};
    ARRAY_EACH (group, groups.list) {
        struct line line;
        table_read(&tally->table, tally->members.items[group->hottest].line, &line, &row);
        for (size_t i = 0; i < row.cells.count; i++) {
            struct row_field *field = &fields[i];
            enum role role = tally->table.columns.items[i].role;
            field->text = row.cells.items[i].text;
            if (field->is_counter && group->rows == 1)
                field->is_known = number_read(field->text, field->decimals, &field->value);
            else if ((field->is_known =
                          role_is_added(role) && !(group->lead.vanished && role == ROLE_SHARE)))
                field->value = tally_value(tally, groups_values(&groups, group), i);
        }
        rows_add(rows, &groups, group, group->lead.symbol.image);
    }
    row_free(&row);
    groups_free(&groups);
    free(fields);
}

void write_table_rows(struct tally *tallies, size_t count, struct functions *functions,
                      bool as_json, struct writer *out)
{
    struct rows rows = {out, .as_json = as_json};
    for (size_t i = 0; i < count; i++)
        free(start_table(&rows, &tallies[i].table));
    rows_begin(&rows);
    for (size_t i = 0; i < count; i++)
        add_table(&rows, &tallies[i], functions);
    rows_end(&rows);
}
