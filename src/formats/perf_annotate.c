/* The lines of perf annotate that have a name as perf demangled it.  The rest come from objdump,
   and are free text.  */
#include "formats/perf.h"

static bool is_gutter_char(int c)
{
    return is_digit(c) || is_one_of(c, " .,");
}

/* --stdio2 has "NAME() /image" above a function, and an arrow before a call or jump to one.  */
static struct span name_in_stdio2(struct span text)
{
    struct span rest = text, name = span_take_word(&rest);
    if (span_starts(rest, " /") && span_drop(&name, "()"))
        return name;
    span_take_while(&text, is_gutter_char);
    const char *arrow = span_search(span_head(text, 16), "\u2192 ");
    if (!arrow)
        return NO_TEXT;
    rest = span_between(arrow, span_end(text));
    span_take_word(&rest);
    span_take_word(&rest);
    return span_take_word(&rest);
}

/* perf's own disassemblers end a line with "ADDRESS <NAME>".  */
static struct span name_in_brackets(struct span text)
{
    span_take_while(&text, is_gutter_char);
    if (!span_take(&text, ":"))
        return NO_TEXT;
    struct span name = span_drop_word(&text), address = span_drop_word(&text);
    span_drop(&name, ":");
    span_take(&address, "0x");
    return span_all(address, is_hex) && span_take(&name, "<") && span_drop(&name, ">") ? name
                                                                                       : NO_TEXT;
}

static struct span find_name(struct span text)
{
    struct span name = name_in_stdio2(text);
    if (!name.len)
        name = name_in_brackets(text);
    perf_drop_tail(&name);
    /* Any other is left to the scanner, which knows the listing's image.  */
    return is_upper(span_at(name, 0)) && span_find(name, '.') ? name : NO_TEXT;
}

static bool infer(struct table *table, struct span text)
{
    if (find_name(text).len)
        table_add_column(table, SPAN("Symbol"), ROLE_SYMBOL);
    return table->columns.count > 0;
}

static enum line_kind read_line(struct table *table, struct span text, struct row *row)
{
    (void)table;
    struct span name = find_name(text);
    if (!name.len)
        return LINE_OUTSIDE;
    row_mention(row, (struct symbol){name, NO_TEXT, FORM_PERF}, NO_SLOT);
    return LINE_ATTACHED;
}

const struct dialect perf_annotate_dialect = {
    .cues = (const struct cue[]){{{"l", "y", " ", "o"}}, /* "Disassembly of" */
                                 {{"(", ")", " ", "/"}},
                                 {{"\xe2", "\x86", "\x92", " "}}, /* the arrow */
                                 {{HEX_DIGITS, " ", "<", CAPITALS}},
                                 {{0}}},
    .gap = 1,
    .infer = infer,
    .read = read_line};
