/* The call chains under a row of perf report, in each mode of -g.  */
#include "formats/perf.h"

#include "builds/image_name.h"

/* How far the outermost branches are indented.  */
enum { OUTERMOST_BRANCH = 13 };

static bool is_tree_char(int c)
{
    return c == '|' || is_blank(c);
}

/* After a name may come "(inlined)" or a place.  Other blanks mean C++, already readable.  */
static bool mention_entry(const struct table *table, struct span entry, enum style style,
                          struct row *row)
{
    struct span name = span_take_word(&entry), more = span_trim(entry);
    if (more.len && !is_one_of(more.ptr[0], "(+") && !span_find(more, ':') && !span_ends(more, "]"))
        return false;
    perf_drop_tail(&name);
    /* A chain runs through many images, of which only the program can have a map.  */
    struct span image = buf_span(&table->context);
    struct symbol symbol = {name, image_is_shared(image) ? NO_TEXT : image, FORM_PERF};
    /* An address does not say which image it is in.  */
    if (name.len && !span_starts(name, "0x"))
        row_mention(row, symbol, NO_SLOT)->style = style;
    return true;
}

/* A percentage, a count or a period.  */
static bool is_value(struct span word)
{
    return span_all(word, is_digit) || perf_is_percentage(word);
}

static bool read_folded(const struct table *table, struct span text, bool after_row,
                        struct row *row)
{
    int separator = table->separator.len ? span_at(table->separator, 0) : ';';
    struct span value = span_take_word(&text);
    text = span_trim(text);
    bool has_several = span_find(text, separator) != NULL;
    if (!is_value(value) || !text.len)
        return false;
    if (!after_row && !(has_several && span_ends(value, "%") && !span_search(text, "; ")))
        return false;
    if (!has_several)
        return mention_entry(table, text, STYLE_FRAME, row) || span_find(text, '(');
    while (text.len)
        mention_entry(table, span_take_field(&text, separator), STYLE_FRAME, row);
    return true;
}

/* "---name", "--23.94%--name" or "--45--name"  */
static bool take_branch(struct span *text, struct span *share)
{
    struct span rest = *text;
    *share = NO_TEXT;
    if (!span_take(&rest, "--"))
        return false;
    struct span value = span_take_field(&rest, '-');
    if (value.len ? !is_value(value) || !span_take(&rest, "-") : span_starts(rest, "-"))
        return false;
    if (span_ends(value, "%"))
        *share = value;
    bool branches = rest.ptr > span_end(value);
    if (branches)
        *text = rest;
    return branches;
}

/* The interactive view has "+ name", "- 23.94% name" or "23.94% name".  */
static bool take_fold(struct span *text, struct span *share)
{
    bool is_marked = span_take(text, "+ ") || span_take(text, "- ");
    struct span rest = *text, word = span_take_word(&rest);
    if (!perf_is_percentage(word) || !span_take(&rest, " ") || !rest.len || is_blank(rest.ptr[0]))
        return is_marked;
    *share = word;
    *text = rest;
    return is_marked;
}

bool perf_read_chain(const struct table *table, struct span text, bool after_row, struct row *row)
{
    if (perf_find_mark(text))
        return false;
    if (is_digit(span_at(text, 0)) && !perf_is_percentage(text))
        return read_folded(table, text, after_row, row);

    struct span rest = text, share;
    struct span tree = span_take_while(&rest, is_tree_char);
    bool branches = take_branch(&rest, &share);
    bool in_tree = tree.len > OUTERMOST_BRANCH && span_search(tree, "|          ");
    if (!after_row && !(branches && tree.len) && !in_tree)
        return false;
    if (!branches && tree.len)
        branches = take_fold(&rest, &share);
    if (!rest.len || is_value(span_trim(rest)))
        return true;
    /* A paste may have lost the indentation too.  */
    if (!branches && !tree.len && !table->collapsed)
        return false;
    if (tree.len <= OUTERMOST_BRANCH)
        row->chain_share = share;
    return mention_entry(table, rest, STYLE_TEXT, row) || branches || span_find(tree, '|') ||
           tree.len >= OUTERMOST_BRANCH;
}
