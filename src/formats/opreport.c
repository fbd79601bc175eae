/* opreport -l.  Cells are left-aligned and padded; one that overflows is followed by a single
   blank; and the symbol is last.  */
#include "formats/dialects.h"

#include "base/limits.h"
#include "formats/number.h"

enum { PLACE_WIDTH = 28, IMAGE_WIDTH = 25, ADDRESS_DIGITS = 8 };

static const char call_graph[] = "a call graph's rows cannot be added; run opreport -l without -c";

static const struct opreport_title {
    const char *text;
    enum role role;
    size_t width;
} titles[] = {
    {"vma", ROLE_ADDRESS, 0},
    {"samples", ROLE_COUNT, 0},
    {"cum. samples", ROLE_RUNNING_COUNT, 0},
    {"%", ROLE_SHARE, 0},
    {"cum. %", ROLE_RUNNING_SHARE, 0},
    {"diff %", ROLE_RATIO, 0},
    {"linenr info", ROLE_PLACE, PLACE_WIDTH},
    {"image name", ROLE_IMAGE, IMAGE_WIDTH},
    {"app name", ROLE_COMMAND, IMAGE_WIDTH},
    {"symbol name", ROLE_SYMBOL, 0},
    /* opstack, in 0.8.  */
    {"self", ROLE_COUNT, 0},
    {"child", ROLE_RATIO, 0},
};

static void read_preamble(struct preamble *preamble, struct span text)
{
    if (span_starts(text, "CPU: ")) {
        preamble_free(preamble);
    } else if (span_take(&text, "Counted ")) {
        *ARRAY_PUSH(preamble->events) = arena_copy(&preamble->texts, span_take_word(&text));
    } else if (span_take(&text, "Samples on ") || span_take(&text, "Processes with a ")) {
        if (!preamble->has_instances)
            preamble->events.count = 0;
        preamble->has_instances = true;
        *ARRAY_PUSH(preamble->events) = arena_copy(&preamble->texts, text);
    }
}

static void add_column(struct table *table, enum role role)
{
    const struct opreport_title *title = titles;
    while (title->role != role)
        title++;
    struct column before = table->columns.count ? ARRAY_LAST(table->columns) : (struct column){0};
    struct column *column = table_add_column(table, span_of(title->text), role);
    column->width = title->width;
    column->right_aligned = role == ROLE_SHARE || role == ROLE_RUNNING_SHARE;
    if (role_is_number(role))
        column->event = before.event + (role == ROLE_COUNT && role_is_number(before.role));
}

static bool open_table(struct table *table, struct span text)
{
    text = span_trim(text);
    if (!span_ends(text, "symbol name"))
        return false;
    bool is_opstack = span_starts(text, "self");
    while (text.len && table->columns.count <= LIMIT_COLUMNS) {
        size_t i = 0;
        while (i < COUNT_OF(titles) && !span_take(&text, titles[i].text))
            i++;
        if (i == COUNT_OF(titles) || (titles[i].role == ROLE_SYMBOL) != (text.len == 0))
            return false;
        /* Without an image column, each application is its own image.  */
        bool is_image =
            titles[i].role == ROLE_COMMAND && table_find_column(table, ROLE_IMAGE, 0) == NO_COLUMN;
        add_column(table, is_image ? ROLE_IMAGE : titles[i].role);
        span_take_while(&text, is_blank);
    }
    if (is_opstack)
        table->unmergeable = table->uncountable = call_graph;
    return table_find_column(table, ROLE_COUNT, 0) != NO_COLUMN;
}

static bool could_be_signature(struct span text)
{
    return span_find(text, '(') || span_find(text, '<') || span_search(text, "::") ||
           span_starts(text, "anonymous symbol");
}

/* The rest of a word, and any remark in brackets that belongs to the cell.  */
static void take_overflow(struct span *rest, struct span cell_start)
{
    if (span_starts(cell_start, "(no location") || span_starts(cell_start, "anon (")) {
        const char *close = span_find(cell_start, ')');
        if (close && close >= rest->ptr)
            *rest = span_between(close, span_end(*rest));
    }
    span_take_while(rest, is_not_blank);
    span_take(rest, " (deleted)");
}

/* Take a text cell that more cells follow.  */
static struct span take_text(struct span *text, size_t width, bool collapsed)
{
    struct span rest = *text;
    size_t gap = gap_position(rest);
    if (gap < width && gap < rest.len) {
        rest = span_from(rest, gap);
    } else {
        if (!collapsed && span_find(span_from(rest, width - 1), ' '))
            rest = span_from(rest, width - 1);
        take_overflow(&rest, *text);
    }
    struct span cell = span_trim(span_between(text->ptr, rest.ptr));
    *text = span_trim(rest);
    return cell;
}

static bool take_counters(const struct table *table, struct span *text, struct row *row)
{
    ARRAY_EACH (column, table->columns) {
        if (!role_is_number(column->role) && column->role != ROLE_ADDRESS)
            break;
        struct span word = span_take_word(text);
        bool vanished = column->role != ROLE_COUNT && span_is(word, "---");
        row->vanished |= vanished;
        if (!word.len || (!row_add_cell(table, row, word) && !vanished))
            return false;
    }
    *text = span_trim(*text);
    return true;
}

static enum line_kind read_detail(const struct table *table, struct span rest, struct row *row)
{
    while (row->cells.count < table->columns.count) {
        bool is_place = table->columns.items[row->cells.count].role == ROLE_PLACE;
        row_add_cell(table, row, is_place ? rest : span_from(rest, rest.len));
    }
    return LINE_DETAIL;
}

static enum line_kind read_broken(struct span text, struct row *row)
{
    row_mention(row, (struct symbol){span_drop_word(&text), UNCLEAR_IMAGE, FORM_RAW}, NO_SLOT);
    return LINE_BROKEN;
}

static enum line_kind read_line(struct table *table, struct span text, struct row *row)
{
    if (table->headed && table->lines_read == 0)
        return LINE_HEADING;
    if (span_starts(text, "-----") && span_all(span_trim(text), is_dash) && text.len >= 79) {
        if (table->lines_read > 1 && !table->unmergeable)
            return LINE_OUTSIDE;
        table->unmergeable = call_graph;
        return LINE_ATTACHED;
    }

    struct span rest = text, first = text;
    if (!take_counters(table, &rest, row))
        return span_all(span_take_word(&first), is_digit) && !span_search(text, "ticks total")
                   ? read_broken(text, row)
                   : LINE_OUTSIDE;
    bool indented = is_blank(text.ptr[0]);
    bool has_place = table_find_column(table, ROLE_PLACE, 0) != NO_COLUMN;
    if (table->columns.items[0].role == ROLE_ADDRESS && !table->unmergeable &&
        (!rest.len || (indented && has_place)))
        return read_detail(table, rest, row);

    bool collapsed = gap_position(span_trim(text)) == span_trim(text).len;
    while (row->cells.count + 1 < table->columns.count)
        row_add_cell(table, row,
                     take_text(&rest, table->columns.items[row->cells.count].width, collapsed));
    struct span symbol = rest;
    span_drop(&symbol, " [self]");
    if (!symbol.len ||
        (span_find(symbol, ' ') && !could_be_signature(symbol) && symbol.ptr[0] != '/'))
        return read_broken(text, row);
    row_add_cell(table, row, rest);
    row_mention(row, (struct symbol){symbol, row_image(table, row), FORM_RAW}, 0)->tail =
        span_from(rest, symbol.len);
    return indented && table->unmergeable ? LINE_ATTACHED : LINE_ROW;
}

/* "23.9755", "100.000" or "5.2e-04"; a share of nothing is a bare 0.  */
static bool is_share(struct span word)
{
    int64_t value;
    return word.len >= 6 && word.len <= 7 && is_digit(word.ptr[0]) && is_digit(span_last(word)) &&
           !span_all(word, is_digit) && number_read(word, SHARE_DECIMALS, &value);
}

/* A count and then a share, or a share that has lost its count.  */
static bool resembles_row(struct span text)
{
    for (struct span word, last = NO_TEXT; (word = span_take_word(&text)).len; last = word) {
        struct span whole = word;
        if ((!last.len || is_digit(span_last(last))) && is_share(word) &&
            (span_drop_while(&whole, is_digit).len == 4 || span_starts(word, "100.")))
            return true;
    }
    return false;
}

static bool word_fits(struct span word, enum role role, bool *seen_share)
{
    if (role == ROLE_COUNT || role == ROLE_RUNNING_COUNT)
        return span_all(word, is_digit);
    if (role == ROLE_RATIO)
        return is_one_of(span_at(word, 0), "+-") || span_is(word, "0");
    *seen_share |= is_share(word);
    return is_share(word) || span_is(word, "0") || span_is(word, "---");
}

/* Add a column for each counter, if all of them repeat PATTERN.  */
static bool infer_counters(struct table *table, struct span *text, const enum role *pattern)
{
    size_t before = table->columns.count;
    struct span rest = *text;
    bool seen_share = false, fits = true;
    while (fits && is_one_of(span_at(span_trim(rest), 0), "0123456789+-") &&
           table->columns.count <= LIMIT_COLUMNS) {
        for (const enum role *role = pattern; fits && *role != ROLE_SYMBOL; role++) {
            fits = word_fits(span_take_word(&rest), *role, &seen_share);
            add_column(table, *role);
        }
    }
    if (fits && seen_share)
        *text = span_trim(rest);
    else
        table->columns.count = before;
    return fits && seen_share;
}

static bool infer_any_counters(struct table *table, struct span *text)
{
    static const enum role patterns[][5] = {
        {ROLE_COUNT, ROLE_SHARE, ROLE_SYMBOL},
        {ROLE_COUNT, ROLE_RUNNING_COUNT, ROLE_SHARE, ROLE_RUNNING_SHARE, ROLE_SYMBOL},
        {ROLE_COUNT, ROLE_SHARE, ROLE_RATIO, ROLE_SYMBOL},
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (infer_counters(table, text, patterns[i]))
            return true;
    return false;
}

/* opreport -n prints bare rows.  */
static bool infer(struct table *table, struct span text)
{
    struct span rest = span_trim(text), after_first = rest;
    bool collapsed = gap_position(rest) == rest.len;
    struct span first = span_take_word(&after_first);
    if (!span_all(first, is_hex))
        return false;
    if (!infer_any_counters(table, &rest)) {
        add_column(table, ROLE_ADDRESS);
        rest = after_first;
        if (first.len < ADDRESS_DIGITS || !infer_any_counters(table, &rest))
            return false;
    }
    /* opannotate's gutter, or a detail row.  */
    if (!rest.len || rest.ptr[0] == ':')
        return false;

    struct span ahead = rest;
    struct place place;
    struct span cell = take_text(&ahead, PLACE_WIDTH, collapsed);
    if (span_starts(cell, "(no location") || place_parse(cell, &place)) {
        add_column(table, ROLE_PLACE);
        rest = ahead;
    }
    for (enum role role = ROLE_IMAGE; role <= ROLE_COMMAND; role++) {
        ahead = rest;
        cell = take_text(&ahead, IMAGE_WIDTH, collapsed);
        span_drop(&cell, " (deleted)");
        if (!ahead.len || span_is(ahead, "[self]") ||
            (could_be_signature(cell) && !span_starts(cell, "anon (")))
            break;
        add_column(table, role);
        rest = ahead;
    }
    add_column(table, ROLE_SYMBOL);
    return rest.len > 0;
}

static void write_share(struct buf *out, int64_t share, struct span model)
{
    size_t start = out->len;
    double percent = (double)share / ONE_PERCENT;
    if (share == 0)
        buf_add_char(out, '0');
    else
        buf_printf(out, percent <= 0.001 ? "%.1e" : percent >= 99.99995 ? "%.3f" : "%.4f", percent);
    char *point = memchr(out->ptr + start, '.', out->len - start);
    if (point && span_find(model, ','))
        *point = ',';
}

const struct cue opreport_row_cues[] = {
    {{".,", DIGITS, DIGITS, DIGITS}}, {{DIGITS, "e", "-", "0"}}, {{0}}};

const struct dialect opreport_dialect = {
    .cues = (const struct cue[]){{{"y", "m", "b", "o"}}, {{0}}}, /* "symbol name" */
    .gap = 1,
    .shares_from_counts = true,
    .read_preamble = read_preamble,
    .open = open_table,
    .infer = infer,
    .read = read_line,
    .resembles_row = resembles_row,
    .write_share = write_share,
};
