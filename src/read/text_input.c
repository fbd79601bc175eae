#include "read/text_input.h"

#include "base/diag.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/last_line.h"
#include "read/uncountable.h"

void text_input_init(struct text_input *input, const char *name, struct resolver *resolver)
{
    *input = (struct text_input){.name = name, .resolver = resolver};
    stack_reader_init(&input->stacks, &input->samples, resolver);
}

static void fail_at(struct text_input *input, size_t line, const char *fault)
{
    if (input->fault)
        return;
    input->fault = fault;
    input->fault_line = line;
}

static void fail(struct text_input *input, const char *fault)
{
    fail_at(input, input->line_number, fault);
}

static inline void fail_with(struct text_input *input, struct damage damage)
{
    if (damage.line)
        fail_at(input, damage.line, damage.fault);
}

static void keep(struct text_input *input, struct buf *text, struct span raw)
{
    if (text->len + raw.len > LIMIT_TABLE)
        fail(input, "the text around the tables is larger than the table limit");
    else if (input->keep_text)
        buf_add(text, raw);
}

/* A blank line after a call chain goes with it.  Any others go after the table, or nowhere.  */
static void place_blanks(struct text_input *input, struct tally *tally, bool at_end)
{
    struct span blanks = buf_span(&input->blanks);
    if (blanks.len && tally->members.count &&
        tally->members.items[tally->last_member].last_attached)
        tally_attach(tally, span_take_line(&blanks), LINE_BLANK, NULL);
    if (at_end)
        keep(input, &input->text, blanks);
    input->blanks.len = input->blank_count = 0;
}

static void close_table(struct text_input *input)
{
    struct tally *tally = &ARRAY_LAST(input->tallies);
    place_blanks(input, tally, true);
    tally_settle(tally, input->resolver);
    input->in_table = false;
    input->strays.table_end_line = tally->table.headed ? input->line_number : 0;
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

static void add_row(struct text_input *input, struct tally *tally, const struct line *line)
{
    if (tally->table.symbol_column == NO_COLUMN)
        fail(input, "this table has no symbols; add sym to perf report's --sort");
    else if (lacks_counter(&tally->table, &input->row) ||
             has_address_for_count(&tally->table, &input->row))
        fail(input, "this row lacks a counter; " LIKELY_DAMAGE);
    else if (!tally_add_row(tally, line, &input->row))
        fail(input, "a column adds up to more than 2^63");
}

static bool take_table_line(struct text_input *input, struct span raw)
{
    struct tally *tally = &ARRAY_LAST(input->tallies);
    struct line line;
    enum line_kind kind = table_read(&tally->table, raw, &line, &input->row);
    fail_with(input, strays_note_in_table(&input->strays, input->line_number, kind, line.text));
    /* With no heading, only blank lines come between the tables of two events.  */
    bool next_table = !tally->table.headed && input->blank_count >= 2 + (tally->attached.count > 0);
    if (kind == LINE_OUTSIDE || (kind != LINE_BLANK && next_table)) {
        if (!tally->members.count && !input->blank_count && !span_starts(line.text, "#"))
            input->strays.rowless_line = input->line_number;
        close_table(input);
        return false;
    }
    if (kind == LINE_BLANK) {
        if (input->blanks.len < KIB)
            buf_add(&input->blanks, raw);
        input->blank_count++;
        return true;
    }
    if (input->blank_count)
        place_blanks(input, tally, false);
    if ((kind == LINE_ROW || kind == LINE_DETAIL) && strays_within_row(&tally->table, &input->row))
        fail(input, "two rows have run together here; " LIKELY_DAMAGE);
    else if (kind == LINE_ROW)
        add_row(input, tally, &line);
    else if (kind == LINE_BROKEN)
        fail(input, "this row does not fit the table's columns; if it was pasted, its blanks have "
                    "changed; else " LIKELY_DAMAGE);
    else if (kind == LINE_HEADING)
        buf_add(&tally->heading, raw);
    else
        tally_attach(tally, raw, kind, &input->row);
    if (tally->lines.bytes > LIMIT_TABLE)
        fail(input, "the table's distinct rows are larger than the table limit");
    return true;
}

static bool open_table(struct text_input *input, struct span raw)
{
    struct table table = {0};
    if (!table_open(&table, raw, &input->preamble) && !table_infer(&table, raw, &input->preamble))
        return false;
    /* gprof's call graph has no counters of its own, and another tool's heading may be like perf's.
     */
    if (table.columns.count == 1 || (table.headed && uncountable_line(raw))) {
        table_free(&table);
        return false;
    }
    fail_with(input, strays_note_table(&input->strays, &table));
    if (!table.headed && input->advice)
        fail(input, input->advice);
    *ARRAY_PUSH(input->tallies) = (struct tally){.table = table,
                                                 .line_number = input->line_number,
                                                 .text_before = input->text,
                                                 .keep_rows_apart = input->keep_rows_apart};
    input->text = (struct buf){0};
    input->in_table = true;
    return take_table_line(input, raw);
}

static struct span plain_text(struct text_input *input, struct span raw, bool may_have_colour)
{
    struct span text = span_without_newline(span_without_bom(raw));
    if (may_have_colour)
        text = without_colour(text, &input->plain);
    while (span_take(&text, ">"))
        span_take(&text, " ");
    return text;
}

static void take_text(struct text_input *input, struct span raw, struct span text)
{
    if (!input->advice)
        input->advice = uncountable_line(text);
    preamble_read(&input->preamble, raw);
    bool is_stack = !input->tallies.count && stack_reader_folded(&input->stacks, text);
    if (!is_stack && span_trim(text).len) {
        if (!input->stray_line)
            input->stray_line = input->line_number;
        stack_reader_stray(&input->stacks, text);
    }
    if (!is_stack || !input->stacks.folded.saw_semicolon)
        fail_with(input, strays_note(&input->strays, input->line_number, text, input->advice));
    if (!input->stacks.folded.saw_semicolon && !input->stacks.saw_script)
        keep(input, &input->text, raw);
}

static void check_last_line(struct text_input *input, struct span text)
{
    /* Such a file is one line, which could pass for a heading or a sample.  */
    if (span_find(text, '\r'))
        fail(input, "lines end in CR alone; save the report with LF or CRLF");
    struct span image =
        input->in_table ? buf_span(&ARRAY_LAST(input->tallies).table.context) : NO_TEXT;
    if (last_line_is_in_doubt(text, image, input->resolver))
        fail(input, "this line has no ending, and its last symbol may have been cut short; if it "
                    "is whole, add a newline, and else remove it");
}

static void take_line(struct text_input *input, struct span raw, bool may_have_colour)
{
    struct stack_reader *stacks = &input->stacks;
    stacks->line = ++input->line_number;
    struct span text = plain_text(input, raw, may_have_colour);
    if (span_last(raw) != '\n')
        check_last_line(input, text);
    if (input->in_table && take_table_line(input, raw))
        return;
    bool in_folded = stacks->folded.saw_semicolon && !input->tallies.count;
    if (!(in_folded && span_find(text, ';') && stack_reader_folded(stacks, text)) &&
        !stack_reader_script(stacks, text) && !open_table(input, raw))
        take_text(input, raw, text);
}

void text_input_add_lines(struct text_input *input, struct span lines)
{
    struct stack_reader *stacks = &input->stacks;
    if (!input->line_number && !input->fault)
        input->fault = uncountable_encoding(lines);
    bool may_have_colour = span_find(lines, '\033') != NULL;
    while (!input->fault && !stacks->damage.fault) {
        if (!input->in_table && !may_have_colour && span_starts(lines, "\t")) {
            stack_reader_callers(stacks, &lines);
            input->line_number = stacks->line;
        }
        if (!lines.len)
            break;
        take_line(input, span_take_line(&lines), may_have_colour);
    }
}

static void explain_emptiness(struct text_input *input)
{
    struct stack_reader *stacks = &input->stacks;
    fail_with(input, strays_explain_emptiness(&input->strays));
    if (input->advice)
        fail_at(input, 0, input->advice);
    if (stacks->frameless || stacks->broken_sample_line)
        fail_at(input, stacks->frameless ? stacks->header_line : stacks->broken_sample_line,
                "no samples found: none has a whole 'ADDRESS SYMBOL'; if perf script's -F has ip "
                "and sym, " LIKELY_DAMAGE);
    fail_at(input, 0,
            "no samples found; expected the output of perf report --stdio, perf script, opreport "
            "-l, gprof or mlprof, or folded stacks");
}

bool text_input_finish(struct text_input *input)
{
    if (input->in_table)
        close_table(input);
    struct stack_reader *stacks = &input->stacks;
    /* Beside a table, lines with semicolons are its call chains, or prose.  */
    if (input->tallies.count || input->advice)
        stacks->folded.broken_line = 0;
    stack_reader_finish(stacks);
    fail_with(input, stacks->damage);
    /* "Run 3" is a stack only in a file of stacks.  */
    if (stacks->folded.saw_stack && (input->tallies.count || input->advice ||
                                     (!stacks->folded.saw_semicolon && input->stray_line))) {
        profile_free(&input->samples);
        stacks->folded.saw_stack = false;
    }
    bool has_samples = input->samples.samples.count > 0;
    if (has_samples && input->tallies.count)
        fail_at(input, input->tallies.items[0].line_number,
                "here is a table, but there are samples of perf script too; give one or the other");
    if (!has_samples && !input->tallies.count)
        explain_emptiness(input);
    bool has_rows = false;
    ARRAY_EACH (tally, input->tallies) {
        fail_with(input, strays_beside(&input->strays, &tally->table));
        has_rows |= tally->members.count > 0;
    }
    if (!has_rows && input->strays.rowless_line)
        fail_at(input, input->strays.rowless_line,
                "this follows a table's heading, but is no row; " LIKELY_DAMAGE);
    profile_share_out(&input->samples);
    return !input->fault;
}

bool text_input_complain(const struct text_input *input)
{
    return diag_fail(input->name, input->fault_line, "%s", input->fault);
}

bool text_input_read(struct text_input *input, struct reader *reader)
{
    struct span lines;
    enum read_result result = READ_END;
    while (!input->fault && !input->stacks.damage.fault &&
           (result = reader_next(reader, &lines)) == READ_LINES)
        text_input_add_lines(input, lines);
    if (result == READ_OVERLONG && !input->line_number)
        input->fault = uncountable_encoding(lines);
    if (result == READ_OVERLONG)
        fail_at(input, input->line_number + 1, "this line is longer than the line limit");
    bool countable = text_input_finish(input);
    if (result == READ_FAILED)
        return false;
    if (countable && input->stacks.folded.saw_stack && input->stray_line)
        diag_note_at(input->name, input->stray_line, "not a stack; such lines are left out");
    if (countable && input->stacks.frameless)
        diag_note_at(
            input->name, 0,
            "%zu records have no 'ADDRESS SYMBOL' and are left out; "
            "perf script -F comm,tid,time,period,event,ip,sym,symoff,dso prints one for each",
            input->stacks.frameless);
    return countable || text_input_complain(input);
}

bool read_text_profile(struct reader *reader, struct resolver *resolver, struct profile *profile)
{
    struct text_input input;
    text_input_init(&input, reader->name, resolver);
    input.samples.detail = profile->detail;
    bool read = text_input_read(&input, reader) &&
                (text_input_count_tables(&input) || text_input_complain(&input));
    *profile = input.samples;
    input.samples = (struct profile){0};
    text_input_free(&input);
    return read;
}

void text_input_free(struct text_input *input)
{
    ARRAY_EACH (tally, input->tallies)
        tally_free(tally);
    ARRAY_FREE(input->tallies);
    profile_free(&input->samples);
    buf_free(&input->text);
    buf_free(&input->blanks);
    buf_free(&input->plain);
    strays_free(&input->strays);
    preamble_free(&input->preamble);
    row_free(&input->row);
}
