#include "formats/perf_script.h"

#include "base/hash.h"
#include "names/image_name.h"

/* perf right-aligns these in fields at least this wide.  */
enum { ADDRESS_WIDTH = 16, PERIOD_WIDTH = 10 };

const struct cue script_cues[] = {
    {{DIGITS, ":", " \t\r\n"}},                               /* after the time */
    {{":", " ", " \r\n"}},                                    /* after the event */
    {{" ", "(", "/[i"}},                                      /* the image, or "(inlined)" */
    {{"\t", " " HEX_DIGITS, " " HEX_DIGITS, " " HEX_DIGITS}}, /* a frame's address */
    {{0}}};

const struct cue script_frame_cues[] = {{{"o", "w", "n", "]"}}, {{0}}};

static bool is_task_char(int c)
{
    return is_digit(c) || c == '/' || c == '-';
}

static bool is_misc_flag(int c)
{
    return is_one_of(c, "KUHGgMESp");
}

/* Drop the last word of *TEXT if all of it is accepted.  */
static inline bool drop_field(struct span *text, bool (*accept)(int))
{
    struct span rest = *text;
    if (!span_drop_while(&rest, accept).len || (!span_drop_while(&rest, is_blank).len && rest.len))
        return false;
    *text = rest;
    return true;
}

static inline bool drop_task(struct span *text)
{
    struct span rest = *text;
    bool has_cpu = span_drop(&rest, "]") && span_drop_while(&rest, is_digit).len &&
                   span_drop(&rest, "[") && (span_drop_while(&rest, is_blank).len || !rest.len);
    if (has_cpu)
        *text = rest;
    return drop_field(text, is_task_char) || has_cpu;
}

/* TEXT is "COMM PID [CPU] MISC", and the command may hold blanks and digits.  */
static struct span command_of(struct span text)
{
    span_drop_while(&text, is_blank);
    struct span rest = text;
    if (drop_task(&rest) || (drop_field(&rest, is_misc_flag) && drop_task(&rest)))
        text = rest;
    return span_trim(text);
}

static bool read_timed_header(struct span text, struct script_header *out)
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
    out->command = command_of(before);
    out->numbers = span_between(span_end(before), rest.ptr);

    struct span after = rest, word = span_take_word(&after);
    if (span_to_number(word, 10, &out->period)) {
        /* With no event, digits may be an address: then a symbol follows them directly.  */
        struct span ahead = after, next = span_take_word(&ahead);
        if (!next.len || span_ends(next, ":") || (span_all(next, is_hex) && span_trim(ahead).len))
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

/* Gives whether it has an event and a number, without which it could be any text.  */
static bool read_untimed_header(struct span text, struct script_header *out)
{
    out->rest = span_from(text, text.len);
    span_drop_while(&text, is_blank);
    if (span_drop(&text, ":")) {
        out->event = span_drop_word(&text);
        span_drop_while(&text, is_blank);
    }
    struct span rest = text;
    bool has_number = drop_field(&rest, is_task_char);
    if (text.len - rest.len >= PERIOD_WIDTH &&
        span_to_number(span_trim(span_from(text, rest.len)), 10, &out->period))
        text = rest;
    out->command = command_of(text);
    return has_number && is_letter(span_at(out->event, 0));
}

bool script_read_header(struct span text, struct script_header *out)
{
    *out = (struct script_header){.period = 1};
    return read_timed_header(text, out) || (span_ends(text, " ") && read_untimed_header(text, out));
}

struct script_header script_known_header(struct span text)
{
    struct script_header header = {.period = 1};
    if (!read_timed_header(text, &header))
        read_untimed_header(text, &header);
    return header;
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
    return same_text(span_head(text, start), span_head(model, start)) &&
           same_text(span_from(text, end), span_from(model, end)) &&
           (span_last(numbers) == ':' ? text.ptr[end - 1] == ':'
                                      : read_final_period(span_head(text, end), period));
}

/* An image's name may have brackets of its own, such as " (deleted)".  */
static bool drop_image(struct span *text, struct script_frame *out)
{
    if (span_last(*text) != ')')
        return false;
    const char *close = span_end(*text) - 1, *last = NULL, *open;
    for (struct span rest = *text; (open = span_find_last(rest, '('));) {
        rest = span_between(rest.ptr, open);
        if (span_last(rest) != ' ')
            continue;
        if (open[1] == '/' || open[1] == '[')
            break;
        last = last ? last : open;
    }
    bool is_path = open != NULL;
    if (!is_path && !(open = last))
        return false;
    struct span image = span_between(open + 1, close), rest = span_between(text->ptr, open - 1);
    struct span symbol = rest;
    out->inlined = span_is(image, "inlined");
    if (!is_path && !out->inlined &&
        !(span_drop_while(&symbol, is_hex).len && span_ends(symbol, "+0x")))
        return false;
    out->image = out->inlined ? NO_TEXT : image;
    *text = rest;
    return true;
}

/* For a symbol with blanks in it, which perf has demangled.  */
static bool split_from_left(struct span text, struct script_frame *out)
{
    struct script_header header = {0};
    struct span rest = read_timed_header(text, &header) ? header.rest : text;
    out->address = span_take_word(&rest);
    out->before = span_between(text.ptr, out->address.ptr);
    out->symbol = span_trim(rest);
    return span_all(out->address, is_hex) && out->symbol.len && out->before.len;
}

/* With no image to go by, the layout must be perf's to the letter.  */
static bool is_bare_frame(const struct script_frame *frame)
{
    struct script_header header;
    /* A period and an event look like an address and a symbol.  */
    if (span_last(frame->symbol) == ':' || frame->symbol.ptr != span_end(frame->address) + 1)
        return false;
    /* nm pads an address with zeros, and puts a letter before the symbol.  */
    if ((frame->address.len > 1 && frame->address.ptr[0] == '0') ||
        span_at(frame->symbol, 1) == ' ')
        return false;
    struct span fields = frame->before;
    size_t width = span_drop_while(&fields, is_blank).len + frame->address.len;
    if (!fields.len)
        return width > ADDRESS_WIDTH && !span_starts(frame->symbol, "[.]") &&
               !span_starts(frame->symbol, "[k]");
    if (script_read_header(frame->before, &header))
        return !span_trim(header.rest).len;
    /* A table's rows have percentages.  */
    return width == ADDRESS_WIDTH + 2 && !span_find(fields, '%') && !span_find(fields, '\t') &&
           !span_find(frame->symbol, ' ');
}

static bool read_final_frame(struct span text, struct script_frame *out)
{
    out->image = out->offset = NO_TEXT;
    out->inlined = false;
    span_drop_while(&text, is_blank);
    bool has_image = drop_image(&text, out);
    struct span rest = text, offset = span_drop_while(&rest, is_hex);
    if (offset.len && span_drop(&rest, "+0x")) {
        out->offset = offset;
        text = rest;
    }

    const char *blank = span_find_last(text, ' ');
    if (!blank)
        return false;
    out->symbol = span_between(blank + 1, span_end(text));
    out->before = span_between(text.ptr, blank);
    out->address = span_drop_while(&out->before, is_hex);
    bool split = out->address.len && out->symbol.len &&
                 (!out->before.len || is_blank(span_last(out->before)));
    if (has_image)
        return split || split_from_left(text, out);
    if (!split && !out->offset.len && text.ptr[0] != '\t')
        return false;
    return (split || split_from_left(text, out)) && is_bare_frame(out);
}

/* Fields such as insn and iregs follow the image.  */
static bool read_inner_frame(struct span text, struct script_frame *out)
{
    struct script_header header;
    const char *close = span_find_last(text, ')');
    return close && span_at(span_between(close, span_end(text)), 1) == ' ' &&
           read_timed_header(text, &header) && close > header.rest.ptr &&
           read_final_frame(span_between(text.ptr, close + 1), out) && out->image.len &&
           span_trim(header.rest).ptr == out->address.ptr;
}

/* Blanks and then digits, after a blank.  The loop has a fixed length so that compilers
   vectorise it.  */
static inline bool is_address_field(const char *field)
{
    unsigned char faults = 0;
    for (int i = 0; i < ADDRESS_WIDTH; i++) {
        unsigned char c = (unsigned char)field[i], before = (unsigned char)field[i - 1];
        faults |= (unsigned char)(((unsigned char)(c - '0') > 9) & ((unsigned char)(c - 'a') > 5) &
                                  ((c != ' ') | (before > ' ')));
    }
    return !faults && is_blank(field[-1]) && field[ADDRESS_WIDTH - 1] != ' ';
}

/* Nearly every line ends in "ADDRESS SYMBOL+0xOFFSET (/IMAGE)", with no other blank.  */
static inline bool read_usual_frame(struct span text, struct script_frame *out)
{
    const char *blank = span_drop(&text, ")") ? span_find_last(text, ' ') : NULL;
    if (!blank || blank[1] != '(' || (blank[2] != '/' && blank[2] != '['))
        return false;
    struct span image = span_between(blank + 2, span_end(text));
    text = span_between(text.ptr, blank);
    struct span offset = span_drop_while(&text, is_hex);
    blank = offset.len && span_drop(&text, "+0x") ? span_find_last(text, ' ') : NULL;
    if (!blank || blank + 1 == span_end(text) || blank - text.ptr <= ADDRESS_WIDTH ||
        !is_address_field(blank - ADDRESS_WIDTH))
        return false;
    *out = (struct script_frame){.before = span_between(text.ptr, blank - ADDRESS_WIDTH),
                                 .address = {blank - ADDRESS_WIDTH, ADDRESS_WIDTH},
                                 .symbol = span_between(blank + 1, span_end(text)),
                                 .offset = offset,
                                 .image = image};
    return true;
}

bool script_read_frame(struct span text, struct script_frame *out)
{
    return read_usual_frame(text, out) ||
           (!span_ends(text, ": ") && (read_final_frame(text, out) || read_inner_frame(text, out)));
}

struct symbol script_frame_symbol(const struct script_frame *frame, struct resolver *resolver,
                                  struct buf *program, uint64_t *offset)
{
    struct symbol symbol = {frame->symbol, frame->image, FORM_PERF};
    if (frame->inlined)
        symbol.image = buf_span(program);
    else if (!same_text(frame->image, buf_span(program)) && !image_is_shared(frame->image))
        buf_set(program, frame->image);

    /* In a call chain, some versions of perf print offsets in the file.  */
    uint64_t address;
    if (span_is(symbol.text, "[unknown]") &&
        span_to_number(span_trim(frame->address), 16, &address))
        resolve_address(resolver, symbol.image, address,
                        span_trim(frame->before).len ? ADDRESS_IN_MEMORY : ADDRESS_OF_EITHER_KIND,
                        &symbol.text, offset);
    return symbol;
}
