/* gprof's flat profile and call graph, where the name is last, and its index.  */
#include "formats/dialects.h"

enum { SECONDS_DECIMALS = 2, ALWAYS_PRINTED = 3, FLAT_COUNTERS = 6 };

static bool take_words(struct span *text, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!span_is(span_take_word(text), words[i]))
            return false;
    return true;
}

/* The heading has two lines, and this is the second.  */
static bool open_flat(struct table *table, struct span text)
{
    static const char *const words[] = {"time", "seconds", "seconds", "calls"};
    if (!take_words(&text, words, COUNT_OF(words)) || !span_search(text, "/call") ||
        !span_ends(span_trim(text), "name"))
        return false;
    table_add_column(table, SPAN("% time"), ROLE_SHARE);
    table_add_column(table, SPAN("cumulative"), ROLE_RUNNING_COUNT)->decimals = SECONDS_DECIMALS;
    table_add_column(table, SPAN("self seconds"), ROLE_COUNT)->decimals = SECONDS_DECIMALS;
    table_add_column(table, SPAN("calls"), ROLE_RATIO);
    table_add_column(table, SPAN("self per call"), ROLE_RATIO);
    table_add_column(table, SPAN("total per call"), ROLE_RATIO);
    table_add_column(table, SPAN("name"), ROLE_SYMBOL);
    return true;
}

static bool is_counter_char(int c)
{
    return is_digit(c) || is_one_of(c, ".,/+?");
}

static struct span take_counter(struct span *text)
{
    struct span rest = *text, word = span_take_word(&rest);
    if (!span_all(word, is_counter_char))
        return span_head(*text, 0);
    *text = rest;
    return word;
}

static enum line_kind read_flat(struct table *table, struct span text, struct row *row)
{
    if (table->lines_read == 0)
        return LINE_HEADING;
    for (size_t i = 0; i < FLAT_COUNTERS; i++) {
        struct span word = take_counter(&text);
        if ((!word.len && i < ALWAYS_PRINTED) || !row_add_cell(table, row, word))
            return i ? LINE_BROKEN : LINE_OUTSIDE;
    }
    struct span name = span_trim(text);
    row_add_cell(table, row, name);
    /* gprof -l adds the place.  */
    struct span symbol = name;
    if (span_ends(name, ")") && span_search(name, " @ "))
        symbol = span_take_word(&text);
    row_mention(row, (struct symbol){symbol, NO_TEXT, FORM_RAW}, 0)->tail =
        span_from(name, symbol.len);
    return name.len ? LINE_ROW : LINE_BROKEN;
}

static bool has_two_decimals(struct span word)
{
    return span_drop_while(&word, is_digit).len == SECONDS_DECIMALS &&
           (span_drop(&word, ".") || span_drop(&word, ",")) && span_all(word, is_digit);
}

static bool resembles_flat_row(struct span text)
{
    size_t run = 0;
    for (struct span word; run < ALWAYS_PRINTED && (word = span_take_word(&text)).len;)
        run = has_two_decimals(word) ? run + 1 : 0;
    return run == ALWAYS_PRINTED;
}

static bool open_graph(struct table *table, struct span text)
{
    static const char *const words[] = {"index", "%", "time", "self", "children", "called", "name"};
    struct span rest = text;
    if (!take_words(&rest, words, COUNT_OF(words)) || !span_search(text, "% time"))
        return false;
    table_add_column(table, SPAN("name"), ROLE_SYMBOL);
    return true;
}

/* It has no rows to count: the flat profile has the same samples.  */
static enum line_kind read_graph(struct table *table, struct span text, struct row *row)
{
    if (table->lines_read == 0)
        return LINE_HEADING;
    text = span_trim(text);
    if (span_all(text, is_dash) || span_is(text, "<spontaneous>"))
        return LINE_ATTACHED;
    if (!span_ends(text, "]"))
        return LINE_OUTSIDE;
    if (span_starts(text, "["))
        span_take_word(&text);
    while (take_counter(&text).len)
        continue;
    row_mention(row, (struct symbol){span_take_word(&text), NO_TEXT, FORM_RAW}, NO_SLOT);
    return LINE_ATTACHED;
}

/* "[7]", or "(7)" for a function that the graph leaves out.  */
static bool is_index_number(struct span word)
{
    return ((span_take(&word, "[") && span_drop(&word, "]")) ||
            (span_take(&word, "(") && span_drop(&word, ")"))) &&
           span_all(word, is_digit);
}

/* The index has three entries to a line.  Only a line with several has columns to keep.  */
static bool is_index_line(struct span text)
{
    if (!is_index_number(span_take_word(&text)) || !span_take_word(&text).len)
        return false;
    struct span next = span_take_word(&text);
    return is_index_number(next) ||
           (span_starts(next, "(") && is_index_number(span_take_word(&text)));
}

static bool infer_index(struct table *table, struct span text)
{
    if (is_index_line(text))
        table_add_column(table, SPAN("name"), ROLE_SYMBOL);
    return table->columns.count > 0;
}

static enum line_kind read_index(struct table *table, struct span text, struct row *row)
{
    (void)table;
    if (!is_index_line(text))
        return LINE_OUTSIDE;
    for (struct span word; (word = span_take_word(&text)).len;) {
        if (!is_index_number(word))
            continue;
        struct span symbol = span_take_word(&text), rest = text, file = span_take_word(&rest);
        struct mention *mention = row_mention(row, (struct symbol){symbol, NO_TEXT, FORM_RAW}, 0);
        if (span_starts(file, "(") && !is_index_number(file))
            mention->tail = span_between(span_end(symbol), span_end(file));
    }
    return LINE_ATTACHED;
}

const struct dialect gprof_flat_dialect = {
    .cues = (const struct cue[]){{{"/", "c", "a", "l"}}, {{0}}}, /* "ms/call" */
    .gap = 1,
    .open = open_flat,
    .read = read_flat,
    .resembles_row = resembles_flat_row};

const struct dialect gprof_graph_dialect = {
    .cues = (const struct cue[]){{{"%", " ", "t", "i"}}, {{0}}}, /* "% time" */
    .gap = 1,
    .open = open_graph,
    .read = read_graph};

const struct dialect gprof_index_dialect = {.gap = 1, .infer = infer_index, .read = read_index};
