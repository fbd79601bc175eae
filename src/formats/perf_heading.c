/* The heading of a table of perf's: its titles and its ruler.  */
#include "formats/perf.h"

#include "base/limits.h"

enum { SHARE_WIDTH = 8, BREAKDOWN_WIDTH = 7 };

/* A longer title comes before one that it starts with.  Any other is a sort key.  */
static const struct perf_title {
    const char *text;
    enum role role;
    bool has_symbols;
} titles[] = {
    {"Overhead", ROLE_SHARE, false},
    {"Self", ROLE_SHARE, false},
    {"Children", ROLE_RATIO, false},
    {"Samples", ROLE_COUNT, false},
    {"Period", ROLE_PERIOD, false},
    {"sys", ROLE_ADDEND, false},
    {"usr", ROLE_ADDEND, false},
    {"guest sys", ROLE_ADDEND, false},
    {"guest usr", ROLE_ADDEND, false},
    {"Latency", ROLE_ADDEND, false},
    {"Baseline", ROLE_ADDEND, false},
    {"Base period", ROLE_ADDEND, false},
    {"Delta Abs", ROLE_ADDEND, false},
    {"Delta", ROLE_ADDEND, false},
    {"Ratio", ROLE_RATIO, false},
    {"Weighted diff", ROLE_RATIO, false},
    {"Formula", ROLE_REMARK, false},
    {"Weight1", ROLE_RATIO, false},
    {"Weight2", ROLE_RATIO, false},
    {"Weight3", ROLE_RATIO, false},
    {"CommandNoDigit", ROLE_COMMAND, false},
    {"Command", ROLE_COMMAND, false},
    {"Pid:Command", ROLE_KEY, false},
    {"Shared Object", ROLE_IMAGE, false},
    {"Source Shared Object", ROLE_IMAGE, false},
    {"Target Shared Object", ROLE_KEY, false},
    {"Data Object", ROLE_KEY, false},
    {"Symbol Offset", ROLE_REMARK, true},
    {"Symbol size", ROLE_REMARK, false},
    {"Symbol", ROLE_SYMBOL, true},
    {"Code Symbol", ROLE_SYMBOL, true},
    {"Source Symbol", ROLE_SYMBOL, true},
    {"Source Address", ROLE_KEY, true},
    {"Target Address", ROLE_KEY, true},
    {"Target Symbol", ROLE_KEY, true},
    {"Data Symbol", ROLE_KEY, true},
    {"Source:Line", ROLE_SOURCE_LINE, false},
    /* These need to be known only where a paste has collapsed the blanks between titles.  */
    {"Source File", ROLE_KEY, false},
    {"Parent symbol", ROLE_KEY, false},
    {"DSO size", ROLE_KEY, false},
    {"Basic Block Cycles", ROLE_KEY, false},
    {"Branch Mispredicted", ROLE_KEY, false},
    {"Branch in transaction", ROLE_KEY, false},
    {"Transaction abort", ROLE_KEY, false},
    {"From Source:Line", ROLE_KEY, false},
    {"To Source:Line", ROLE_KEY, false},
    {"Trace output", ROLE_KEY, false},
    {"cgroup id (dev/inode)", ROLE_KEY, false},
    {"Data Cacheline", ROLE_KEY, false},
    {"Data Physical Address", ROLE_KEY, false},
    {"Data Page Size", ROLE_KEY, false},
    {"Code Page Size", ROLE_KEY, false},
    {"Data Type Offset", ROLE_KEY, false},
    {"Data Type Cacheline", ROLE_KEY, false},
    {"Data Type", ROLE_KEY, false},
    {"Local INSTR Latency", ROLE_KEY, false},
    {"INSTR Latency", ROLE_KEY, false},
    {"Local Retire Latency", ROLE_KEY, false},
    {"Retire Latency", ROLE_KEY, false},
    {"Local Pipeline Stage Cycle", ROLE_KEY, false},
    {"Pipeline Stage Cycle", ROLE_KEY, false},
    {"Local Weight", ROLE_KEY, false},
    {"Memory access", ROLE_KEY, false},
    {"TLB access", ROLE_KEY, false},
    {"IPC   [IPC Coverage]", ROLE_REMARK, false},
    {"IPC [IPC Coverage]", ROLE_REMARK, false},
};

/* The parts of "Mem Op", "Cache", "Memory", "Snoop" and "D-TLB", which stand in the line above.
   Whether they are shares of the row or of the whole depends on perf's version.  */
static const char *const breakdowns[] = {"Load", "Store", "Ld+St",  "Pfetch", "Exec",   "Other",
                                         "L0",   "L1",    "L2",     "L3",     "L4",     "L1-buf",
                                         "RAM",  "MSC",   "Uncach", "CXL",    "IO",     "PMEM",
                                         "Hit",  "HitM",  "Miss",   "L1-Hit", "L2-Hit", "L?-Hit"};
static const struct perf_title breakdown = {"", ROLE_RATIO, false};

static bool is_breakdown_char(int c)
{
    return is_word(c) || is_one_of(c, "+-?");
}

/* With several profiles, perf diff numbers its titles: "Delta/1".  */
static const struct perf_title *take_known_title(struct span *text)
{
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        struct span rest = *text;
        if (!span_take(&rest, titles[i].text) || is_letter(span_at(rest, 0)) ||
            is_digit(span_at(rest, 0)))
            continue;
        if (span_starts(rest, "/") && is_digit(span_at(rest, 1)) && span_take(&rest, "/"))
            span_take_while(&rest, is_digit);
        *text = rest;
        return &titles[i];
    }
    struct span rest = *text;
    if (!span_is_any(span_take_while(&rest, is_breakdown_char), breakdowns, COUNT_OF(breakdowns)))
        return NULL;
    *text = rest;
    return &breakdown;
}

/* The separator of -t follows the first known title and its padding.  */
static struct span find_separator(struct span text)
{
    while (text.len && !take_known_title(&text))
        if (!span_take_while(&text, is_letter).len)
            text = span_from(text, 1);
    span_take_while(&text, is_space);
    size_t length = 0;
    while (length < text.len && text.ptr[length] != ' ' && !is_letter(text.ptr[length]))
        length++;
    return span_head(text, length);
}

static struct span take_title(const struct table *table, struct span *text,
                              const struct perf_title **known)
{
    struct span separator = table->separator;
    span_take_while(text, is_space);
    struct span start = *text;
    *known = take_known_title(text);
    if (separator.len) {
        const char *end = memmem(text->ptr, text->len, separator.ptr, separator.len);
        *text = span_between(end ? end : span_end(*text), span_end(*text));
    } else if (!*known && table->collapsed) {
        span_take_word(text);
    } else if (!*known) {
        *text = span_from(*text, gap_position(*text));
    }
    struct span title = span_trim(span_between(start.ptr, text->ptr));
    *text = span_from(*text, separator.len);
    if (!separator.len)
        span_take_while(text, is_blank);
    return title;
}

static struct span title_text(struct span text)
{
    span_take(&text, "#");
    return span_trim(text);
}

/* "Command / Shared Object / Symbol" heads one column, and each is a level of indentation.  */
static void open_hierarchy(struct table *table, struct span levels)
{
    table->hierarchy = true;
    table->unmergeable = "the rows of a hierarchy include one another; "
                         "run perf report without --hierarchy";
    table->image_level = NO_COLUMN;
    for (size_t level = 0; levels.len; level++)
        if (span_is(span_trim(span_take_field(&levels, '/')), "Shared Object"))
            table->image_level = level;
    table_add_column(table, SPAN("Symbol"), ROLE_SYMBOL);
}

/* With call chains there are two of "Latency", and the first includes the callees.  */
static void settle_latencies(struct table *table)
{
    struct column *earlier = NULL;
    bool has_children = false;
    ARRAY_EACH (column, table->columns) {
        has_children |= span_is(column->title, "Children");
        if (!span_is(column->title, "Latency"))
            continue;
        column->may_accumulate = true;
        if (earlier) {
            earlier->role = ROLE_RATIO;
            return;
        }
        earlier = column;
    }
    if (earlier && has_children && table_find_column(table, ROLE_SHARE, 0) == NO_COLUMN)
        earlier->role = ROLE_RATIO;
}

/* There is one symbol and one image to a row; further ones are sort keys.  */
static void settle_roles(struct table *table)
{
    bool seen[ROLE_KEY] = {false};
    ARRAY_EACH (column, table->columns) {
        if (column->role < ROLE_KEY && seen[column->role])
            column->role = ROLE_KEY;
        if (column->role < ROLE_KEY)
            seen[column->role] = true;
        if (span_starts(column->title, "Baseline"))
            table->uncountable = PERF_DIFFERENCES;
    }
    ARRAY_EACH (column, table->columns) {
        if (!seen[ROLE_SYMBOL] && column->has_symbols) {
            column->role = ROLE_SYMBOL;
            seen[ROLE_SYMBOL] = true;
        }
    }
}

bool perf_open(struct table *table, struct span text)
{
    struct span rest = title_text(text);
    if (!is_letter(span_at(rest, 0)) || span_search(rest, ": ") ||
        !(span_search(rest, "Overhead") || span_search(rest, "Symbol") ||
          span_search(rest, "Self")))
        return false;
    table->separator = find_separator(rest);
    table->collapsed = gap_position(rest) == rest.len;
    size_t counters = 0, symbol_columns = 0, unknown = 0;
    while (rest.len && table->columns.count <= LIMIT_COLUMNS) {
        struct span levels = rest;
        const struct perf_title *known;
        struct span title = take_title(table, &rest, &known);
        if (span_starts(rest, "/ ") || span_search(title, " / ")) {
            open_hierarchy(table, levels);
            return counters > 0;
        }
        struct column *column = table_add_column(table, title, known ? known->role : ROLE_KEY);
        column->has_symbols = known && known->has_symbols && symbol_columns++ < MOST_SYMBOL_COLUMNS;
        column->right_aligned &= !table->separator.len;
        if (span_starts(title, "Base period"))
            column->decimals = 0;
        column->is_breakdown = known == &breakdown;
        column->is_change = span_starts(title, "Delta");
        counters += role_is_number(column->role) && !column->is_breakdown;
        unknown += !known;
    }
    settle_roles(table);
    settle_latencies(table);
    if (!counters) {
        table->uncountable = table->unmergeable = PERF_NO_COUNTERS;
        return symbol_columns && !unknown && span_starts(text, "#");
    }
    /* A sentence with "Overhead" in it is no heading.  */
    return (symbol_columns || span_starts(text, "#")) &&
           (!table->collapsed || table->separator.len || 2 * unknown < table->columns.count ||
            span_starts(text, "# Overhead Samples "));
}

/* The column of "Target Shared Object" for "Target Symbol", and so on.  */
static size_t image_column_for(const struct table *table, struct span title)
{
    const char *wanted = span_starts(title, "Target") ? "Target Shared Object"
                         : span_starts(title, "Data") ? "Data Object"
                                                      : "";
    for (size_t i = 0; i < table->columns.count && *wanted; i++)
        if (span_is(table->columns.items[i].title, wanted))
            return i;
    return table->image_column;
}

void perf_split_groups(struct table *table, size_t event_count)
{
    table->groups_known = true;
    if (event_count > 1 && event_count * table->columns.count <= LIMIT_COLUMNS) {
        __typeof__(table->columns) whole = table->columns;
        memset(&table->columns, 0, sizeof table->columns);
        ARRAY_EACH (column, whole) {
            size_t parts = role_is_number(column->role) ? event_count : 1;
            for (size_t i = 0; i < parts; i++) {
                struct column *part = ARRAY_PUSH(table->columns);
                *part = *column;
                part->event = (uint32_t)i;
                part->joined = i > 0;
                part->width = column->width / parts;
                part->start = column->start + i * part->width;
            }
        }
        ARRAY_FREE(whole);
        /* It is the sum over all the events, and so the total of none.  */
        table->preamble.total_period = 0;
    }
    table->symbol_column = table_find_column(table, ROLE_SYMBOL, 0);
    table->image_column = table_find_column(table, ROLE_IMAGE, 0);
    ARRAY_EACH (column, table->columns)
        if (column->has_symbols)
            column->image_column = image_column_for(table, column->title);
}

static bool is_ruler_char(int c)
{
    return c == '.' || is_blank(c);
}

static void measure_ruler(struct table *table, struct span text)
{
    struct span rest = title_text(text);
    size_t runs = 0, event_count = 0;
    for (struct span words = rest; span_take_word(&words).len;)
        runs++;
    /* perf 3's ruler does not match the rows.  A collapsed one still tells the widths.  */
    if (runs != table->columns.count || table->hierarchy ||
        (span_search(rest, ". .") && !table->collapsed))
        return;
    ARRAY_EACH (column, table->columns) {
        struct span run = span_take_word(&rest);
        column->start = (size_t)(run.ptr - text.ptr);
        column->width = run.len;
        if (column->role == ROLE_SHARE && run.len % SHARE_WIDTH == 0)
            event_count = run.len / SHARE_WIDTH;
    }
    table->ruled = !table->collapsed || runs == 1;
    if (event_count || table->uncountable)
        perf_split_groups(table, event_count);
}

enum line_kind perf_read_heading(struct table *table, struct span text, struct row *row)
{
    struct span rest = title_text(text);
    bool is_ruler = table->lines_read == 1 && span_all(rest, is_ruler_char);
    if (table->lines_read > 0 && !is_ruler)
        return table->lines_read <= 2 && !rest.len ? LINE_HEADING : LINE_OUTSIDE;
    if (is_ruler && !table->ruled && !table->groups_known)
        measure_ruler(table, text);

    size_t covered = 0; /* columns still to come under the last run of dots */
    ARRAY_EACH (column, table->columns) {
        const struct perf_title *known;
        if (column->joined || table->hierarchy)
            continue;
        if (covered && column->is_breakdown) {
            covered--;
            continue;
        }
        struct span title = is_ruler ? span_take_word(&rest) : take_title(table, &rest, &known);
        covered =
            is_ruler && column->is_breakdown && title.len ? (title.len - 1) / BREAKDOWN_WIDTH : 0;
        if (column->has_symbols)
            row_mention(row, (struct symbol){.text = title}, row->mentions.count);
    }
    return LINE_HEADING;
}
