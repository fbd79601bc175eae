/* Splits a row of perf's without the help of a ruler: -t, -q, perf top, and pastes.  */
#include "formats/perf.h"

#include "formats/number.h"

bool perf_is_percentage(struct span word)
{
    int64_t value;
    return span_ends(word, "%") && number_read(word, SHARE_DECIMALS, &value);
}

static bool is_mark(struct span text)
{
    return text.len > 4 && text.ptr[0] == '[' && text.ptr[2] == ']' && text.ptr[3] == ' ' &&
           (text.ptr[1] == '.' || is_one_of(text.ptr[1], "kguH"));
}

const char *perf_find_mark(struct span text)
{
    if (is_mark(text))
        return text.ptr;
    for (const char *at; (at = span_find(text, '['));) {
        if (is_mark(span_between(at, span_end(text))))
            return at;
        text = span_between(at + 1, span_end(text));
    }
    return NULL;
}

struct span perf_drop_tail(struct span *symbol)
{
    const char *end = span_end(*symbol);
    span_drop(symbol, " (inlined)");
    struct span bare = *symbol;
    if (span_drop_while(&bare, is_hex).len && span_drop(&bare, "+0x") && bare.len)
        *symbol = bare;
    return span_between(span_end(*symbol), end);
}

struct perf_splitter perf_splitter(struct span text, struct span separator, bool symbol_is_last)
{
    if (!separator.len) {
        text = span_trim(text);
        /* The interactive view marks rows that can be unfolded.  */
        if (span_take(&text, "+ ") || span_take(&text, "- "))
            text = span_trim(text);
    }
    return (struct perf_splitter){.rest = text,
                                  .separator = separator,
                                  .collapsed = gap_position(text) == text.len,
                                  .symbol_is_last = symbol_is_last};
}

static bool all_numbers(struct span text)
{
    int64_t value;
    for (struct span word; (word = span_take_word(&text)).len;)
        if (!span_all(word, is_digit) && !number_read(word, SHARE_DECIMALS, &value))
            return false;
    return true;
}

/* The address and letter that -v puts before a symbol.  */
static void take_verbose_lead(struct span *text)
{
    struct span rest = *text;
    if (span_starts(span_take_word(&rest), "0x") && span_take_word(&rest).len == 1 &&
        span_take(&rest, " ") && is_mark(rest))
        *text = rest;
}

/* "-      -" or "0.87  [ 11.1%]".  */
static bool take_ipc(struct span *text)
{
    struct span rest = *text, first = span_take_word(&rest);
    span_take_while(&rest, is_blank);
    if (span_is(first, "-") && span_is(span_take_word(&rest), "-")) {
        *text = rest;
        return true;
    }
    if (!all_numbers(first) || !span_starts(rest, "[") ||
        !span_ends(span_take_field(&rest, ']'), "%"))
        return false;
    *text = rest;
    return true;
}

static struct span take_chunk(struct perf_splitter *splitter)
{
    struct span *rest = &splitter->rest, whole = *rest, ahead = *rest;
    take_verbose_lead(rest);
    if (is_mark(*rest) && splitter->symbol_is_last && !perf_find_mark(span_from(*rest, 1))) {
        *rest = span_from(*rest, rest->len);
    } else if (is_mark(*rest) && splitter->collapsed) {
        *rest = span_from(*rest, 4);
        span_take_word(rest);
        span_take(rest, " (inlined)");
    } else if (take_ipc(rest)) {
        /* It has gaps of its own.  */
    } else if (splitter->collapsed || perf_is_percentage(span_take_word(&ahead))) {
        span_take_word(rest);
    } else {
        struct span chunk = span_head(*rest, gap_position(*rest));
        const char *mark = perf_find_mark(chunk);
        *rest = span_from(*rest, mark && mark > chunk.ptr ? (size_t)(mark - chunk.ptr) : chunk.len);
    }
    struct span chunk = span_trim(span_between(whole.ptr, rest->ptr));
    span_take_while(rest, is_blank);
    splitter->finished = !rest->len;
    return chunk;
}

/* The comma of "8,20%" is no separator: perf puts a blank before each counter.  */
static void take_percentages(struct span *text)
{
    for (struct span rest = *text;; *text = rest) {
        span_take_while(&rest, is_space);
        if (!span_take_while(&rest, is_digit).len || !span_take(&rest, ",") ||
            !span_take_while(&rest, is_digit).len || !span_take(&rest, "%"))
            return;
    }
}

static struct span take_field(struct perf_splitter *splitter)
{
    struct span rest = splitter->rest, tail = rest;
    take_percentages(&tail);
    const char *end = memmem(tail.ptr, tail.len, splitter->separator.ptr, splitter->separator.len);
    struct span field = end ? span_between(rest.ptr, end) : rest;
    splitter->rest = span_from(rest, field.len + splitter->separator.len);
    splitter->finished = !end;
    return span_trim(field);
}

bool perf_next_cell(struct perf_splitter *splitter, struct span *cell)
{
    if (!splitter->numbers.len) {
        if (splitter->finished)
            return false;
        *cell = splitter->separator.len ? take_field(splitter) : take_chunk(splitter);
        if (!cell->len || !all_numbers(*cell))
            return true;
        /* The values of grouped events share a field.  */
        splitter->numbers = *cell;
    }
    *cell = span_take_word(&splitter->numbers);
    return true;
}
