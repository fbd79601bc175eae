#include "profile/report.h"

#include "base/diag.h"
#include "base/limits.h"

/* Text that has symbols or numbers but no samples to add.  */
static const struct {
    const char *sign, *advice;
} uncountable[] = {
    {"PerfTop:", "perf top repeats its rows in every frame; use perf record and perf report"},
    {"samples|", "this summary has no symbols; run opreport -l"},
    {"<profile ", "opreport's XML cannot be added up; run opreport -l without --xml"},
    {"Command line: opannotate", "opannotate's listing cannot be added up; run opreport -l"},
    {"Disassembly of", "a disassembly cannot be added up; use perf report or perf script"},
    {"index % time", "a call graph cannot be added up; run gprof -p for the flat profile"},
    {"creator: callgrind", "callgrind's files cannot be added up; pass them through plain mlfilt"},
    {"--------------------------------------------------------------------------",
     "a call graph or a listing cannot be added up; pass it through plain mlfilt, or use opreport "
     "-l or perf report"},
};

void report_init(struct report *report, const char *name, struct resolver *resolver)
{
    *report = (struct report){.name = name, .resolver = resolver};
    report->stacks = (struct stack_reader){.profile = &report->samples, .resolver = resolver};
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
    report->table_end_line = tally->table.headed && tally->row_count ? report->line_number : 0;
}

static void add_row(struct report *report, struct tally *tally, const struct line *line)
{
    if (tally->table.symbol_column == NO_COLUMN)
        fail(report, "this table has no symbols; add sym to perf report's --sort");
    else if (!tally_add_row(tally, line, &report->row))
        fail(report, "a column adds up to more than 2^63");
}

static bool take_table_line(struct report *report, struct span raw)
{
    struct tally *tally = &ARRAY_LAST(report->tallies);
    struct line line;
    enum line_kind kind = table_read(&tally->table, raw, &line, &report->row);
    /* With no heading, only blank lines come between the tables of two events.  */
    bool next_table =
        !tally->table.headed && report->blank_count >= 2 + (tally->attached.count > 0);
    if (kind == LINE_OUTSIDE || (kind != LINE_BLANK && next_table)) {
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
    if (kind == LINE_ROW)
        add_row(report, tally, &line);
    else if (kind == LINE_BROKEN)
        fail(report, "this row does not fit the table's columns; if it was pasted, its blanks or "
                     "line breaks have changed, so use the profiler's own output");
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
    /* gprof's call graph has no counters of its own.  */
    if (table.columns.count == 1) {
        table_free(&table);
        return false;
    }
    if (!table.headed && report->table_end_line)
        fail_at(report, report->table_end_line,
                "this line ends a table whose rows go on below; if the report was pasted or "
                "edited, use the profiler's own output");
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

static struct span without_quoting(struct span raw)
{
    struct span text = span_without_newline(span_without_bom(raw));
    while (span_take(&text, ">"))
        span_take(&text, " ");
    return text;
}

static void take_text(struct report *report, struct span raw, struct span text)
{
    for (size_t i = 0; i < COUNT_OF(uncountable) && !report->advice; i++)
        if (span_search(text, uncountable[i].sign))
            report->advice = uncountable[i].advice;
    preamble_read(&report->preamble, raw);
    bool is_stack = !report->tallies.count && stack_reader_folded(&report->stacks, text);
    if (!is_stack && span_trim(text).len && !report->stray_line)
        report->stray_line = report->line_number;
    if (!is_stack && report->stacks.saw_semicolon && span_find(text, ';'))
        fail(report, "this stack has no count at its end");
    if (!report->stacks.saw_semicolon && !report->stacks.saw_script)
        keep(report, &report->text, raw);
}

static void take_line(struct report *report, struct span raw)
{
    report->line_number++;
    /* Such a file is one line, which could pass for a heading or a sample.  */
    if (span_last(raw) != '\n' && span_find(span_without_newline(raw), '\r'))
        fail(report, "lines end in CR alone; save the report with LF or CRLF");
    if (report->in_table && take_table_line(report, raw))
        return;
    struct span text = without_quoting(raw);
    bool in_folded = report->stacks.saw_semicolon && !report->tallies.count;
    if (!(in_folded && span_find(text, ';') && stack_reader_folded(&report->stacks, text)) &&
        !stack_reader_script(&report->stacks, text) && !open_table(report, raw))
        take_text(report, raw, text);
    if (report->stacks.fault)
        fail(report, report->stacks.fault);
}

void report_add_lines(struct report *report, struct span lines)
{
    while (!report->fault) {
        if (!report->in_table)
            report->line_number += stack_reader_callers(&report->stacks, &lines);
        if (!lines.len)
            break;
        take_line(report, span_take_line(&lines));
    }
}

bool report_finish(struct report *report)
{
    if (report->in_table)
        close_table(report);
    struct stack_reader *stacks = &report->stacks;
    stack_reader_finish(stacks);
    if (stacks->fault)
        fail(report, stacks->fault);
    /* "Run 3" is a stack only in a file of stacks.  */
    if (stacks->saw_folded && (report->tallies.count || report->advice ||
                               (!stacks->saw_semicolon && report->stray_line))) {
        profile_free(&report->samples);
        stacks->saw_folded = false;
    }
    bool has_samples = report->samples.samples.count > 0;
    if (has_samples && report->tallies.count)
        fail_at(report, report->tallies.items[0].line_number,
                "here is a table, but there are samples of perf script too; give one or the other");
    if (!has_samples && !report->tallies.count)
        fail_at(report, 0,
                report->advice
                    ? report->advice
                    : "no samples found; expected the output of perf report --stdio, perf "
                      "script, opreport -l, gprof or mlprof, or folded stacks");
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
    while (!report->fault && (result = reader_next(input, &lines)) == READ_LINES)
        report_add_lines(report, lines);
    if (result == READ_OVERLONG)
        fail_at(report, report->line_number + 1, "this line is longer than the line limit");
    bool countable = report_finish(report);
    if (result == READ_FAILED)
        return false;
    if (countable && report->stacks.saw_folded && report->stray_line)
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
    preamble_free(&report->preamble);
    row_free(&report->row);
}
