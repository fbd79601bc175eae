#include "names/spelling.h"

#include "languages/path.h"

static bool needs_no_stand_in(int c)
{
    return (c != ';') & (c != '"') & (c != '-') & ((unsigned)(c - '\'') > ')' - '\'');
}

/* stackcollapse-perf.pl deletes quotes, cuts at "(" and splits at "->", and ";" ends a frame.
   Each is replaced by a character that looks like it.  */
static void add_for_flame_graph(struct buf *out, struct span text, bool only_semicolons)
{
    static const char *const stand_ins[][2] = {
        {";", "\uff1b"}, {"'", "\u2032"}, {"\"", "\u2033"},
        {"(", "\uff08"}, {")", "\uff09"}, {"->", "\u2192"},
    };
    size_t count = only_semicolons ? 1 : COUNT_OF(stand_ins);
    while (text.len) {
        buf_add(out, span_take_while(&text, needs_no_stand_in));
        if (!text.len)
            break;
        size_t i = 0;
        while (i < count && !span_take(&text, stand_ins[i][0]))
            i++;
        buf_add(out, i < count ? span_of(stand_ins[i][1]) : span_head(text, 1));
        text = span_from(text, i == count);
    }
}

static bool is_number_char(int c)
{
    return is_digit(c) || c == '.';
}

/* flamegraph.pl reads "fun 12 5" as two counts.  */
static void guard_final_number(struct buf *out, size_t start)
{
    struct span frame = span_from(buf_span(out), start);
    if (span_drop_while(&frame, is_number_char).len && span_last(frame) == ' ')
        out->ptr[start + frame.len - 1] = ':';
}

void spell_plain_frame(struct buf *out, struct span text)
{
    size_t start = out->len;
    add_for_flame_graph(out, text, true);
    guard_final_number(out, start);
}

static void add_frame_name(struct buf *out, const struct name *name, bool with_stamp)
{
    if (!name_is_path(name)) {
        add_for_flame_graph(out, name->text, true);
        return;
    }
    struct span path = name->text;
    if (name->is_plain || span_all(path, needs_no_stand_in)) {
        buf_add(out, path);
        path.len = 0;
    }
    while (path.len) {
        struct span part = path_take_part(&path);
        add_for_flame_graph(out, path_unbracket(part), false);
        buf_add(out, span_between(span_end(part), path.ptr));
    }
    if (with_stamp && name->stamp.len) {
        buf_add_char(out, '_');
        add_for_flame_graph(out, name->stamp, false);
    }
}

static void add_styled(struct buf *out, struct span text, enum style style)
{
    if (style == STYLE_FRAME)
        add_for_flame_graph(out, text, false);
    else
        buf_add(out, text);
}

static void add_original(struct buf *out, struct span original, enum style style)
{
    buf_add_string(out, " {");
    add_styled(out, original, style);
    buf_add_char(out, '}');
}

void spell_original(struct buf *out, struct span original)
{
    add_original(out, original, STYLE_TEXT);
}

void spell(struct buf *out, const struct name *name, struct span original, enum style style,
           const struct spelling *spelling)
{
    size_t start = out->len;
    if (style == STYLE_FRAME)
        add_frame_name(out, name, !spelling->no_location);
    else
        buf_add(out, name->text);
    add_styled(out, name->suffix, style);

    if (name->place.file.len && !spelling->no_location) {
        bool at_branch = style == STYLE_TEXT && name->branch_line;
        buf_add_string(out, " [");
        add_styled(out, name->place.file, style);
        buf_add_char(out, ':');
        buf_add_number(out, at_branch ? name->branch_line : name->place.line, 10);
        buf_add_char(out, ']');
    }
    if (original.len)
        add_original(out, original, style);
    if (style == STYLE_FRAME)
        guard_final_number(out, start);
}
