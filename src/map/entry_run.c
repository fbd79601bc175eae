#include "map/entry_run.h"

#include "base/hash.h"
#include "base/limits.h"

/* No blank, control character, or sign that starts a comment or a quotation.  */
static bool is_plain(int c)
{
    return c > '#';
}

bool entry_run_take_repeat(struct entry_run *run, struct span *text)
{
    if (!run->middle.len)
        return false;
    struct span rest = *text, symbol = span_take_while(&rest, is_plain);
    if (!is_word(span_at(symbol, 0)) || symbol.len > LIMIT_SYMBOL ||
        !same_text(span_head(rest, run->middle.len), run->middle))
        return false;
    rest = span_from(rest, run->middle.len);
    uint64_t address = 0;
    size_t digits = 0;
    for (; is_hex(span_at(rest, digits)); digits++)
        address = address * 16 + hex_value(rest.ptr[digits]);
    if (!digits || digits > 2 * sizeof address || span_at(rest, digits) != '\n')
        return false;
    run->entry.address = address;
    run->entry.symbol = symbol;
    *text = span_from(rest, digits + 1);
    return true;
}

bool entry_run_parse(struct entry_run *run, struct span line, struct entry_fault *fault)
{
    run->middle = NO_TEXT;
    run->pattern = line.ptr;
    if (!entry_parse(line, &run->entry, NULL, fault))
        return false;
    struct span middle = span_from(line, run->entry.symbol.len);
    span_drop_while(&middle, is_hex);
    /* After a "#", the address might be part of a comment.  */
    if (span_ends(middle, "\tat=") && span_starts(middle, "\t") && !span_find(middle, '#'))
        run->middle = middle;
    return true;
}
