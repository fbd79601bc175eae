/* A merged row is the line of its hottest member with some cells replaced, which keeps every
   dialect's layout without knowing it.  */
#include "merge/tally.h"

#include "base/text.h"
#include "filter/fit.h"
#include "formats/number.h"

#define UNKNOWN SPAN("?")
#define SEVERAL SPAN("*")

struct table_writer {
    struct tally *tally;
    struct name_cache *names;
    struct writer *out;
    struct groups groups;
    struct fit fit;
    ARRAY(int64_t) running; /* the values of the groups so far */
    struct row row;
    struct buf cell;
};

static struct span name_in_cell(struct table_writer *writer, size_t rank, enum role role,
                                const struct mention *mention, bool *keep_tail)
{
    bool merged = writer->groups.list.items[rank].rows > 1;
    *keep_tail = true;
    if (role == ROLE_SYMBOL) {
        *keep_tail = writer->groups.functions->grouping == BY_FUNCTION &&
                     !span_starts(mention->tail, "+0x") &&
                     (!merged || mention->symbol.form != FORM_PERF);
        return writer->groups.list.items[rank].label;
    }
    if (role == ROLE_REMARK && merged) {
        *keep_tail = false;
        return UNKNOWN;
    }
    return cuts_spell(&writer->tally->cuts, writer->names, mention);
}

static void measure_row(struct table_writer *writer, size_t rank)
{
    struct tally *tally = writer->tally;
    struct line line;
    table_read(&tally->table, tally->members.items[writer->groups.list.items[rank].hottest].line,
               &line, &writer->row);
    const struct mention *mention = writer->row.mentions.items;
    ARRAY_EACH (column, tally->table.columns) {
        if (!column->has_symbols)
            continue;
        bool keep_tail;
        struct span name = name_in_cell(writer, rank, column->role, mention, &keep_tail);
        fit_measure(&writer->fit, &line, mention++, name, keep_tail);
    }
}

static void set_cell(const struct table_writer *writer, struct editor *editor, size_t index,
                     struct span text)
{
    const struct table *table = &writer->tally->table;
    const struct column *column = &table->columns.items[index];
    struct span old = writer->row.cells.items[index].text;
    if (column->right_aligned) {
        editor_set_right(editor, old, text);
    } else if (!table->ruled && column->width && old.len >= column->width) {
        /* opreport's cell had overflowed.  */
        editor_replace(editor, old, text);
        editor_pad(editor, span_end(old),
                   (ptrdiff_t)column->width - 1 - (ptrdiff_t)text_width(text), 1);
    } else {
        editor_set_left(editor, old, text);
    }
}

static void set_number(struct table_writer *writer, struct editor *editor, size_t index,
                       int64_t value)
{
    const struct table *table = &writer->tally->table;
    const struct column *column = &table->columns.items[index];
    const struct cell *old = &writer->row.cells.items[index];
    struct span model = writer->tally->columns.items[index].model;
    if (value == old->value)
        return;
    writer->cell.len = 0;
    if (table->dialect->write_share && column->decimals)
        table->dialect->write_share(&writer->cell, value, model.len ? model : old->text);
    else
        number_write_like(&writer->cell, value, column->decimals, model.len ? model : old->text);
    set_cell(writer, editor, index, buf_span(&writer->cell));
}

static void set_running(struct table_writer *writer, struct editor *editor, size_t index)
{
    const struct table *table = &writer->tally->table;
    const struct column *column = &table->columns.items[index];
    size_t added = table_find_column(
        table, column->role == ROLE_RUNNING_COUNT ? ROLE_COUNT : ROLE_SHARE, column->event);
    if (added != NO_COLUMN)
        set_number(writer, editor, index, tally_value(writer->tally, writer->running.items, added));
}

static void write_cell(struct table_writer *writer, struct editor *editor,
                       const struct group *group, size_t index)
{
    enum role role = writer->tally->table.columns.items[index].role;
    if (role == ROLE_RUNNING_COUNT || role == ROLE_RUNNING_SHARE) {
        if (!group->lead.vanished)
            set_running(writer, editor, index);
    } else if (group->rows == 1 ||
               (group->lead.vanished && (role == ROLE_SHARE || role == ROLE_RATIO))) {
        return;
    } else if (role_is_added(role)) {
        set_number(writer, editor, index,
                   tally_value(writer->tally, groups_values(&writer->groups, group), index));
    } else if (role == ROLE_IMAGE && group->several_images) {
        set_cell(writer, editor, index, SEVERAL);
    } else if (role == ROLE_RATIO || role == ROLE_REMARK || role == ROLE_ADDRESS ||
               (role == ROLE_PLACE && group->several_places)) {
        if (writer->row.cells.items[index].text.len)
            set_cell(writer, editor, index, UNKNOWN);
    }
}

static void end_line(struct table_writer *writer, struct editor *editor, const struct line *line)
{
    struct buf *out = &writer->out->buf;
    editor_end(editor);
    buf_set(&writer->cell, span_without_newline(span_from(buf_span(out), editor->start)));
    out->len = editor->start;
    add_printable_in_colour(out, buf_span(&writer->cell));
    buf_add_string(out, span_ends(line->raw, "\r\n") ? "\r\n" : "\n");
    writer_drain(writer->out);
}

static void write_row(struct table_writer *writer, size_t rank)
{
    struct tally *tally = writer->tally;
    const struct group *group = &writer->groups.list.items[rank];
    for (size_t slot = 0; slot < tally->slot_count; slot++)
        writer->running.items[slot] += groups_values(&writer->groups, group)[slot];

    struct line line;
    table_read(&tally->table, tally->members.items[group->hottest].line, &line, &writer->row);
    struct editor editor = editor_begin(&writer->out->buf, &line);
    const struct mention *mention = writer->row.mentions.items;
    for (size_t i = 0; i < writer->row.cells.count; i++) {
        if (!tally->table.columns.items[i].has_symbols) {
            write_cell(writer, &editor, group, i);
            continue;
        }
        if (group->rows > 1 && mention->lead.len)
            editor_set_left(&editor, mention->lead, UNKNOWN);
        bool keep_tail;
        struct span name =
            name_in_cell(writer, rank, tally->table.columns.items[i].role, mention, &keep_tail);
        fit_replace(&writer->fit, &editor, &writer->row, mention++, name, keep_tail);
    }
    end_line(writer, &editor, &line);
}

/* A detail's share was of its own row, and is now of the merged one.  */
static void reshare_detail(struct table_writer *writer, struct editor *editor,
                           const struct group *group)
{
    const struct tally *tally = writer->tally;
    for (size_t i = 0; i < writer->row.cells.count; i++) {
        enum role role = tally->table.columns.items[i].role;
        size_t basis = tally->columns.items[i].basis;
        if (role == ROLE_RUNNING_COUNT || role == ROLE_RUNNING_SHARE)
            set_cell(writer, editor, i, UNKNOWN);
        else if (basis != NO_COLUMN && !tally->details_are_global)
            set_number(writer, editor, i,
                       share_of(writer->row.cells.items[basis].value,
                                tally_value(tally, groups_values(&writer->groups, group), basis)));
    }
}

static void write_attached(struct table_writer *writer, const struct group *group, uint32_t id)
{
    struct tally *tally = writer->tally;
    const struct member *member = &tally->members.items[id];
    struct line line;
    /* The row tells the dialect which image its call chains are in.  */
    if (member->first_attached)
        table_read(&tally->table, member->line, &line, &writer->row);
    for (uint32_t next = member->first_attached; next;
         next = tally->attached.items[next - 1].next) {
        enum line_kind kind =
            table_read(&tally->table, tally->attached.items[next - 1].line, &line, &writer->row);
        struct editor editor = editor_begin(&writer->out->buf, &line);
        if (group->rows > 1 && kind == LINE_DETAIL)
            reshare_detail(writer, &editor, group);
        if (group->rows > 1 && tally->chains_are_relative && writer->row.chain_share.len)
            editor_replace(&editor, writer->row.chain_share, SPAN("?%"));
        ARRAY_EACH (mention, writer->row.mentions)
            fit_replace(&writer->fit, &editor, &writer->row, mention,
                        cuts_spell(&writer->tally->cuts, writer->names, mention), true);
        end_line(writer, &editor, &line);
    }
}

static void write_heading(struct table_writer *writer)
{
    struct table *table = &writer->tally->table;
    size_t lines_read = table->lines_read;
    table_rewind(table);
    for (struct span rest = buf_span(&writer->tally->heading); rest.len;) {
        struct line line;
        table_read(table, span_take_line(&rest), &line, &writer->row);
        fit_write_heading(&writer->fit, &line, &writer->row, &writer->out->buf);
    }
    table->lines_read = lines_read;
}

void tally_write(struct tally *tally, struct functions *functions, struct name_cache *names,
                 struct writer *out)
{
    struct table_writer writer = {tally, names, out, tally_group(tally, functions),
                                  .fit = {.table = &tally->table}};
    groups_label(&writer.groups, &names->spelling);
    ARRAY_REACH(writer.running, tally->slot_count);
    for (size_t rank = 0; rank < writer.groups.list.count && fit_is_needed(&tally->table); rank++)
        measure_row(&writer, rank);
    write_heading(&writer);
    for (size_t rank = 0; rank < writer.groups.list.count; rank++) {
        const struct group *group = &writer.groups.list.items[rank];
        write_row(&writer, rank);
        for (uint32_t id = group->first; id != NO_ID && tally->attached.count;
             id = writer.groups.members.items[id].next)
            write_attached(&writer, group, id);
    }

    groups_free(&writer.groups);
    fit_free(&writer.fit);
    ARRAY_FREE(writer.running);
    row_free(&writer.row);
    buf_free(&writer.cell);
}
