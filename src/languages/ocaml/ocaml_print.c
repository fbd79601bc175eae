#include "languages/ocaml/ocaml.h"

#include "languages/ocaml/oxcaml.h"

static int peek(struct encoded text)
{
    return decode_next(&text);
}

static bool take_separator(struct encoded *unit)
{
    return decode_take(unit, "__") || decode_take(unit, ".") || decode_take(unit, "$");
}

static bool take_part(struct encoded *unit, const char *part)
{
    struct encoded rest = *unit;
    if (!decode_take(&rest, part) || !take_separator(&rest) || peek(rest) < 0)
        return false;
    *unit = rest;
    return true;
}

void ocaml_print_unit(struct encoded unit, struct sink *sink)
{
    struct encoded rest = unit;
    if (take_part(&rest, "Dune") && take_part(&rest, "exe")) {
        unit = rest;
    } else if (take_part(&unit, "Stdlib")) {
        sink_text(sink, SPAN("Stdlib."));
        /* From 4.07 to 4.12 its members were in lower case.  */
        if (is_lower(peek(unit)))
            sink_char(sink, decode_next(&unit) - 'a' + 'A');
    }

    size_t count = 0;
    for (rest = unit; peek(rest) >= 0;) {
        struct encoded after = rest;
        if (take_separator(&after) && (peek(rest) != '_' || is_upper(peek(after)))) {
            sink_decoded(sink, unit, count);
            sink_char(sink, '.');
            unit = rest = after;
            count = 0;
        } else {
            decode_next(&rest);
            count += 1 + decode_skip(&rest, is_letter).len;
        }
    }
    sink_decoded(sink, unit, count);
}

void ocaml_print_ident(struct encoded ident, struct sink *sink)
{
    bool bracketed = ocaml_is_operator(ident);
    if (bracketed)
        sink_char(sink, '(');
    else if (decode_take(&ident, "."))
        sink_text(sink, SPAN("__"));
    sink_decoded(sink, ident, SIZE_MAX);
    if (bracketed)
        sink_char(sink, ')');
}

bool ocaml_print_name(const struct ocaml_symbol *symbol, struct sink *sink)
{
    if (symbol->scopes.len) {
        oxcaml_print_scopes(symbol, sink);
    } else {
        ocaml_print_unit(symbol->unit, sink);
        if (symbol->kind != OCAML_LAMBDA) {
            sink_char(sink, '.');
            ocaml_print_ident(symbol->ident, sink);
        }
    }
    if (symbol->kind != OCAML_LAMBDA) {
        if (symbol->lost_underscore)
            sink_char(sink, '_');
        return false;
    }
    if (symbol->place.file_length || !symbol->stamp.len) {
        sink_text(sink, SPAN(".(fun)"));
        return false;
    }
    sink_text(sink, SPAN(".fun_"));
    sink_text(sink, symbol->stamp);
    return true;
}

bool ocaml_print_perf_form(struct span symbol, struct sink *sink)
{
    if (!span_take(&symbol, "caml") || !is_upper(span_at(symbol, 0)))
        return false;
    struct encoded rest = {.text = symbol, .escapes = ESCAPES_DOLLAR};
    while (rest.text.len)
        sink_char(sink, span_take(&rest.text, "__") ? '.' : decode_next(&rest));
    return true;
}
