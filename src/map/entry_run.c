#include "map/entry_run.h"

#include "base/hash.h"
#include "base/limits.h"

/* No blank, control character, or sign that starts a comment or a quotation.  */
static bool is_plain(int c)
{
    return c > '#';
}

bool entry_run_match(struct entry_run *run, struct span *text)
{
    struct span rest = *text, symbol = span_take_while(&rest, is_plain);
    if (!is_word(span_at(symbol, 0)) || symbol.len > LIMIT_SYMBOL ||
        !span_equal(span_head(rest, run->middle.len), run->middle))
        return false;
    rest = span_from(rest, run->middle.len);
    uint64_t address = 0;
    size_t digits = 0;
    for (; is_hex(span_at(rest, digits)); digits++)
        address = address * 16 + hex_value(rest.ptr[digits]);
    rest = span_from(rest, digits);
    if (!digits || digits > 2 * sizeof address || span_at(rest, run->tail.len) != '\n' ||
        !span_equal(span_head(rest, run->tail.len), run->tail))
        return false;
    run->entry.address = address;
    run->entry.symbol = symbol;
    *text = span_from(rest, run->tail.len + 1);
    return true;
}

void entry_run_find_pattern(struct entry_run *run, struct span fields)
{
    const char *key = span_search(fields, "\tat=");
    /* After a "#", the address might be part of a comment.  */
    if (!key || !span_starts(fields, "\t") || span_find(fields, '#'))
        return;
    struct span middle = span_between(fields.ptr, key + strlen("\tat="));
    run->tail = span_from(fields, middle.len);
    span_take_while(&run->tail, is_hex);
    if (!span_search(run->tail, "at="))
        run->middle = middle;
}
