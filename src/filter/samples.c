#include "filter/samples.h"

#include "base/limits.h"
#include "base/text.h"
#include "filter/scan.h"
#include "formats/perf_script.h"
#include "formats/table.h"
#include "languages/language.h"

#include <libiberty.h>

/* After so many frames without a name, it is quicker to search for a cue than to read each line.
   That halves the time on the benchmark's frames of C.  */
enum { MANY_UNNAMED = 1000 };
/* More than any nest of inlined frames.  */
enum { MOST_HELD = MIB };

/* Text between two names goes out as one run, across the end of a line.  */
struct run {
    struct samples *samples;
    struct name_cache *names;
    struct writer *out;
    const char *copied;
    struct span header, numbers; /* of the last that was read in full */
};

static inline void replace(struct run *run, struct span old, struct span text)
{
    buf_add(&run->out->buf, span_between(run->copied, old.ptr));
    buf_add(&run->out->buf, text);
    run->copied = span_end(old);
}

static inline struct symbol symbol_of(const struct script_frame *frame, struct name_cache *names)
{
    uint64_t offset;
    return script_frame_symbol(frame, &names->resolver, &offset);
}

/* What to put in place of the frame's symbol, or nothing.  */
static inline struct span name_frame(struct samples *samples, struct name_cache *names,
                                     const struct script_frame *frame, struct symbol symbol)
{
    /* perf indents a frame or puts a header before it; anything else only looks like one.  */
    samples->in_stack |= frame->before.len > 0;
    struct span name =
        symbol.text.len
            ? name_cache_spell(names, symbol, samples->in_stack ? STYLE_FRAME : STYLE_TEXT)
            : NO_TEXT;
    samples->unnamed = name.len ? 0 : samples->unnamed + 1;
    return name.len || symbol.text.ptr == frame->symbol.ptr ? name : symbol.text;
}

/* The slow way, for a line that was held or has colour.  IMAGE serves if the frame has none.  */
static void write_line(struct samples *samples, struct span raw, struct span image,
                       struct name_cache *names, struct buf *out)
{
    struct buf scratch = {0};
    struct line line = {raw, span_without_newline(raw), 0, false, false};
    if (span_find(raw, '\033'))
        line = line_view(raw, 0, &scratch);
    struct script_frame frame;
    if (script_read_frame(line.text, &frame)) {
        if (!frame.image.len)
            frame.image = image;
        struct editor editor = editor_begin(out, &line);
        struct span name = name_frame(samples, names, &frame, symbol_of(&frame, names));
        if (name.len)
            editor_replace(&editor, frame.symbol, name);
        editor_end(&editor);
    } else {
        scan_text(names, raw, NO_TEXT, NULL, out);
    }
    buf_free(&scratch);
}

static void release(struct samples *samples, struct span image, struct name_cache *names,
                    struct writer *out)
{
    for (struct span rest = buf_span(&samples->held); rest.len;)
        write_line(samples, span_take_line(&rest), image, names, &out->buf);
    samples->held.len = 0;
}

void samples_release(struct samples *samples, struct name_cache *names, struct writer *out)
{
    release(samples, NO_TEXT, names, out);
}

static void hold(struct run *run, struct span raw)
{
    replace(run, raw, NO_TEXT);
    buf_add(&run->samples->held, raw);
}

/* Whether the line after FRAME, which REST starts with if it has come, has a say in its image.  */
static inline bool awaits_image(const struct script_frame *frame, struct span rest)
{
    return !frame->image.len && span_starts(frame->before, "\t")
               ? frame->inlined || span_at(rest, 0) != '\t'
               : frame->inlined && frame->before.len;
}

static void remember(struct run *run, struct span raw, const struct script_frame *frame,
                     struct span name)
{
    struct frame_memo *memo = &run->samples->memo;
    if (!frame_memo_wants(memo, &run->names->resolver, raw, frame))
        return;
    struct span head = span_between(raw.ptr, frame->symbol.ptr);
    struct span tail = span_between(span_end(frame->symbol), span_end(raw));
    char *value = frame_memo_put(memo, &run->names->resolver, raw,
                                 name.len ? head.len + name.len + tail.len : 0);
    if (name.len)
        memcpy(mempcpy(mempcpy(value, head.ptr, head.len), name.ptr, name.len), tail.ptr, tail.len);
}

static inline bool take_known_frames(struct run *run, struct span *lines)
{
    struct samples *samples = run->samples;
    struct span rest = *lines, named;
    for (const char *start = rest.ptr;
         frame_memo_take(&samples->memo, &run->names->resolver, &rest, &named); start = rest.ptr) {
        samples->unnamed = named.len ? 0 : samples->unnamed + 1;
        if (named.len) {
            replace(run, span_between(start, rest.ptr), named);
            writer_drain(run->out);
        }
    }
    if (rest.len == lines->len)
        return false;
    *lines = rest;
    return samples->in_stack = samples->has_images = true;
}

static inline bool take_frame(struct run *run, struct span raw, struct span text, struct span rest)
{
    struct samples *samples = run->samples;
    struct script_frame frame;
    if (!script_read_frame(text, &frame))
        return false;
    bool awaits = awaits_image(&frame, rest);
    if (samples->held.len) {
        bool is_around =
            samples->held_is_inlined && samples->held_address == script_frame_address(&frame);
        if (!is_around || !awaits || samples->held.len > MOST_HELD)
            release(samples, is_around ? frame.image : NO_TEXT, run->names, run->out);
    }
    samples->has_images = frame.image.len || frame.inlined;
    if (awaits) {
        hold(run, raw);
        samples->in_stack = true;
        samples->held_is_inlined = frame.inlined;
        samples->held_address = script_frame_address(&frame);
    } else if (text.ptr != raw.ptr) {
        replace(run, raw, NO_TEXT);
        write_line(samples, raw, NO_TEXT, run->names, &run->out->buf);
    } else {
        struct symbol symbol = symbol_of(&frame, run->names);
        struct span name = name_frame(samples, run->names, &frame, symbol);
        if (name.len)
            replace(run, frame.symbol, name);
        if (frame.before.len == 1 && symbol.text.ptr == frame.symbol.ptr)
            remember(run, raw, &frame, name);
    }
    return true;
}

static bool take_inlined_mark(struct run *run, struct span raw, struct span text)
{
    struct span place;
    bool inlined;
    if (!run->samples->in_stack || !script_read_source_line(text, &place, &inlined) || !inlined)
        return false;
    if (run->samples->held.len > MOST_HELD)
        samples_release(run->samples, run->names, run->out);
    if (run->samples->held.len) {
        hold(run, raw);
        run->samples->held_is_inlined = true;
    } else {
        replace(run, raw, NO_TEXT);
        scan_text(run->names, raw, NO_TEXT, NULL, &run->out->buf);
    }
    return true;
}

/* A command may be called anything, a symbol included.  */
static bool take_header(struct run *run, struct span text)
{
    struct script_header header;
    if (run->samples->in_stack &&
        script_header_repeats(text, run->header, run->numbers, &header.period))
        return true;
    if (!script_read_header(text, &header) || !header.event.len)
        return false;
    if (span_trim(header.rest).len) {
        if (!run->samples->in_stack)
            return false;
        replace(run, header.rest, NO_TEXT);
        scan_text(run->names, header.rest, NO_TEXT, NULL, &run->out->buf);
    } else {
        run->header = text;
        run->numbers = header.numbers;
    }
    return run->samples->in_stack = true;
}

static inline bool take_other(struct run *run, struct span raw, struct span text)
{
    if (span_last(text) == ')' && take_inlined_mark(run, raw, text))
        return true;
    if (run->samples->held.len)
        samples_release(run->samples, run->names, run->out);
    return text.len ? take_header(run, text) : run->samples->in_stack;
}

bool samples_lack_image(const struct samples *samples, struct span text)
{
    struct script_header header;
    return samples->in_stack && samples->has_images && !span_find(text, ')') &&
           (span_starts(text, "\t") ||
            (script_read_header(text, &header) && span_trim(header.rest).len &&
             span_all(span_take_word(&header.rest), is_hex)));
}

/* Take the lines without a cue, as far as the last that is a sample's frame.  */
static void skip_frames(struct samples *samples, struct span *lines)
{
    if (!samples->cues) {
        samples->cues = xcalloc(1, sizeof *samples->cues);
        languages_add_cues(samples->cues);
        EACH_LANGUAGE (language)
            cues_add(samples->cues, language->frame_cues);
        formats_add_cues(samples->cues, true);
    }
    struct span rest = *lines;
    for (struct span plain = cues_skip_lines(samples->cues, &rest); plain.len;) {
        const char *end = span_end(plain),
                   *newline = span_find_last(span_head(plain, plain.len - 1), '\n');
        plain.len = newline ? (size_t)(newline + 1 - plain.ptr) : 0;
        struct script_frame frame;
        if (script_read_frame(span_without_newline(span_between(span_end(plain), end)), &frame) &&
            frame.before.len) {
            *lines = span_between(end, span_end(*lines));
            samples->in_stack = true;
            samples->has_images = frame.image.len || frame.inlined;
            return;
        }
    }
}

void samples_free(struct samples *samples)
{
    buf_free(&samples->held);
    buf_free(&samples->plain);
    frame_memo_free(&samples->memo);
    free(samples->cues);
}

bool samples_take(struct samples *samples, struct span *lines, bool may_have_colour,
                  struct name_cache *names, struct writer *out)
{
    const char *start = lines->ptr;
    struct run run = {samples, names, out, .copied = start};
    bool must_read_all = may_have_colour || scan_needs_every_word(names);
    for (struct span rest = *lines; rest.len;) {
        bool is_frame = !may_have_colour && !samples->held.len && take_known_frames(&run, &rest);
        if (!is_frame) {
            struct span raw = span_take_line(&rest), text = span_without_newline(raw);
            struct span plain = may_have_colour ? without_colour(text, &samples->plain) : text;
            is_frame = text.len && take_frame(&run, raw, plain, rest);
            if (!is_frame && !take_other(&run, raw, text))
                break;
        }
        if (is_frame && samples->unnamed >= MANY_UNNAMED && !must_read_all && !samples->held.len)
            skip_frames(samples, &rest);
        *lines = rest;
        writer_drain(out);
    }
    writer_pass(out, span_between(run.copied, lines->ptr));
    return lines->ptr != start;
}
