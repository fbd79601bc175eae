#include "filter/fit.h"

#include "base/text.h"

bool fit_is_needed(const struct table *table)
{
    for (size_t i = 0; i + 1 < table->columns.count; i++)
        if (table->columns.items[i].has_symbols)
            return true;
    return false;
}

static size_t least_gap(const struct table *table)
{
    return table->separator.len ? 0 : table->dialect->gap;
}

void fit_measure(struct fit *fit, const struct line *line, const struct mention *mention,
                 struct span name, bool keep_tail)
{
    struct span after = span_between(span_end(mention->tail), span_end(line->text));
    size_t blanks = span_take_while(&after, is_space).len, gap = least_gap(fit->table);
    if (mention->slot == NO_SLOT || !after.len)
        return;
    size_t cell = mention->symbol.text.len + mention->tail.len;
    fit->uneven |= fit->last_cell && cell != fit->last_cell;
    fit->padded |= blanks > (gap > 0);
    fit->last_cell = cell;
    size_t room = mention->room ? mention->room : cell + (blanks > gap ? blanks - gap : 0);
    room = room > cell ? room : cell;
    size_t width = text_width(name) + (keep_tail ? mention->tail.len : 0);
    if (width > room + fit->growth[mention->slot])
        fit->growth[mention->slot] = width - room;
}

static bool is_aligned(const struct fit *fit)
{
    return fit->padded || !fit->uneven;
}

/* Nothing is quoted in a table with separators, so perf writes "." for one within a cell.  */
static struct span without_separator(struct fit *fit, struct span name)
{
    struct span separator = fit->table->separator;
    if (!separator.len || !span_find(name, separator.ptr[0]))
        return name;
    buf_set(&fit->scratch, name);
    for (size_t i = 0; i < name.len; i++)
        if (name.ptr[i] == separator.ptr[0])
            fit->scratch.ptr[i] = '.';
    return buf_span(&fit->scratch);
}

void fit_replace(struct fit *fit, struct editor *editor, const struct row *row,
                 const struct mention *mention, struct span name, bool keep_tail)
{
    struct span old = mention->symbol.text;
    if (!keep_tail)
        old.len += mention->tail.len;
    ptrdiff_t delta = 0;
    if (!span_equal(name, old)) {
        editor_replace(editor, old, without_separator(fit, name));
        delta = (ptrdiff_t)(row->padded_by_bytes ? old.len : text_width(old)) -
                (ptrdiff_t)text_width(name);
    }
    if (mention->slot != NO_SLOT && is_aligned(fit))
        editor_pad(editor, span_end(mention->tail), delta + (ptrdiff_t)fit->growth[mention->slot],
                   least_gap(fit->table));
}

void fit_write_heading(struct fit *fit, const struct line *line, const struct row *row,
                       struct buf *out)
{
    struct editor editor = editor_begin(out, line);
    ARRAY_EACH (title, row->mentions) {
        int last = span_last(title->symbol.text);
        fit->scratch.len = 0;
        buf_fill(&fit->scratch, is_one_of(last, ".-") ? last : ' ',
                 is_aligned(fit) ? fit->growth[title->slot] : 0);
        editor_replace(&editor, title->tail, buf_span(&fit->scratch));
    }
    editor_end(&editor);
}

void fit_free(struct fit *fit)
{
    buf_free(&fit->scratch);
}
