#include "filter/samples.h"

#include "filter/scan.h"
#include "formats/perf_script.h"
#include "formats/table.h"
#include "languages/language.h"

#include <libiberty.h>

/* After so many frames of C, it is quicker to search for a cue than to read each line.  */
enum { MANY_UNNAMED = 1000 };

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

static inline bool take_frame(struct run *run, struct span text)
{
    struct script_frame frame;
    if (!script_read_frame(text, &frame))
        return false;
    uint64_t offset;
    struct symbol symbol =
        script_frame_symbol(&frame, &run->names->resolver, &run->samples->program, &offset);
    /* perf indents a frame or puts a header before it; anything else only looks like one.  */
    bool in_stack = frame.before.len || run->samples->in_stack;
    struct span name = name_cache_spell(run->names, symbol, in_stack ? STYLE_FRAME : STYLE_TEXT);
    if (name.len || symbol.text.ptr != frame.symbol.ptr)
        replace(run, frame.symbol, name.len ? name : symbol.text);
    else if (span_find(frame.symbol, '\033'))
        return false;
    run->samples->in_stack = in_stack;
    run->samples->unnamed = name.len ? 0 : run->samples->unnamed + 1;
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
            return;
        }
    }
}

void samples_free(struct samples *samples)
{
    buf_free(&samples->program);
    free(samples->cues);
}

bool samples_take(struct samples *samples, struct span *lines, struct name_cache *names,
                  struct writer *out)
{
    const char *start = lines->ptr;
    struct run run = {samples, names, out, .copied = start};
    bool must_read_all = scan_needs_every_word(names);
    for (struct span rest = *lines; rest.len;) {
        struct span text = span_without_newline(span_take_line(&rest));
        bool is_frame = text.len && take_frame(&run, text);
        if (!is_frame && (text.len ? !take_header(&run, text) : !samples->in_stack))
            break;
        if (is_frame && samples->unnamed >= MANY_UNNAMED && !must_read_all)
            skip_frames(samples, &rest);
        *lines = rest;
        writer_drain(out);
    }
    writer_pass(out, span_between(run.copied, lines->ptr));
    return lines->ptr != start;
}
