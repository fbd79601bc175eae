#include "filter/loose_rows.h"

#include "filter/fit.h"
#include "filter/scan.h"
#include "formats/perf.h"
#include "languages/language.h"

void loose_rows_end(struct loose_rows *loose)
{
    loose->in_chain = loose->after_blank = false;
    loose->cut_length = 0;
    if (loose->table.dialect)
        table_free(&loose->table);
    if (loose->clashes.names.slots)
        clashes_free(&loose->clashes);
}

/* perf top draws a line of dashes across the screen, and cuts its rows one short of it.  */
static bool read_top_heading(struct loose_rows *loose, struct span raw)
{
    struct span text = span_trim(span_without_newline(raw));
    bool is_rule = loose->after_perf_top && span_all(text, is_dash);
    if (is_rule)
        loose->screen_width = text.len;
    loose->after_perf_top = span_starts(text, "PerfTop:");
    return is_rule || loose->after_perf_top;
}

static bool is_cut(struct loose_rows *loose, const struct line *line, const struct mention *mention)
{
    struct span text = mention->symbol.text;
    if (mention->symbol.form != FORM_PERF || mention->slot == NO_SLOT || mention->tail.len)
        return false;
    const struct language *language = language_of_prefix(text);
    if (language && language->looks_cut && language->looks_cut(text))
        loose->cut_length = text.len;
    size_t end = line->margin + (size_t)(span_end(text) - line->text.ptr);
    return text.len == loose->cut_length || (loose->screen_width && end + 1 >= loose->screen_width);
}

static struct span name_of(struct loose_rows *loose, struct name_cache *names,
                           const struct line *line, const struct mention *mention)
{
    struct symbol symbol = mention->symbol;
    if (is_cut(loose, line, mention))
        symbol.form = FORM_CUT;
    struct span name = name_cache_spell(names, symbol, mention->style);
    loose->name.len = 0;
    if (name.len) {
        buf_add(&loose->name, name);
        if (mention->style == STYLE_TEXT &&
            clashes_with_earlier(&loose->clashes, name, symbol.text))
            spell_original(&loose->name, symbol.text);
    } else if (symbol.form != FORM_CUT && !span_find(symbol.text, '(')) {
        /* The columns were guessed, so the cell may hold more than its symbol.  */
        scan_text(names, symbol.text, symbol.image, NULL, &loose->name);
    } else {
        return symbol.text;
    }
    return buf_span(&loose->name);
}

static bool infer_row(struct loose_rows *loose, struct span raw, struct line *line)
{
    struct table table = {0};
    if (!table_infer(&table, raw, &(struct preamble){0}))
        return false;
    table_free(&loose->table);
    loose->table = table;
    table_read(&loose->table, raw, line, &loose->row);
    return loose->row.mentions.count > 0;
}

static bool read_line(struct loose_rows *loose, struct span raw, struct line *line)
{
    if (loose->table.dialect) {
        enum line_kind kind = table_read(&loose->table, raw, line, &loose->row);
        bool second_blank = kind == LINE_BLANK && loose->after_blank;
        loose->after_blank = kind == LINE_BLANK;
        /* Without a counter, a mark in a line is too little to take what follows for chains.  */
        if (kind == LINE_ATTACHED && loose->table.uncountable)
            kind = LINE_OUTSIDE;
        if (kind != LINE_OUTSIDE && kind != LINE_BROKEN)
            return !second_blank;
    }
    if (infer_row(loose, raw, line))
        return true;
    *line = line_view(raw, 0, &loose->scratch);
    loose->row.mentions.count = 0;
    static const struct table no_table;
    loose->in_chain = perf_read_chain(&no_table, line->text, loose->in_chain, &loose->row) &&
                      span_trim(line->text).len;
    return loose->in_chain;
}

bool loose_rows_take(struct loose_rows *loose, struct span raw, struct name_cache *names,
                     struct buf *out)
{
    struct line line;
    if (read_top_heading(loose, raw)) {
        loose_rows_end(loose);
        buf_add(out, raw);
        return true;
    }
    if (!read_line(loose, raw, &line)) {
        loose_rows_end(loose);
        return false;
    }
    struct fit fit = {.table = &loose->table};
    struct editor editor = editor_begin(out, &line);
    ARRAY_EACH (mention, loose->row.mentions)
        fit_replace(&fit, &editor, &loose->row, mention, name_of(loose, names, &line, mention),
                    true);
    editor_end(&editor);
    fit_free(&fit);
    return true;
}

void loose_rows_free(struct loose_rows *loose)
{
    loose_rows_end(loose);
    row_free(&loose->row);
    buf_free(&loose->name);
    buf_free(&loose->scratch);
}
