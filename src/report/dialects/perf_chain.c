/* The call chains under a row of perf report, in each mode of -g.  */
#include "report/dialects/perf.h"

/* How far the outermost branches are indented.  */
enum { OUTERMOST_BRANCH = 13 };

static bool is_tree_char(int c)
{
    return c == '|' || is_blank(c);
}

static void mention_name(struct row *row, struct span name, struct span image, enum style style)
{
    perf_drop_tail(&name);
    /* An address does not say which image it is in.  */
    if (name.len && !span_starts(name, "0x"))
        row_mention(row, (struct symbol){name, image, FORM_PERF}, NO_SLOT)->style = style;
}

static bool read_folded(struct span text, struct span image, struct row *row)
{
    struct span value = span_take_word(&text);
    text = span_trim(text);
    if (!(span_all(value, is_digit) || perf_is_percentage(value)) || !text.len ||
        (span_find(text, ' ') && !span_find(text, ';') && !span_find(text, '(')))
        return false;
    while (text.len)
        mention_name(row, span_take_field(&text, ';'), image, STYLE_FRAME);
    return true;
}

/* "---name" or "--23.94%--name"  */
static bool take_branch(struct span *text, struct span *share)
{
    struct span rest = *text;
    if (span_take(&rest, "--") && span_search(rest, "%--")) {
        *share = span_between(rest.ptr, span_search(rest, "%--") + 1);
        if (perf_is_percentage(*share)) {
            *text = span_from(rest, share->len + 2);
            return true;
        }
    }
    *share = NO_TEXT;
    return !span_starts(*text, "----") && span_take(text, "---");
}

bool perf_read_chain(struct span text, struct span image, bool after_row, struct row *row)
{
    if (perf_find_mark(text))
        return false;
    if (after_row && is_digit(span_at(text, 0)) && read_folded(text, image, row))
        return true;

    struct span rest = text, share;
    struct span tree = span_take_while(&rest, is_tree_char);
    bool branches = take_branch(&rest, &share);
    if (!after_row && !(branches && tree.len))
        return false;
    if (!rest.len || perf_is_percentage(span_trim(rest)))
        return true;
    if (!branches && !tree.len)
        return false;
    if (tree.len <= OUTERMOST_BRANCH)
        row->chain_share = share;

    /* After a name may come "(inlined)" or a place.  Other blanks mean C++, already readable.  */
    struct span name = span_take_word(&rest), more = span_trim(rest);
    if (!more.len || span_starts(more, "(") || span_starts(more, "+") || span_find(more, ':'))
        mention_name(row, name, image, STYLE_TEXT);
    else if (!branches && !span_find(tree, '|') && tree.len < OUTERMOST_BRANCH)
        return false;
    return true;
}
