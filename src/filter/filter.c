#include "filter/filter.h"

#include "base/diag.h"
#include "base/limits.h"
#include "base/text.h"
#include "filter/scan.h"
#include "formats/folded.h"
#include "formats/last_line.h"
#include "formats/perf.h"
#include "formats/perf_script.h"
#include "languages/language.h"

void filter_init(struct filter *filter, struct name_cache *names, struct writer *out)
{
    *filter = (struct filter){.names = names, .out = out};
    languages_add_cues(&filter->cues);
    formats_add_cues(&filter->cues, false);
}

/* A frame with blanks that is no signature and has no name yet may be a line of text.  */
static bool is_free_text(struct span frame)
{
    return span_find(frame, ' ') && !span_find(frame, '(') && !span_ends(frame, "]") &&
           !span_ends(frame, "}");
}

static bool take_folded(struct filter *filter, struct span raw, struct span text)
{
    struct line view = {raw, text, (size_t)(text.ptr - raw.ptr), false, false};
    if (filter->may_have_colour && span_find(text, '\033'))
        view = line_view(raw, view.margin, &filter->plain);
    struct folded_line line;
    if (!folded_read(view.text, &line) ||
        (filter->last != LAST_FOLDED && !folded_has_several(line.frames)))
        return false;
    struct buf *out = &filter->out->buf;
    struct editor editor = editor_begin(out, &view);
    for (struct folded_frame frame; folded_take_frame(&line, &frame);) {
        struct symbol symbol = frame.symbol;
        struct span name =
            symbol.text.len ? name_cache_spell(filter->names, symbol, STYLE_FRAME) : NO_TEXT;
        if (!name.len && is_free_text(symbol.text)) {
            filter->frame.len = 0;
            scan_text(filter->names, symbol.text, symbol.image, NULL, &filter->frame);
            if (!span_equal(buf_span(&filter->frame), symbol.text))
                name = buf_span(&filter->frame);
        }
        if (name.len)
            editor_replace(&editor, symbol.text, name);
    }
    editor_end(&editor);
    filter->last = LAST_FOLDED;
    return true;
}

static bool take_xml(struct filter *filter, struct span raw, struct span text)
{
    struct symbol symbol;
    enum xml_line kind = opreport_xml_read(&filter->xml, text, &symbol);
    if (kind == XML_NOT_OURS)
        return false;
    struct span name =
        kind == XML_SYMBOL ? name_cache_spell(filter->names, symbol, STYLE_TEXT) : NO_TEXT;
    struct buf *out = &filter->out->buf;
    if (name.len) {
        buf_add(out, span_between(raw.ptr, symbol.text.ptr));
        add_markup(out, name);
        if (clashes_with_earlier(&filter->identifiers, name, symbol.text))
            spell_original(out, symbol.text);
        raw = span_between(span_end(symbol.text), span_end(raw));
    }
    buf_add(out, raw);
    return true;
}

/* perf annotate names the image above each function, and callgrind_annotate after it.  */
static struct span image_of_text(struct filter *filter, struct span text)
{
    static const char lead[] = "Source code & Disassembly of ";
    const char *start = span_starts(text, "Percent") || span_starts(text, "Samples")
                            ? span_search(text, lead)
                            : NULL;
    if (start) {
        struct span rest = span_between(start + strlen(lead), span_end(text));
        const char *end = span_search(rest, " for ");
        buf_set(&filter->text_image, end ? span_between(rest.ptr, end) : rest);
    }
    if (span_drop(&text, "]") && (start = span_search(text, " [/")))
        return span_between(start + 2, span_end(text));
    return buf_span(&filter->text_image);
}

static void take_text(struct filter *filter, struct span raw, struct span text)
{
    /* In a callgrind file, functions of one name are one function.  */
    bool is_identifier = span_starts(text, "fn=") || span_starts(text, "cfn=");
    preamble_read(&filter->preamble, raw);
    scan_text(filter->names, raw, image_of_text(filter, text),
              is_identifier ? &filter->identifiers : NULL, &filter->out->buf);
}

static void take_other_line(struct filter *filter, struct span raw)
{
    if (table_open(&filter->held.table, raw, &filter->preamble)) {
        loose_rows_end(&filter->loose);
        held_table_take(&filter->held, raw, filter->names, filter->out);
        filter->last = LAST_OTHER;
        return;
    }
    struct span text = span_without_newline(span_from(raw, margin_length(raw)));
    if (filter->last == LAST_FOLDED && take_folded(filter, raw, text))
        return;
    filter->last = LAST_OTHER;
    if (loose_rows_take(&filter->loose, raw, filter->names, &filter->out->buf) ||
        take_folded(filter, raw, text))
        return;
    filter->last = LAST_TEXT;
    if (!take_xml(filter, raw, text))
        take_text(filter, raw, text);
}

static void take_some(struct filter *filter, struct span *lines)
{
    struct span rest = *lines, raw = span_take_line(&rest);
    if (filter->held.table.dialect &&
        held_table_take(&filter->held, raw, filter->names, filter->out)) {
        *lines = rest;
    } else if (samples_take(&filter->samples, lines, filter->may_have_colour, filter->names,
                            filter->out)) {
        loose_rows_end(&filter->loose);
        filter->last = LAST_OTHER;
    } else {
        filter->samples.in_stack = false;
        take_other_line(filter, raw);
        *lines = rest;
    }
}

static void take_lines(struct filter *filter, struct span lines)
{
    filter->may_have_colour = span_find(lines, '\033') != NULL;
    while (lines.len) {
        /* Colour can split a cue.  */
        if (filter->last == LAST_TEXT && !filter->may_have_colour &&
            !scan_needs_every_word(filter->names))
            writer_pass(filter->out, cues_skip_lines(&filter->cues, &lines));
        if (lines.len)
            take_some(filter, &lines);
        writer_drain(filter->out);
    }
}

static void write_held(struct filter *filter)
{
    held_table_close(&filter->held, filter->names, filter->out);
    samples_release(&filter->samples, filter->names, filter->out);
}

/* In free text a word is taken as it is, so that a list of symbols needs no final newline.  */
static bool is_cut_short(struct filter *filter, struct span raw)
{
    struct span text = without_colour(raw, &filter->plain);
    struct script_frame frame;
    bool is_of_profiler = filter->last != LAST_TEXT || script_read_frame(text, &frame) ||
                          perf_find_mark(text) ||
                          (!span_find(text, ' ') && folded_has_several(text));
    return samples_lack_image(&filter->samples, text) ||
           (is_of_profiler && last_line_is_in_doubt(text, buf_span(&filter->held.table.context),
                                                    &filter->names->resolver));
}

void filter_lines(struct filter *filter, struct span lines)
{
    const char *newline = span_find_last(lines, '\n');
    struct span unended = newline ? span_between(newline + 1, span_end(lines)) : lines;
    take_lines(filter, span_head(lines, lines.len - unended.len));
    if (!unended.len || !is_cut_short(filter, unended)) {
        take_lines(filter, unended);
        return;
    }
    diag_note("the last line has no ending and may have been cut short, so it is left as it is");
    write_held(filter);
    writer_pass(filter->out, unended);
}

void filter_overlong(struct filter *filter, struct span piece)
{
    diag_once(&filter->said_line_limit,
              "a line is longer than the line limit of %d MiB; such lines are passed on unchanged",
              LIMIT_LINE / MIB);
    write_held(filter);
    writer_pass(filter->out, piece);
}

void filter_finish(struct filter *filter)
{
    write_held(filter);
    loose_rows_free(&filter->loose);
    opreport_xml_free(&filter->xml);
    preamble_free(&filter->preamble);
    clashes_free(&filter->identifiers);
    samples_free(&filter->samples);
    buf_free(&filter->text_image);
    buf_free(&filter->plain);
    buf_free(&filter->frame);
}

void filter_text(struct name_cache *names, struct span text, struct writer *out)
{
    struct filter filter;
    filter_init(&filter, names, out);
    filter_lines(&filter, text);
    filter_finish(&filter);
}
