#include "base/text.h"

#include <locale.h>
#include <wchar.h>

enum { REPLACEMENT = 0xfffd, LAST_CODE_POINT = 0x10ffff };

/* Take one character from TEXT, which is not empty.  *BYTES is its UTF-8.  */
static wchar_t take_character(struct span *text, struct span *bytes)
{
    wchar_t character = span_at(*text, 0);
    size_t length = 1;
    if (character >= 0x80) {
        /* Loaded late: most runs see only ASCII, and start-up time counts.  */
        static const char *locale;
        if (!locale)
            locale = setlocale(LC_CTYPE, "C.UTF-8");
        length = mbrtowc(&character, text->ptr, text->len, &(mbstate_t){0});
        if (length > text->len || character > LAST_CODE_POINT) {
            *bytes = SPAN("\xef\xbf\xbd");
            *text = span_from(*text, 1);
            return REPLACEMENT;
        }
    }
    *bytes = span_head(*text, length);
    *text = span_from(*text, length);
    return character;
}

/* U+0080 to U+009F are controls too: U+009B stands for ESC [.  */
static bool is_control_character(wchar_t c)
{
    return is_control(c) || (c >= 0x80 && c < 0xa0);
}

static bool is_ascii(int c)
{
    return c < 0x80;
}

size_t text_width(struct span text)
{
    size_t width = span_take_while(&text, is_ascii).len;
    while (text.len) {
        struct span bytes;
        wchar_t character = take_character(&text, &bytes);
        /* A NUL is shown as '?', like any control.  */
        int columns = character ? wcwidth(character) : 1;
        width += columns < 0 ? 1 : (size_t)columns;
    }
    return width;
}

static bool is_escape_parameter(int c)
{
    return c >= '0' && c <= '?';
}

size_t escape_length(struct span text)
{
    if (!span_take(&text, "\033["))
        return 0;
    size_t parameters = span_take_while(&text, is_escape_parameter).len;
    return is_letter(span_at(text, 0)) ? parameters + 3 : 0;
}

/* What perf and grep colour with: ESC [ ... m, and ESC [ K to clear the rest of the line.  */
static size_t colour_length(struct span text)
{
    size_t length = escape_length(text);
    return length && is_one_of(text.ptr[length - 1], "mK") ? length : 0;
}

struct span without_colour(struct span text, struct buf *scratch)
{
    if (!span_find(text, '\033'))
        return text;
    scratch->len = 0;
    while (text.len) {
        size_t colour = colour_length(text);
        if (!colour)
            buf_add_char(scratch, text.ptr[0]);
        text = span_from(text, colour ? colour : 1);
    }
    return buf_span(scratch);
}

void add_utf8(struct buf *out, struct span text)
{
    for (struct span bytes; buf_add(out, span_take_while(&text, is_ascii)), text.len;) {
        take_character(&text, &bytes);
        buf_add(out, bytes);
    }
}

void add_json_string(struct buf *out, struct span text)
{
    buf_add_char(out, '"');
    while (text.len) {
        struct span bytes;
        wchar_t c = take_character(&text, &bytes);
        if (c == '"' || c == '\\')
            buf_add_char(out, '\\');
        if (is_control_character(c))
            buf_printf(out, "\\u%04x", (unsigned)c);
        else
            buf_add(out, bytes);
    }
    buf_add_char(out, '"');
}

void add_csv_text(struct buf *out, struct span text)
{
    if (text.len == 0)
        return;
    buf_add_char(out, '"');
    if (is_one_of(span_at(span_trim(text), 0), "=+-@") || is_control(span_at(text, 0)))
        buf_add_char(out, '\'');
    while (text.len) {
        struct span bytes;
        wchar_t c = take_character(&text, &bytes);
        if (c == '"')
            buf_add_char(out, '"');
        buf_add(out, is_control_character(c) ? SPAN("?") : bytes);
    }
    buf_add_char(out, '"');
}

void add_markup(struct buf *out, struct span text)
{
    while (text.len) {
        struct span bytes;
        wchar_t c = take_character(&text, &bytes);
        if (c == '&')
            bytes = SPAN("&amp;");
        else if (c == '<')
            bytes = SPAN("&lt;");
        else if (c == '>')
            bytes = SPAN("&gt;");
        else if (c == '"')
            bytes = SPAN("&quot;");
        else if (is_control_character(c) && c != '\t')
            bytes = SPAN("?");
        buf_add(out, bytes);
    }
}

static bool is_plainly_printable(int c)
{
    return (c >= ' ' && c != 0x7f && c != 0xc2) || c == '\t';
}

static void add_without_controls(struct buf *out, struct span text, bool keep_colour)
{
    while (buf_add(out, span_take_while(&text, is_plainly_printable)), text.len) {
        size_t length = keep_colour ? colour_length(text) : 0;
        bool is_kept = length > 0;
        if (span_at(text, 0) == 0xc2) {
            is_kept = span_at(text, 1) < 0x80 || span_at(text, 1) >= 0xa0;
            length = is_kept ? 1 : 2;
        }
        buf_add(out, is_kept ? span_head(text, length) : SPAN("?"));
        text = span_from(text, length ? length : 1);
    }
}

void add_printable(struct buf *out, struct span text)
{
    add_without_controls(out, text, false);
}

void add_printable_in_colour(struct buf *out, struct span text)
{
    add_without_controls(out, text, true);
}
