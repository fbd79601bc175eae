#include "read/text_input.h"

#include "base/diag.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/last_line.h"
#include "read/uncountable.h"

void report_init(struct report *report, const char *name, struct resolver *resolver)
{
    *report = (struct report){.name = name, .resolver = resolver};
    stack_reader_init(&report->stacks, &report->samples, resolver);
}

static void fail_at(struct report *report, size_t line, const char *fault)
{
    if (report->fault)
        return;
    report->fault = fault;
    report->fault_line = line;
}

static void fail(struct report *report, const char *fault)
{
    fail_at(report, report->line_number, fault);
}

static inline void fail_with(struct report *report, struct damage damage)
{
    if (damage.line)
        fail_at(report, damage.line, damage.fault);
}

static void keep(struct report *report, struct buf *text, struct span raw)
{
    if (text->len + raw.len > LIMIT_TABLE)
        fail(report, "the text around the tables is larger than the table limit");
    else if (report->keep_text)
        buf_add(text, raw);
}

/* A blank line after a call chain goes with it.  Any others go after the table, or nowhere.  */
static void place_blanks(struct report *report, struct tally *tally, bool at_end)
{
    struct span blanks = buf_span(&report->blanks);
    if (blanks.len && tally->members.count &&
        tally->members.items[tally->last_member].last_attached)
        tally_attach(tally, span_take_line(&blanks), LINE_BLANK, NULL);
    if (at_end)
        keep(report, &report->text, blanks);
    report->blanks.len = report->blank_count = 0;
}

static void close_table(struct report *report)
{
    struct tally *tally = &ARRAY_LAST(report->tallies);
    place_blanks(report, tally, true);
    tally_settle(tally, report->resolver);
    report->in_table = false;
    report->strays.table_end_line = tally->table.headed ? report->line_number : 0;
}

/* perf's ruler gives a blank cell for whatever a line has lost.  */
static bool lacks_counter(const struct table *table, const struct row *row)
{
    for (size_t i = 0; i < row->cells.count && table->ruled && !table->uncountable; i++)
        if (!row->cells.items[i].text.len && role_is_added(table->columns.items[i].role))
            return true;
    return false;
}

/* A prefix has taken the place of the address, and pushed it into the count.  */
static bool has_address_for_count(const struct table *table, const struct row *row)
{
    for (size_t i = 0; i < row->cells.count; i++)
        if (table->columns.items[i].role == ROLE_COUNT && i > 0 &&
            table->columns.items[i - 1].role == ROLE_ADDRESS &&
            !span_all(row->cells.items[i - 1].text, is_hex))
            return true;
    return false;
}

static void add_row(struct report *report, struct tally *tally, const struct line *line)
{
    if (tally->table.symbol_column == NO_COLUMN)
        fail(report, "this table has no symbols; add sym to perf report's --sort");
    else if (lacks_counter(&tally->table, &report->row) ||
             has_address_for_count(&tally->table, &report->row))
        fail(report, "this row lacks a counter; " LIKELY_DAMAGE);
    else if (!tally_add_row(tally, line, &report->row))
        fail(report, "a column adds up to more than 2^63");
}

static bool take_table_line(struct report *report, struct span raw)
{
    struct tally *tally = &ARRAY_LAST(report->tallies);
    struct line line;
    enum line_kind kind = table_read(&tally->table, raw, &line, &report->row);
    fail_with(report, strays_note_in_table(&report->strays, report->line_number, kind, line.text));
    /* With no heading, only blank lines come between the tables of two events.  */
    bool next_table =
        !tally->table.headed && report->blank_count >= 2 + (tally->attached.count > 0);
    if (kind == LINE_OUTSIDE || (kind != LINE_BLANK && next_table)) {
        if (!tally->members.count && !report->blank_count && !span_starts(line.text, "#"))
            report->strays.rowless_line = report->line_number;
        close_table(report);
        return false;
    }
    if (kind == LINE_BLANK) {
        if (report->blanks.len < KIB)
            buf_add(&report->blanks, raw);
        report->blank_count++;
        return true;
    }
    if (report->blank_count)
        place_blanks(report, tally, false);
    if ((kind == LINE_ROW || kind == LINE_DETAIL) && strays_within_row(&tally->table, &report->row))
        fail(report, "two rows have run together here; " LIKELY_DAMAGE);
    else if (kind == LINE_ROW)
        add_row(report, tally, &line);
    else if (kind == LINE_BROKEN)
        fail(report, "this row does not fit the table's columns; if it was pasted, its blanks have "
                     "changed; else " LIKELY_DAMAGE);
    else if (kind == LINE_HEADING)
        buf_add(&tally->heading, raw);
    else
        tally_attach(tally, raw, kind, &report->row);
    if (tally->lines.bytes > LIMIT_TABLE)
        fail(report, "the table's distinct rows are larger than the table limit");
    return true;
}

static bool open_table(struct report *report, struct span raw)
{
    struct table table = {0};
    if (!table_open(&table, raw, &report->preamble) && !table_infer(&table, raw, &report->preamble))
        return false;
    /* gprof's call graph has no counters of its own, and another tool's heading may be like perf's.
     */
    if (table.columns.count == 1 || (table.headed && uncountable_report(raw))) {
        table_free(&table);
        return false;
    }
    fail_with(report, strays_note_table(&report->strays, &table));
    if (!table.headed && report->advice)
        fail(report, report->advice);
    *ARRAY_PUSH(report->tallies) = (struct tally){.table = table,
                                                  .line_number = report->line_number,
                                                  .text_before = report->text,
                                                  .keep_rows_apart = report->keep_rows_apart};
    report->text = (struct buf){0};
    report->in_table = true;
    return take_table_line(report, raw);
}

static struct span plain_text(struct report *report, struct span raw, bool may_have_colour)
{
    struct span text = span_without_newline(span_without_bom(raw));
    if (may_have_colour)
        text = without_colour(text, &report->plain);
    while (span_take(&text, ">"))
        span_take(&text, " ");
    return text;
}

static void take_text(struct report *report, struct span raw, struct span text)
{
    if (!report->advice)
        report->advice = uncountable_report(text);
    preamble_read(&report->preamble, raw);
    bool is_stack = !report->tallies.count && stack_reader_folded(&report->stacks, text);
    if (!is_stack && span_trim(text).len) {
        if (!report->stray_line)
            report->stray_line = report->line_number;
        stack_reader_stray(&report->stacks, text);
    }
    if (!is_stack || !report->stacks.folded.saw_semicolon)
        fail_with(report, strays_note(&report->strays, report->line_number, text, report->advice));
    if (!report->stacks.folded.saw_semicolon && !report->stacks.saw_script)
        keep(report, &report->text, raw);
}

static void check_last_line(struct report *report, struct span text)
{
    /* Such a file is one line, which could pass for a heading or a sample.  */
    if (span_find(text, '\r'))
        fail(report, "lines end in CR alone; save the report with LF or CRLF");
    struct span image =
        report->in_table ? buf_span(&ARRAY_LAST(report->tallies).table.context) : NO_TEXT;
    if (last_line_is_in_doubt(text, image, report->resolver))
        fail(report, "this line has no ending, and its last symbol may have been cut short; if it "
                     "is whole, add a newline, and else remove it");
}

static void take_line(struct report *report, struct span raw, bool may_have_colour)
{
    struct stack_reader *stacks = &report->stacks;
    stacks->line = ++report->line_number;
    struct span text = plain_text(report, raw, may_have_colour);
    if (span_last(raw) != '\n')
        check_last_line(report, text);
    if (report->in_table && take_table_line(report, raw))
        return;
    bool in_folded = stacks->folded.saw_semicolon && !report->tallies.count;
    if (!(in_folded && span_find(text, ';') && stack_reader_folded(stacks, text)) &&
        !stack_reader_script(stacks, text) && !open_table(report, raw))
        take_text(report, raw, text);
}

void report_add_lines(struct report *report, struct span lines)
{
    struct stack_reader *stacks = &report->stacks;
    if (!report->line_number && !report->fault)
        report->fault = uncountable_encoding(lines);
    bool may_have_colour = span_find(lines, '\033') != NULL;
    while (!report->fault && !stacks->damage.fault) {
        if (!report->in_table && !may_have_colour && span_starts(lines, "\t")) {
            stack_reader_callers(stacks, &lines);
            report->line_number = stacks->line;
        }
        if (!lines.len)
            break;
        take_line(report, span_take_line(&lines), may_have_colour);
    }
}

static void explain_emptiness(struct report *report)
{
    struct stack_reader *stacks = &report->stacks;
    fail_with(report, strays_explain_emptiness(&report->strays));
    if (report->advice)
        fail_at(report, 0, report->advice);
    if (stacks->frameless || stacks->broken_sample_line)
        fail_at(report, stacks->frameless ? stacks->header_line : stacks->broken_sample_line,
                "no samples found: none has a whole 'ADDRESS SYMBOL'; if perf script's -F has ip "
                "and sym, " LIKELY_DAMAGE);
    fail_at(report, 0,
            "no samples found; expected the output of perf report --stdio, perf script, opreport "
            "-l, gprof or mlprof, or folded stacks");
}

bool report_finish(struct report *report)
{
    if (report->in_table)
        close_table(report);
    struct stack_reader *stacks = &report->stacks;
    /* Beside a table, lines with semicolons are its call chains, or prose.  */
    if (report->tallies.count || report->advice)
        stacks->folded.broken_line = 0;
    stack_reader_finish(stacks);
    fail_with(report, stacks->damage);
    /* "Run 3" is a stack only in a file of stacks.  */
    if (stacks->folded.saw_stack && (report->tallies.count || report->advice ||
                                     (!stacks->folded.saw_semicolon && report->stray_line))) {
        profile_free(&report->samples);
        stacks->folded.saw_stack = false;
    }
    bool has_samples = report->samples.samples.count > 0;
    if (has_samples && report->tallies.count)
        fail_at(report, report->tallies.items[0].line_number,
                "here is a table, but there are samples of perf script too; give one or the other");
    if (!has_samples && !report->tallies.count)
        explain_emptiness(report);
    bool has_rows = false;
    ARRAY_EACH (tally, report->tallies) {
        fail_with(report, strays_beside(&report->strays, &tally->table));
        has_rows |= tally->members.count > 0;
    }
    if (!has_rows && report->strays.rowless_line)
        fail_at(report, report->strays.rowless_line,
                "this follows a table's heading, but is no row; " LIKELY_DAMAGE);
    profile_share_out(&report->samples);
    return !report->fault;
}

bool report_complain(const struct report *report)
{
    return diag_fail(report->name, report->fault_line, "%s", report->fault);
}

bool report_read(struct report *report, struct reader *input)
{
    struct span lines;
    enum read_result result = READ_END;
    while (!report->fault && !report->stacks.damage.fault &&
           (result = reader_next(input, &lines)) == READ_LINES)
        report_add_lines(report, lines);
    if (result == READ_OVERLONG && !report->line_number)
        report->fault = uncountable_encoding(lines);
    if (result == READ_OVERLONG)
        fail_at(report, report->line_number + 1, "this line is longer than the line limit");
    bool countable = report_finish(report);
    if (result == READ_FAILED)
        return false;
    if (countable && report->stacks.folded.saw_stack && report->stray_line)
        diag_note_at(report->name, report->stray_line, "not a stack; such lines are left out");
    if (countable && report->stacks.frameless)
        diag_note_at(
            report->name, 0,
            "%zu records have no 'ADDRESS SYMBOL' and are left out; "
            "perf script -F comm,tid,time,period,event,ip,sym,symoff,dso prints one for each",
            report->stacks.frameless);
    return countable || report_complain(report);
}

bool read_text_profile(struct reader *input, struct resolver *resolver, struct profile *profile)
{
    struct report report;
    report_init(&report, input->name, resolver);
    report.samples.detail = profile->detail;
    bool read =
        report_read(&report, input) && (report_count_tables(&report) || report_complain(&report));
    *profile = report.samples;
    report.samples = (struct profile){0};
    report_free(&report);
    return read;
}

void report_free(struct report *report)
{
    ARRAY_EACH (tally, report->tallies)
        tally_free(tally);
    ARRAY_FREE(report->tallies);
    profile_free(&report->samples);
    buf_free(&report->text);
    buf_free(&report->blanks);
    buf_free(&report->plain);
    strays_free(&report->strays);
    preamble_free(&report->preamble);
    row_free(&report->row);
}
