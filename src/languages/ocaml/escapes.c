#include "languages/ocaml/escapes.h"

static int take_hex_pair(struct span *text, size_t at)
{
    int high = span_at(*text, at), low = span_at(*text, at + 1);
    if (!is_hex(high) || !is_hex(low))
        return DECODED_BAD;
    *text = span_from(*text, at + 2);
    return (int)(hex_value(high) * 16 + hex_value(low));
}

static int take_plain(struct span *text)
{
    int c = span_at(*text, 0);
    *text = span_from(*text, 1);
    return c;
}

/* Each group is a count in base 26, of plain bytes to copy first, and then hex pairs.  */
static int next_grouped(struct encoded *encoded)
{
    if (encoded->skip == 0) {
        while (is_upper(span_at(encoded->groups, 0))) {
            encoded->skip = encoded->skip * 26 + (size_t)(take_plain(&encoded->groups) - 'A');
            if (encoded->skip > encoded->text.len || encoded->groups.len == 0)
                return DECODED_BAD;
        }
    }
    if (encoded->skip > 0)
        encoded->skip--;
    else if (encoded->groups.len)
        return take_hex_pair(&encoded->groups, 0);
    return take_plain(&encoded->text);
}

int decode_special(struct encoded *encoded)
{
    struct span *text = &encoded->text;
    switch (encoded->escapes) {
    case ESCAPES_GROUPED:
        return next_grouped(encoded);
    case ESCAPES_DOT:
        return span_starts(*text, ".") ? take_hex_pair(text, 1) : take_plain(text);
    case ESCAPES_DOLLAR:
    case ESCAPES_DOUBLE_DOLLAR: {
        const char *mark = encoded->escapes == ESCAPES_DOLLAR ? "$" : "$$";
        int c = span_starts(*text, mark) ? take_hex_pair(text, strlen(mark)) : DECODED_BAD;
        /* Where '$' is the separator it is not escaped.  */
        return c == DECODED_BAD ? take_plain(text) : c;
    }
    default:
        return take_plain(text);
    }
}

void sink_char(struct sink *sink, int c)
{
    if (sink->length < sink->capacity)
        sink->out[sink->length] = (char)c;
    sink->length++;
}

void sink_text(struct sink *sink, struct span text)
{
    if (sink->length < sink->capacity && text.len)
        memcpy(sink->out + sink->length, text.ptr,
               span_head(text, sink->capacity - sink->length).len);
    sink->length += text.len;
}

/* Written out because libmlfilt may not depend on a locale.  */
static bool is_utf8(struct encoded encoded, size_t count)
{
    int pending = 0, lowest = 0x80, highest = 0xbf;
    for (int c; count > 0 && (c = decode_next(&encoded)) >= 0; count--) {
        if (pending) {
            if (c < lowest || c > highest)
                return false;
            pending--;
            lowest = 0x80;
            highest = 0xbf;
        } else if (c >= 0x80) {
            if (c < 0xc2 || c > 0xf4)
                return false;
            pending = 1 + (c >= 0xe0) + (c >= 0xf0);
            lowest = c == 0xc2 || c == 0xe0 ? 0xa0 : c == 0xf0 ? 0x90 : 0x80;
            highest = c == 0xed ? 0x9f : c == 0xf4 ? 0x8f : 0xbf;
        }
    }
    return pending == 0;
}

void sink_decoded(struct sink *sink, struct encoded encoded, size_t count)
{
    struct span plain = span_head(decode_skip(&encoded, is_word), count);
    sink_text(sink, plain);
    count -= plain.len;
    bool latin1 = !is_utf8(encoded, count);
    for (int c; count > 0 && (c = decode_next(&encoded)) >= 0; count--) {
        if (latin1 && c >= 0xa0) {
            sink_char(sink, 0xc0 | c >> 6);
            sink_char(sink, 0x80 | (c & 0x3f));
        } else {
            sink_char(sink, latin1 && c >= 0x80 ? '?' : c);
        }
    }
}
