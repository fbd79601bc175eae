/* What perf script prints before a sample's frames.  In order, and each only if -F asks for it:
   guest, command, process and thread, CPU, mode, time of day, time, period and event.  Then come
   the fields that are of no use here, such as a tracepoint's text or a data address.  */
#include "formats/perf_script.h"

#include "formats/number.h"

/* perf pads these fields to at least this width.  */
enum { MODE_WIDTH = 6, PERIOD_WIDTH = 10, TIME_WIDTH = 12 };

static bool is_task_char(int c)
{
    return is_digit(c) || c == '/' || c == '-';
}

static bool is_mode_flag(int c)
{
    return is_one_of(c, "KUHGgMESp");
}

static bool is_clock_char(int c)
{
    return is_digit(c) || c == ':' || c == '.';
}

/* Drop the last word of *TEXT, and the blanks before it, if all of it is accepted.  */
static inline struct span drop_field(struct span *text, bool (*accept)(int))
{
    struct span rest = *text, word = span_drop_while(&rest, accept);
    if (!word.len || (!span_drop_while(&rest, is_blank).len && rest.len))
        return NO_TEXT;
    *text = rest;
    return word;
}

static inline bool drop_cpu(struct span *text)
{
    struct span rest = *text;
    bool has_cpu = span_drop(&rest, "]") && span_drop_while(&rest, is_digit).len &&
                   span_drop(&rest, "[") && (span_drop_while(&rest, is_blank).len || !rest.len);
    if (has_cpu)
        *text = rest;
    return has_cpu;
}

/* "2026-01-31 09:30:00.123456"  */
static void drop_time_of_day(struct span *text)
{
    struct span rest = *text;
    if (span_at(rest, rest.len - 7) != '.' && span_at(rest, rest.len - 10) != '.')
        return;
    if (span_find(drop_field(&rest, is_clock_char), ':') &&
        span_find(span_drop_while(&rest, is_task_char), '-'))
        *text = rest;
}

static void drop_mode(struct span *text)
{
    struct span rest = *text;
    size_t padding = span_drop_while(&rest, is_blank).len;
    struct span mode = drop_field(&rest, is_mode_flag), before = rest;
    if (mode.len && (drop_cpu(&before) || drop_field(&before, is_task_char).len ||
                     (rest.len && mode.len + padding >= MODE_WIDTH)))
        *text = rest;
}

/* TEXT is all that comes before the time.  The command may hold blanks and digits: where the line
   IS_PADDED, a thread's number is too, so the 7 of "worker 7" is none.  Gives whether there is a
   thread or a CPU.  */
static bool read_task(struct span text, bool is_padded, struct script_header *out)
{
    struct span rest = text;
    span_drop_while(&rest, is_blank);
    size_t length = rest.len;
    drop_time_of_day(&rest);
    if (rest.len < length)
        text = rest;
    if (!is_digit(span_last(rest)))
        drop_mode(&text);
    span_drop_while(&text, is_blank);
    bool has_cpu = drop_cpu(&text);
    rest = text;
    struct span task = drop_field(&rest, is_task_char);
    if (is_padded && rest.len && text.len - rest.len <= strlen(" 12"))
        task = NO_TEXT;
    out->thread = span_basename(task);
    out->process = span_head(task, task.len - out->thread.len);
    span_drop(&out->process, "/");
    out->command = span_trim(task.len ? rest : text);
    if (span_take(&out->command, "VM:"))
        span_take_word(&out->command);
    if (span_starts(span_trim(out->command), "VCPU:"))
        span_take_word(&out->command);
    span_take_while(&out->command, is_blank);
    return has_cpu || task.len;
}

bool script_read_timed_header(struct span text, struct script_header *out)
{
    struct span rest = text, before;
    for (;;) {
        const char *colon = span_find(rest, ':');
        if (!colon)
            return false;
        rest = span_between(colon + 1, span_end(text));
        before = span_between(text.ptr, colon);
        if (span_drop_while(&before, is_digit).len && span_drop(&before, ".") &&
            span_drop_while(&before, is_digit).len &&
            (!before.len || is_blank(span_last(before))) && (!rest.len || is_blank(rest.ptr[0])))
            break;
    }
    *out = (struct script_header){.period = 1, .numbers = span_between(span_end(before), rest.ptr)};
    struct span task = before;
    size_t width = span_drop_while(&task, is_blank).len + out->numbers.len;
    read_task(before, width >= TIME_WIDTH + strlen(" :"), out);

    struct span after = rest, word = span_take_word(&after);
    if (span_to_number(word, 10, &out->period)) {
        /* With no event, digits may be an address: then a symbol follows them directly.  */
        struct span ahead = after, next = span_take_word(&ahead);
        out->has_period =
            span_ends(next, ":") ||
            (span_all(next, is_hex) && (span_trim(ahead).len || next.ptr > after.ptr + 1)) ||
            (!next.len && after.ptr - rest.ptr <= SCRIPT_ADDRESS_WIDTH);
        if (out->has_period)
            rest = after;
        else
            out->period = 1;
        out->numbers = span_between(out->numbers.ptr, rest.ptr);
        word = span_take_word(&after);
    }
    if (span_drop(&word, ":")) {
        out->event = word;
        rest = after;
    }
    out->rest = rest;
    return true;
}

/* The event is the first word with a colon at its end that a number precedes, or else the last
   word.  It and what follows are dropped from *TEXT.  */
static void drop_event(struct span *text, struct script_header *out)
{
    struct span rest = *text, previous = NO_TEXT;
    for (struct span word; (word = span_take_word(&rest)).len; previous = word) {
        if (span_last(word) == ':' &&
            (span_all(previous, is_task_char) || span_all(previous, is_clock_char) ||
             span_last(previous) == ']' || !span_trim(rest).len)) {
            out->event = span_head(word, word.len - 1);
            out->rest = rest;
            *text = span_between(text->ptr, word.ptr);
            return;
        }
    }
}

/* With no event between, only their width tells a data address or a weight from the period.  */
static void drop_wide_numbers(struct span *text)
{
    for (struct span rest = *text;; *text = rest) {
        span_drop_while(&rest, is_blank);
        size_t end = rest.len;
        if (!drop_field(&rest, is_hex).len || end - rest.len <= SCRIPT_ADDRESS_WIDTH)
            return;
        /* "PID/TID" is padded on its right.  */
        struct span before = rest;
        if (span_find(span_drop_word(&before), '/'))
            return;
    }
}

bool script_read_untimed_header(struct span text, struct script_header *out)
{
    *out = (struct script_header){.period = 1, .rest = span_from(text, text.len)};
    drop_event(&text, out);
    if (!out->event.len)
        drop_wide_numbers(&text);
    struct span rest = text;
    span_drop_while(&rest, is_blank);
    size_t end = rest.len;
    struct span number = drop_field(&rest, is_digit);
    out->has_period = end - rest.len >= PERIOD_WIDTH && span_to_number(number, 10, &out->period);
    if (out->has_period)
        text = span_between(text.ptr, number.ptr);
    bool has_task = read_task(text, out->has_period, out);
    return (has_task || out->has_period) && is_letter(span_at(out->event, 0));
}

bool script_read_header(struct span text, struct script_header *out)
{
    return script_read_timed_header(text, out) ||
           (span_ends(text, ": ") && script_read_untimed_header(text, out) &&
            !span_trim(out->rest).len);
}

struct script_header script_known_header(struct span text)
{
    struct script_header header;
    if (!script_read_timed_header(text, &header))
        script_read_untimed_header(text, &header);
    return header;
}

uint64_t script_time(struct span numbers)
{
    enum { DECIMALS = 9 };
    uint64_t time = 0;
    unsigned decimals = 0;
    span_take_while(&numbers, is_blank);
    size_t at = 0;
    for (; is_digit(span_at(numbers, at)); at++)
        time = 10 * time + (uint64_t)(numbers.ptr[at] - '0');
    for (at++; decimals < DECIMALS && is_digit(span_at(numbers, at)); at++, decimals++)
        time = 10 * time + (uint64_t)(numbers.ptr[at] - '0');
    return time * (uint64_t)power_of_ten(DECIMALS - decimals);
}

bool script_read_deferred(struct span text, uint64_t *cookie)
{
    span_drop_while(&text, is_blank);
    return span_drop(&text, "]") && span_to_number(span_drop_while(&text, is_hex), 16, cookie) &&
           span_ends(text, "DEFERRED CALLCHAIN [cookie: ");
}

/* In one pass from the end, with too few digits to overflow.  */
static bool read_final_period(struct span text, uint64_t *period)
{
    enum { MOST_DIGITS = 18 };
    size_t at = text.len, least = at > MOST_DIGITS ? at - MOST_DIGITS : 0;
    uint64_t value = 0;
    for (uint64_t unit = 1; at > least && is_digit(text.ptr[at - 1]); unit *= 10)
        value += unit * (uint64_t)(text.ptr[--at] - '0');
    *period = value;
    return at < text.len && span_at(text, at - 1) == ' ';
}

bool script_header_repeats(struct span text, struct span model, struct span numbers,
                           uint64_t *period)
{
    if (text.len != model.len || !numbers.len)
        return false;
    size_t start = (size_t)(numbers.ptr - model.ptr), end = start + numbers.len;
    return span_equal(span_head(text, start), span_head(model, start)) &&
           span_equal(span_from(text, end), span_from(model, end)) &&
           (span_last(numbers) == ':' ? text.ptr[end - 1] == ':'
                                      : read_final_period(span_head(text, end), period));
}
