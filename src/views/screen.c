#include "views/screen.h"

#include "base/text.h"

#define ELLIPSIS "\u2026"

size_t screen_room(const struct screen *screen)
{
    return !screen->width                   ? SIZE_MAX / 2
           : screen->width > screen->column ? screen->width - screen->column
                                            : 0;
}

void screen_skip(struct screen *screen, size_t blanks)
{
    screen->column += blanks;
    screen->owed_blanks += blanks;
}

static void show(struct screen *screen, struct span text, const char *style)
{
    struct buf *out = &screen->out->buf;
    if (!text.len)
        return;
    buf_fill(out, ' ', screen->owed_blanks);
    screen->owed_blanks = 0;
    if (screen->color && style)
        buf_printf(out, "\033[%sm", style);
    add_printable(out, text);
    if (screen->color && style)
        buf_add_string(out, "\033[m");
    screen->column += text_width(text);
}

static bool is_continuation(int c)
{
    return (c & 0xc0) == 0x80;
}

static struct span head_within(struct span text, size_t width)
{
    struct span rest = text;
    for (size_t used = 0; rest.len;) {
        struct span after = span_from(rest, 1);
        span_take_while(&after, is_continuation);
        if ((used += text_width(span_between(rest.ptr, after.ptr))) > width)
            break;
        rest = after;
    }
    return span_between(text.ptr, rest.ptr);
}

void screen_put_within(struct screen *screen, size_t width, const char *style)
{
    struct span text = buf_span(&screen->text);
    size_t whole = text_width(text);
    width = width < screen_room(screen) ? width : screen_room(screen);
    if (whole <= width) {
        show(screen, text, style);
    } else if (width > 1) {
        /* The end of a name says more than its start.  */
        size_t head = (width - 1) / 4;
        struct span tail = span_from(text, head_within(text, whole - (width - 1 - head)).len);
        if (text_width(tail) > width - 1 - head) {
            tail = span_from(tail, 1);
            span_take_while(&tail, is_continuation);
        }
        show(screen, head_within(text, head), style);
        show(screen, SPAN(ELLIPSIS), style);
        show(screen, tail, style);
    }
    screen->text.len = 0;
}

void screen_put(struct screen *screen, const char *style)
{
    struct span text = buf_span(&screen->text);
    show(screen, screen->width ? head_within(text, screen_room(screen)) : text, style);
    screen->text.len = 0;
}

void screen_say(struct screen *screen, const char *style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&screen->text, format, arguments);
    va_end(arguments);
    screen_put(screen, style);
}

void screen_put_right(struct screen *screen, size_t width, const char *style)
{
    size_t used = text_width(buf_span(&screen->text));
    screen_skip(screen, width > used ? width - used : 0);
    /* A number that is cut would be another number.  */
    if (used > screen_room(screen))
        screen->text.len = 0;
    screen_put(screen, style);
}

void screen_put_phrase(struct screen *screen, size_t gap, const char *style)
{
    struct span rest = buf_span(&screen->text);
    if (screen->column && gap + text_width(rest) > screen_room(screen))
        screen_end_line(screen);
    screen_skip(screen, screen->column ? gap : 0);
    while (text_width(rest) > screen_room(screen)) {
        struct span line = head_within(rest, screen_room(screen));
        const char *blank = span_find_last(span_head(rest, line.len + 1), ' ');
        line =
            blank ? span_between(rest.ptr, blank) : span_head(rest, line.len ? line.len : rest.len);
        show(screen, line, style);
        screen_end_line(screen);
        rest = span_from(rest, line.len + (blank != NULL));
    }
    show(screen, rest, style);
    screen->text.len = 0;
}

void screen_end_line(struct screen *screen)
{
    buf_add_char(&screen->out->buf, '\n');
    screen->column = screen->owed_blanks = 0;
    screen->line_count++;
    writer_drain(screen->out);
}

void screen_put_line(struct screen *screen, const char *style)
{
    screen_put(screen, style);
    screen_end_line(screen);
}
