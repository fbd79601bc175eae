#include "formats/folded.h"

#include "formats/perf.h"

/* What a frame may start with.  Prose and source code put a blank after a semicolon.  */
#define FRAME_STARTS CAPITALS DIGITS "abcdefghijklmnopqrstuvwxyz_[(<$.*/-;"

const struct cue folded_cues[] = {{{";", FRAME_STARTS}}, {{0}}};

bool folded_has_several(struct span frames)
{
    while (span_take_field(&frames, ';'), frames.len)
        if (is_one_of(span_at(frames, 0), FRAME_STARTS))
            return true;
    return false;
}

struct span folded_root(struct span frames)
{
    return span_take_field(&frames, ';');
}

bool folded_has_two_stacks(struct span frames, struct span other_root)
{
    struct span root = folded_root(frames);
    for (struct span rest = frames; span_take_field(&rest, ' '), rest.len;) {
        if (!span_take_while(&rest, is_digit).len)
            continue;
        span_take(&rest, " ");
        struct span next = folded_root(rest);
        if (next.len && (span_equal(next, root) || span_equal(next, other_root)))
            return true;
    }
    return false;
}

static bool is_count_char(int c)
{
    return is_digit(c) || c == '.';
}

static struct span drop_count(struct span *text)
{
    struct span rest = *text, count = span_drop_while(&rest, is_count_char);
    if (!is_digit(span_at(count, 0)) || !span_drop_while(&rest, is_blank).len || !rest.len)
        return NO_TEXT;
    *text = rest;
    return count;
}

bool folded_read(struct span text, struct folded_line *out)
{
    out->frames = span_trim(text);
    out->count = drop_count(&out->frames);
    out->differential = out->count.len && drop_count(&out->frames).len;
    out->is_taken = false;
    out->has_images = out->count.len && span_find(out->frames, '`');
    /* Prose and source code put a blank after a semicolon.  So does Rust, in an array type.  */
    return out->count.len &&
           (span_last(out->frames) != ';' || !span_find(out->frames, ' ') ||
            folded_has_several(out->frames)) &&
           (!span_find(out->frames, ' ') || !span_search(out->frames, "; ") ||
            span_find(out->frames, '['));
}

/* DTrace and pmcstat write "IMAGE`SYMBOL".  An operator of SML may have a backtick too.  */
static struct span take_image(struct span *frame)
{
    struct span rest = *frame, image = span_take_field(&rest, '`');
    if (!rest.len || !is_word(span_last(image)) || span_find(image, ' '))
        return NO_TEXT;
    *frame = rest;
    return image;
}

bool folded_take_frame(struct folded_line *line, struct folded_frame *out)
{
    if (line->is_taken)
        return false;
    const char *end = span_end(line->frames);
    struct span frame = span_take_field(&line->frames, ';');
    line->is_taken = span_end(frame) == end;
    out->mark = 0;
    if (frame.len > 4 && span_ends(frame, "]") &&
        span_starts(span_from(frame, frame.len - 4), "_[")) {
        out->mark = frame.ptr[frame.len - 2];
        frame.len -= 4;
    }
    perf_drop_tail(&frame);
    struct span image = line->has_images ? take_image(&frame) : NO_TEXT;
    out->symbol = (struct symbol){frame, image, FORM_PERF};
    return true;
}
