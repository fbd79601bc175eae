/* mlprof, today's and that of 1999.  In both the name is first.  */
#include "formats/dialects.h"

#include "base/limits.h"
#include "formats/number.h"

enum { SECONDS_DECIMALS = 2, EARLY_SHARE_WIDTH = 6 };

static void read_preamble(struct preamble *preamble, struct span text)
{
    if (is_digit(span_at(span_take_word(&text), 0)) && span_starts(text, " bytes allocated"))
        preamble->is_of_bytes = true;
}

/* A share that no prose follows, or the raw figure after one.  */
static bool resembles_row(struct span text)
{
    struct span word = span_drop_word(&text), name = text;
    bool has_raw = span_starts(word, "(") && is_digit(span_at(word, 1));
    if (has_raw)
        word = span_drop_word(&text);
    int64_t value;
    if (!span_ends(word, "%") || !number_read(word, SHARE_DECIMALS, &value))
        return has_raw && (!word.len || span_ends(word, "%"));
    span_take_word(&name);
    return has_raw || (word.len > strlen("10%") && (span_ends(text, "  ") || !span_trim(name).len));
}

/* "function cur", with "stack GC" for -profile-stack, and "raw" after each for -raw.  */
static bool open_table(struct table *table, struct span text)
{
    struct span first = span_take_word(&text), second = span_take_word(&text);
    if (!span_is(first, "function") || !span_is(second, "cur") || second.ptr[-1] != ' ')
        return false;
    table_add_column(table, first, ROLE_SYMBOL);
    table_add_column(table, second, ROLE_SHARE);
    for (struct span word;
         (word = span_take_word(&text)).len && table->columns.count <= LIMIT_COLUMNS;) {
        if (!span_is(word, "raw") && !span_is(word, "stack") && !span_is(word, "GC"))
            return false;
        bool is_own = span_is(word, "raw") && table->columns.count == 2;
        table_add_column(table, word, is_own ? ROLE_COUNT : ROLE_RATIO);
    }
    return true;
}

/* Split TEXT into its name and a counter for each further column.  */
static bool split_row(const struct table *table, struct span text, struct row *row)
{
    struct span name = text;
    for (size_t i = 1; i < table->columns.count; i++)
        span_drop_word(&name);
    struct span counters = span_from(text, name.len);
    name = span_trim(name);
    row_add_cell(table, row, name);
    for (struct span word; (word = span_take_word(&counters)).len;)
        if (!row_add_cell(table, row, word))
            return false;
    return name.len && row->cells.count == table->columns.count &&
           span_ends(row->cells.items[1].text, "%");
}

static void mention_name(struct row *row, struct span symbol, enum symbol_form form, size_t room)
{
    struct span cell = row->cells.items[0].text;
    struct mention *mention = row_mention(row, (struct symbol){symbol, NO_TEXT, form}, 0);
    mention->tail = span_from(cell, symbol.len);
    mention->room = room;
}

/* -show-line adds "  prog.sml: 11".  */
static struct span take_place(struct span *name)
{
    struct place place;
    if (!place_parse(*name, &place))
        return NO_TEXT;
    size_t length = gap_position(*name);
    struct span whole = *name, first = *name;
    *name = length < name->len ? span_head(*name, length) : span_take_word(&first);
    return span_trim(span_from(whole, name->len));
}

static enum line_kind read_line(struct table *table, struct span text, struct row *row)
{
    struct span rest = text, first = span_take_word(&rest);
    bool is_ruler = table->lines_read == 1 && span_all(first, is_dash);
    if (is_ruler && span_find(text, '%'))
        return LINE_BROKEN;
    if (is_ruler)
        table->columns.items[0].width = first.len;
    if (is_ruler || table->lines_read == 0) {
        row_mention(row, (struct symbol){.text = first}, 0);
        return LINE_HEADING;
    }
    size_t raw = table_find_column(table, ROLE_COUNT, 0);
    if (raw != NO_COLUMN && table->lines_read <= 2 && span_search(text, "s)"))
        table->columns.items[raw].decimals = SECONDS_DECIMALS;
    if (!split_row(table, text, row))
        return span_find(text, '%') ? LINE_BROKEN : LINE_OUTSIDE;
    struct span name = row->cells.items[0].text;
    row->place = take_place(&name);
    /* mlprof has already added up the copies of each definition.  */
    row->unique = !row->place.len;
    mention_name(row, name, FORM_SOURCE, table->columns.items[0].width);
    return LINE_ROW;
}

static bool open_early(struct table *table, struct span text)
{
    if (!span_take_while(&text, is_digit).len || !span_is(span_trim(text), "ticks total"))
        return false;
    table_add_column(table, SPAN("function"), ROLE_SYMBOL);
    table_add_column(table, SPAN("%"), ROLE_SHARE);
    return true;
}

static enum line_kind read_early(struct table *table, struct span text, struct row *row)
{
    if (table->lines_read == 0)
        return LINE_HEADING;
    text = span_trim(text);
    if (!split_row(table, text, row))
        return LINE_OUTSIDE;
    struct span name = row->cells.items[0].text;
    size_t room =
        text.len > name.len + EARLY_SHARE_WIDTH ? text.len - EARLY_SHARE_WIDTH - 1 : name.len;
    span_drop(&name, " (C function)");
    mention_name(row, name, FORM_RAW, room);
    return LINE_ROW;
}

const struct dialect mlprof_dialect = {.cues = (const struct cue[]){{{" ", "c", "u", "r"}}, {{0}}},
                                       .language = "mlprof",
                                       .gap = 1,
                                       .open = open_table,
                                       .read_preamble = read_preamble,
                                       .read = read_line,
                                       .resembles_row = resembles_row};

const struct dialect early_mlprof_dialect = {
    .cues = (const struct cue[]){{{"k", "s", " ", "t"}}, {{0}}}, /* "ticks total" */
    .language = "mlton",
    .gap = 1,
    .open = open_early,
    .read = read_early,
    .resembles_row = resembles_row};
