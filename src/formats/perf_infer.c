/* Guesses the columns of perf report -q and perf top from one row.  Where a guess could give
   a wrong sum, the column is taken for one that cannot be added.  */
#include "formats/perf.h"

#include "base/limits.h"
#include "formats/number.h"

enum { GROUPED_SHARE_WIDTH = 8 };

/* The separator of -t comes just before the mark or, if the symbol is first, before a counter.  */
static struct span find_separator(struct span text, const char *mark)
{
    struct span before = span_between(text.ptr, mark), cells = before;
    if (!before.len) {
        before = text;
        struct span last = span_drop_word(&before);
        span_drop(&before, " ");
        if (!perf_is_percentage(last) && !span_all(last, is_digit))
            return NO_TEXT;
    } else if (!span_find(before, '%') && !span_all(span_take_word(&cells), is_digit)) {
        return NO_TEXT;
    }
    int c = span_last(before);
    return is_one_of(c, "\t!#&*+,/:;=@^|~") ? span_from(before, before.len - 1) : NO_TEXT;
}

/* A CPU's number has leading zeros, and a count has none.  */
static bool is_count(struct span cell)
{
    return span_all(cell, is_digit) && (cell.len == 1 || cell.ptr[0] != '0');
}

static bool could_be_image(struct span cell)
{
    int64_t value;
    return !span_all(cell, is_digit) && !number_read(cell, SHARE_DECIMALS, &value) &&
           !span_is(cell, "N/A") && !span_find(cell, ':') && !span_find(cell, '%');
}

struct guess {
    size_t shares, counts, events;
    bool differences, past_counters;
    const char *last_share_end;
};

static bool shares_a_heading(const struct table *table, const struct guess *guess, struct span cell)
{
    struct span between = span_between(guess->last_share_end, span_end(cell));
    return table->separator.len ? !span_find(between, table->separator.ptr[0])
                                : between.len == GROUPED_SHARE_WIDTH;
}

static void add_share(struct table *table, struct guess *guess, struct span cell)
{
    if (guess->shares && guess->shares == guess->events && shares_a_heading(table, guess, cell))
        guess->events++;
    guess->shares++;
    guess->differences |= is_one_of(cell.ptr[0], "+-");
    guess->last_share_end = span_end(cell);
    table_add_column(table, SPAN("Overhead"), ROLE_SHARE);
}

static void add_column(struct table *table, struct guess *guess, struct span cell)
{
    if (perf_find_mark(cell)) {
        size_t before = 0;
        ARRAY_EACH (column, table->columns)
            before += column->has_symbols;
        table_add_column(table, SPAN("Symbol"), before ? ROLE_KEY : ROLE_SYMBOL)->has_symbols =
            before < MOST_SYMBOL_COLUMNS;
        guess->past_counters = guess->shares + guess->counts > 0;
    } else if (perf_is_percentage(cell)) {
        add_share(table, guess, cell);
    } else if (is_count(cell) && !guess->past_counters) {
        guess->counts++;
        table_add_column(table, SPAN("Samples"), ROLE_COUNT);
    } else {
        bool is_ipc = span_starts(cell, "- ") || span_ends(cell, "%]");
        table_add_column(table, SPAN("Key"),
                         is_ipc                 ? ROLE_REMARK
                         : could_be_image(cell) ? ROLE_COMMAND
                                                : ROLE_KEY);
        guess->past_counters = guess->shares + guess->counts > 0;
    }
}

/* By default perf prints Command, Shared Object, Symbol.  */
static void choose_image(struct table *table)
{
    size_t symbol = table_find_column(table, ROLE_SYMBOL, 0), image = NO_COLUMN;
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].role == ROLE_COMMAND && (i < symbol || image == NO_COLUMN))
            image = i;
    bool has_command = false;
    for (size_t i = 0; i < table->columns.count; i++) {
        struct column *column = &table->columns.items[i];
        if (column->role == ROLE_COMMAND)
            column->role = i == image ? ROLE_IMAGE : has_command ? ROLE_KEY : ROLE_COMMAND;
        has_command |= column->role == ROLE_COMMAND;
    }
}

/* Shares come as Overhead; Children, Self; or either of those and then sys, usr.  */
static void assign_counters(struct table *table, const struct guess *guess)
{
    size_t share = 0, count = 0, events = guess->events;
    size_t own = guess->shares / events % 2 == 0 ? 1 : 0;
    ARRAY_EACH (column, table->columns) {
        if (column->role == ROLE_SHARE) {
            size_t heading = share / events;
            column->event = (uint32_t)(share++ % events);
            column->may_accumulate = !guess->differences && heading > own;
            if (guess->differences || heading > own)
                column->role = ROLE_ADDEND;
            else if (heading < own)
                *column = (struct column){SPAN("Children"), ROLE_RATIO, column->event,
                                          column->decimals, .right_aligned = true};
        } else if (column->role == ROLE_COUNT) {
            if (count >= events) {
                column->role = count < 2 * events ? ROLE_PERIOD : ROLE_KEY;
                column->title = SPAN("Period");
            }
            column->event = (uint32_t)(count++ % events);
        }
        column->right_aligned &= !table->separator.len;
    }
}

bool perf_infer(struct table *table, struct span text)
{
    const char *mark = perf_find_mark(text);
    if (!mark)
        return false;
    table->separator = find_separator(text, mark);
    /* With no gaps, only a C++ name can be told from a column that follows it.  */
    bool has_signature = span_find(span_between(mark, span_end(text)), '(') != NULL &&
                         gap_position(text) == text.len;
    struct perf_splitter splitter = perf_splitter(text, table->separator, has_signature);
    struct guess guess = {.events = 1};
    for (struct span cell;
         table->columns.count <= LIMIT_COLUMNS && perf_next_cell(&splitter, &cell);)
        add_column(table, &guess, cell);
    if (table_find_column(table, ROLE_SYMBOL, 0) == NO_COLUMN)
        return false;
    choose_image(table);
    if (guess.shares + guess.counts)
        assign_counters(table, &guess);
    else
        table->uncountable = table->unmergeable = PERF_NO_COUNTERS;
    if (guess.differences)
        table->uncountable = PERF_DIFFERENCES;
    perf_split_groups(table, 1);
    return true;
}
