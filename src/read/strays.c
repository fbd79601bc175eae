#include "read/strays.h"

static const char stray_heading[] =
    "this looks like the heading of a table, but is none; " LIKELY_DAMAGE;
static const char stray_row[] =
    "this looks like a row, but is in no table; if nothing above it was left out, " LIKELY_DAMAGE;

static bool is_number_char(int c)
{
    return is_digit(c) || c == '.' || c == ',';
}

static void note_bare_number(struct strays *strays, size_t line, struct span text)
{
    text = span_trim(text);
    if (is_digit(span_at(text, 0)) && span_all(text, is_number_char))
        strays->bare_number_line = line;
}

static bool follows(size_t line, size_t earlier)
{
    return earlier && earlier + 1 == line;
}

/* What is left of a row that was wrapped within its first number is still a row.  */
struct damage strays_note_in_table(struct strays *strays, size_t line, enum line_kind kind,
                                   struct span text)
{
    if (kind != LINE_ROW) {
        note_bare_number(strays, line, text);
        return (struct damage){0};
    }
    strays->row_line = line;
    return (struct damage){follows(line, strays->bare_number_line) ? line - 1 : 0,
                           "this looks like the start of the next row; " LIKELY_DAMAGE};
}

static bool is_share(struct span word)
{
    bool has_sign = span_drop(&word, "%");
    /* opreport's smallest are like "5.1e-04".  */
    if (word.len == strlen("5.1e-04") && span_starts(span_from(word, 3), "e-0"))
        return is_digit(word.ptr[0]);
    size_t decimals = span_drop_while(&word, is_digit).len;
    return decimals >= 2U - has_sign && (span_drop(&word, ".") || span_drop(&word, ",")) &&
           is_digit(span_last(word)) && (has_sign || span_all(word, is_digit));
}

bool strays_within_row(const struct table *table, const struct row *row)
{
    for (size_t i = 0; i < row->cells.count; i++) {
        struct span rest = row->cells.items[i].text;
        enum role role = table->columns.items[i].role;
        if (role != ROLE_SYMBOL && role != ROLE_PLACE && i + 1 < row->cells.count)
            continue;
        /* Only between other words: a command may be "python 3.11", and IPC is "0.87 [ 11.1%]".  */
        for (span_take_field(&rest, ' '); span_find(rest, ' ');)
            if (is_share(span_take_word(&rest)) && span_trim(rest).len)
                return true;
    }
    return false;
}

static void note_row(struct strays *strays, struct stray_row row)
{
    ARRAY_EACH (earlier, strays->rows)
        if (earlier->dialect == row.dialect)
            return;
    *ARRAY_PUSH(strays->rows) = row;
}

struct damage strays_note(struct strays *strays, size_t line, struct span text, bool is_explained)
{
    if (!strays->heading_line && table_resembles_heading(text)) {
        strays->heading_line = line;
        strays->heading_is_explained = is_explained;
    }
    note_bare_number(strays, line, text);
    const struct dialect *dialect = table_resembles_row(text);
    if (dialect)
        note_row(strays, (struct stray_row){dialect, line, is_explained});
    /* A warning that is printed into a row starts with a capital.  */
    struct span rest = span_trim(text);
    bool starts_with_count = is_digit(span_at(span_take_while(&rest, is_number_char), 0)) &&
                             (!rest.len || is_upper(rest.ptr[0]));
    bool is_piece =
        follows(line, strays->row_line) && (starts_with_count || could_end_symbol(text));
    return (struct damage){is_piece ? line : 0, "this looks like part of a row; " LIKELY_DAMAGE};
}

/* The columns of rows without a heading are guessed, which is wrong if they have one.  */
struct damage strays_note_table(struct strays *strays, const struct table *table)
{
    struct damage damage = {strays->heading_line, stray_heading};
    if (strays->table_end_line)
        damage = (struct damage){strays->table_end_line,
                                 "this line ends a table whose rows go on below; if no rows were "
                                 "left out, " LIKELY_DAMAGE};
    strays->heading_line = 0;
    return table->headed ? (struct damage){0} : damage;
}

struct damage strays_beside(const struct strays *strays, const struct table *table)
{
    ARRAY_EACH (row, strays->rows)
        if (row->dialect->resembles_row == table->dialect->resembles_row)
            return (struct damage){row->line, stray_row};
    return (struct damage){0};
}

struct damage strays_explain_emptiness(const struct strays *strays)
{
    if (strays->heading_line && !strays->heading_is_explained)
        return (struct damage){strays->heading_line, stray_heading};
    if (strays->rows.count && !strays->rows.items[0].is_explained)
        return (struct damage){strays->rows.items[0].line, stray_row};
    return (struct damage){0};
}

void strays_free(struct strays *strays)
{
    ARRAY_FREE(strays->rows);
}
