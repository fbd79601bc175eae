#include "report/cuts.h"

#include "demangle/mlton.h"
#include "demangle/ocaml.h"

#include <libiberty.h>

/* So many of different kinds seldom share the greatest length by chance.  */
enum { MANY_FILLING = 3 };

bool looks_cut(struct span name)
{
    struct ocaml_symbol parsed;
    if (span_starts(name, "caml") && is_upper(span_at(name, 4)))
        return !ocaml_parse(name, &parsed);
    if (is_upper(span_at(name, 0)) && span_find(name, '.') &&
        native_without_clone(name).len == name.len)
        return !ocaml_parse_perf_form(name, &parsed);
    return span_ends(name, "_");
}

static bool is_ocaml(struct span name)
{
    struct ocaml_symbol parsed;
    return ocaml_parse(name, &parsed) || ocaml_parse_perf_form(name, &parsed);
}

static bool repeats_a_row(struct cut_column *column, const struct row *row)
{
    struct buf key = {0};
    ARRAY_EACH (cell, row->cells)
        buf_add(&key, cell->value ? NO_TEXT : cell->text);
    uint32_t count = intern_count(&column->rows);
    bool repeats = intern_add(&column->rows, 0, buf_span(&key)) < count;
    buf_free(&key);
    return repeats;
}

/* perf prints an address, or a symbol with an offset, whole in a column of any width.  */
static bool perf_may_cut(const struct mention *mention)
{
    return mention->symbol.form == FORM_PERF && mention->room &&
           !is_digit(span_at(mention->symbol.text, 0)) && !span_starts(mention->tail, "+0x");
}

void cuts_note(struct cuts *cuts, const struct row *row)
{
    ARRAY_EACH (mention, row->mentions) {
        struct span name = mention->symbol.text;
        if (!perf_may_cut(mention))
            continue;
        struct cut_column *column = &cuts->columns[mention->slot];
        /* " (inlined)" is added after the cut, so it does not count.  */
        column->overflowed |= name.len > mention->room;
        if (name.len == mention->room && !column->overflowed) {
            intern_add(&column->filling, 0, name);
            if ((mlton_label_stem(name).len || is_ocaml(name)) && repeats_a_row(column, row))
                intern_add(&column->repeated, 0, name);
            if (!column->image.len || mlton_label_stem(name).len)
                buf_set(&column->image, mention->symbol.image);
        }
    }
}

static bool is_repeated(const struct cut_column *column, struct span name)
{
    return intern_find(&column->repeated, 0, name) != NO_ID;
}

static void settle_column(struct cut_column *column, struct resolver *resolver)
{
    uint32_t count = intern_count(&column->filling), numbered = 0;
    if (column->overflowed || count == 0)
        return;
    for (uint32_t id = 0; id < count; id++) {
        struct span name = intern_text(&column->filling, id);
        column->narrowed |= looks_cut(name);
        numbered += is_digit(span_last(name));
    }
    column->crowded = count >= MANY_FILLING && numbered > 0 && numbered < count;
    if (column->narrowed || numbered == 0)
        return;
    column->prefixes = xcalloc(count, sizeof *column->prefixes);
    resolver_find_prefixes(resolver, buf_span(&column->image), &column->filling, column->prefixes);
    for (uint32_t id = 0; id < count; id++) {
        bool repeated = is_repeated(column, intern_text(&column->filling, id));
        column->narrowed |=
            column->prefixes[id].has_longer && (repeated || !column->prefixes[id].is_symbol);
    }
}

void cuts_settle(struct cuts *cuts, struct resolver *resolver)
{
    for (size_t slot = 0; slot < MOST_SYMBOL_COLUMNS; slot++)
        settle_column(&cuts->columns[slot], resolver);
}

bool cuts_suspect(const struct cuts *cuts, const struct mention *mention)
{
    if (mention->slot == NO_SLOT)
        return false;
    const struct cut_column *column = &cuts->columns[mention->slot];
    if (column->overflowed || (!column->narrowed && !column->prefixes))
        return false;
    struct span name = mention->symbol.text;
    uint32_t id = intern_find(&column->filling, 0, name);
    if (id == NO_ID || column->narrowed)
        return id != NO_ID;
    const struct prefix *prefix = &column->prefixes[id];
    /* An OCaml symbol that has lost only digits of its stamp still has its own name.  */
    if (column->crowded)
        return !is_ocaml(name) || prefix->has_longer || is_repeated(column, name);
    return prefix->has_longer && !prefix->in_whole_map;
}

void cuts_free(struct cuts *cuts)
{
    for (size_t slot = 0; slot < MOST_SYMBOL_COLUMNS; slot++) {
        intern_free(&cuts->columns[slot].filling);
        buf_free(&cuts->columns[slot].image);
        intern_free(&cuts->columns[slot].rows);
        intern_free(&cuts->columns[slot].repeated);
        free(cuts->columns[slot].prefixes);
    }
    *cuts = (struct cuts){0};
}
