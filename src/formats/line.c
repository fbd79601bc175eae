#include "formats/line.h"

#include "base/text.h"

/* Mail programs and web pages keep a run of blanks by putting these in it.  */
#define NO_BREAK_SPACE "\u00a0"

static bool is_margin(int c)
{
    return is_blank(c) || c == '>';
}

size_t margin_length(struct span raw)
{
    struct span rest = span_without_bom(raw);
    span_take_while(&rest, is_margin);
    return raw.len - rest.len;
}

struct line line_view(struct span raw, size_t margin, struct buf *scratch)
{
    struct line line = {raw, span_without_newline(span_from(raw, margin)), margin, false, false};
    /* perf's interactive view has a scroll bar.  */
    if (span_last(line.text) >= 0x80 &&
        (span_drop(&line.text, "\u25c6") || span_drop(&line.text, "\u2592")))
        line.reaches_edge = !is_blank(span_last(line.text));
    if (!span_find(line.text, '\033') && !span_find(line.text, NO_BREAK_SPACE[0]))
        return line;
    scratch->len = 0;
    for (struct span rest = line.text; rest.len;) {
        if (span_take(&rest, NO_BREAK_SPACE)) {
            buf_add_char(scratch, ' ');
            continue;
        }
        size_t escape = escape_length(rest);
        if (!escape)
            buf_add_char(scratch, rest.ptr[0]);
        rest = span_from(rest, escape ? escape : 1);
    }
    line.text = buf_span(scratch);
    line.decorated = true;
    return line;
}

bool could_end_symbol(struct span text)
{
    return span_all(text, is_symbol_char) && (is_digit(span_last(text)) || span_find(text, '_'));
}

struct editor editor_begin(struct buf *out, const struct line *line)
{
    struct editor editor = {
        out, span_from(line->raw, line->margin), line->text, out->len, line->decorated, 0};
    buf_add(out, span_head(line->raw, line->margin));
    return editor;
}

static void copy_escapes(struct editor *editor)
{
    for (size_t length; (length = escape_length(editor->raw));) {
        buf_add(editor->out, span_head(editor->raw, length));
        editor->raw = span_from(editor->raw, length);
    }
}

/* Escapes are copied even where the text is not.  */
static void advance(struct editor *editor, const char *to, bool copy)
{
    while (editor->text.ptr < to) {
        size_t count = (size_t)(to - editor->text.ptr), raw_count = count;
        if (editor->decorated) {
            copy_escapes(editor);
            count = 1;
            raw_count = span_starts(editor->raw, NO_BREAK_SPACE) ? strlen(NO_BREAK_SPACE) : 1;
        }
        if (copy)
            buf_add(editor->out, span_head(editor->raw, raw_count));
        editor->raw = span_from(editor->raw, raw_count);
        editor->text = span_from(editor->text, count);
    }
}

void editor_replace(struct editor *editor, struct span old, struct span text)
{
    advance(editor, old.ptr, true);
    if (editor->decorated)
        copy_escapes(editor);
    buf_add(editor->out, text);
    advance(editor, span_end(old), false);
}

static size_t resized(size_t count, ptrdiff_t delta, size_t least)
{
    ptrdiff_t wanted = (ptrdiff_t)count + delta;
    least = count < least ? count : least;
    return wanted < (ptrdiff_t)least ? least : (size_t)wanted;
}

void editor_pad(struct editor *editor, const char *at, ptrdiff_t delta, size_t least)
{
    advance(editor, at, true);
    struct span rest = editor->text;
    struct span blanks = span_take_while(&rest, is_space);
    if (!rest.len || !delta)
        return;
    editor_replace(editor, blanks, NO_TEXT);
    buf_fill(editor->out, ' ', resized(blanks.len, delta, least));
}

static ptrdiff_t shortfall(struct span old, struct span text)
{
    return (ptrdiff_t)text_width(old) - (ptrdiff_t)text_width(text);
}

void editor_set_left(struct editor *editor, struct span old, struct span text)
{
    editor_replace(editor, old, text);
    /* Grouped values are one blank apart, and share the padding after the last.  */
    ptrdiff_t delta = shortfall(old, text) + editor->owed;
    bool is_grouped = span_at(editor->text, 0) == ' ' && is_digit(span_at(editor->text, 1)) &&
                      is_digit(span_at(old, 0));
    editor->owed = is_grouped && delta < 0 ? delta : 0;
    editor_pad(editor, span_end(old), delta, 1);
}

void editor_set_right(struct editor *editor, struct span old, struct span text)
{
    advance(editor, old.ptr, true);
    struct span written = span_from(buf_span(editor->out), editor->start);
    size_t blanks = span_drop_while(&written, is_space).len;
    editor->out->len -= blanks;
    buf_fill(editor->out, ' ', resized(blanks, shortfall(old, text), written.len ? 1 : 0));
    editor_replace(editor, old, text);
}

void editor_end(struct editor *editor)
{
    buf_add(editor->out, editor->raw);
}
