#include "filter/filter.h"

#include "base/diag.h"
#include "base/limits.h"
#include "base/text.h"
#include "filter/scan.h"
#include "formats/folded.h"
#include "languages/language.h"

void filter_init(struct filter *filter, struct name_cache *names, struct writer *out)
{
    *filter = (struct filter){.names = names, .out = out};
    languages_add_cues(&filter->cues);
    formats_add_cues(&filter->cues, false);
}

static bool take_folded(struct filter *filter, struct span raw, struct span text)
{
    struct folded_line line;
    if (!folded_read(text, &line) || span_find(text, '\033') ||
        (filter->last != LAST_FOLDED && !folded_has_several(line.frames)))
        return false;
    struct buf *out = &filter->out->buf;
    const char *copied = raw.ptr;
    while (line.frames.len) {
        int mark;
        struct symbol symbol = {folded_take_frame(&line.frames, &mark), NO_TEXT, FORM_PERF};
        struct span name = name_cache_spell(filter->names, symbol, STYLE_FRAME);
        buf_add(out, span_between(copied, symbol.text.ptr));
        if (!name.len && span_find(symbol.text, ' ') && !span_find(symbol.text, '(') &&
            !span_ends(symbol.text, "]") && !span_ends(symbol.text, "}"))
            scan_text(filter->names, symbol.text, NO_TEXT, NULL, out);
        else
            buf_add(out, name.len ? name : symbol.text);
        copied = span_end(symbol.text);
    }
    buf_add(out, span_between(copied, span_end(raw)));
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
    } else if (samples_take(&filter->samples, lines, filter->names, filter->out)) {
        loose_rows_end(&filter->loose);
        filter->last = LAST_OTHER;
    } else {
        filter->samples.in_stack = false;
        take_other_line(filter, raw);
        *lines = rest;
    }
}

void filter_lines(struct filter *filter, struct span lines)
{
    while (lines.len) {
        if (filter->last == LAST_TEXT && !scan_needs_every_word(filter->names))
            writer_pass(filter->out, cues_skip_lines(&filter->cues, &lines));
        if (lines.len)
            take_some(filter, &lines);
        writer_drain(filter->out);
    }
}

void filter_overlong(struct filter *filter, struct span piece)
{
    diag_once(&filter->said_line_limit,
              "a line is longer than the line limit of %d MiB; such lines are passed on unchanged",
              LIMIT_LINE / MIB);
    held_table_close(&filter->held, filter->names, filter->out);
    writer_pass(filter->out, piece);
}

void filter_finish(struct filter *filter)
{
    held_table_close(&filter->held, filter->names, filter->out);
    loose_rows_free(&filter->loose);
    opreport_xml_free(&filter->xml);
    preamble_free(&filter->preamble);
    clashes_free(&filter->identifiers);
    samples_free(&filter->samples);
    buf_free(&filter->text_image);
}

void filter_text(struct name_cache *names, struct span text, struct writer *out)
{
    struct filter filter;
    filter_init(&filter, names, out);
    filter_lines(&filter, text);
    filter_finish(&filter);
}
