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

static bool is_ascii(int c)
{
    return c < 0x80;
}

size_t text_width(struct span text)
{
    size_t width = span_take_while(&text, is_ascii).len;
    while (text.len) {
        struct span bytes;
        int columns = wcwidth(take_character(&text, &bytes));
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

void add_json_string(struct buf *out, struct span text)
{
    buf_add_char(out, '"');
    while (text.len) {
        struct span bytes;
        wchar_t c = take_character(&text, &bytes);
        if (c == '"' || c == '\\')
            buf_add_char(out, '\\');
        if (is_control(c))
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
        buf_add(out, is_control(c) ? SPAN("?") : bytes);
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
        else if (is_control(c) && c != '\t')
            bytes = SPAN("?");
        buf_add(out, bytes);
    }
}

void add_printable(struct buf *out, struct span text)
{
    for (size_t i = 0; i < text.len; i++) {
        int c = span_at(text, i);
        buf_add_char(out, is_control(c) && c != '\t' ? '?' : c);
    }
}
