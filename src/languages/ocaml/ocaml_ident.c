/* The units and identifiers that every scheme is made of: what OCaml's lexer allows in one, since
   anything else is not one of its symbols, and how each is printed.  */
#include "languages/ocaml/ocaml.h"

static bool is_ident_char(int c)
{
    return is_word(c) || c == '\'' || c >= 0x80;
}

static bool is_operator_char(int c)
{
    return is_one_of(c, "!#$%&*+-./:<=>?@^|~");
}

static bool is_index_operator_char(int c)
{
    return is_operator_char(c) || is_one_of(c, "()[]{};");
}

static bool decodes_all(struct encoded encoded, bool (*accept)(int))
{
    int c = decode_next(&encoded);
    if (!accept(c))
        return false;
    while (accept(c))
        c = decode_next(&encoded);
    return c == DECODED_END;
}

static bool is_symbolic(struct encoded ident)
{
    /* The compiler names an operator's helpers as it does any function's.  */
    if (!span_drop(&ident.text, "_dps"))
        span_drop(&ident.text, "_inner");
    if (decode_take(&ident, "."))
        return decodes_all(ident, is_index_operator_char);
    if (!decode_take(&ident, "let"))
        decode_take(&ident, "and");
    return decodes_all(ident, is_operator_char);
}

bool ocaml_is_operator(struct encoded ident)
{
    static const char keywords[][5] = {"mod", "land", "lor", "lxor", "lsl", "lsr", "asr", "or"};
    struct encoded ahead = ident;
    int first = decode_next(&ahead);
    if (is_word(first) && !is_one_of(first, "almo"))
        return false;
    for (size_t i = 0; i < COUNT_OF(keywords) && ident.text.len < sizeof *keywords; i++)
        if (decodes_to(ident, keywords[i]))
            return true;
    return is_symbolic(ident);
}

bool ocaml_is_ident(struct encoded ident)
{
    struct encoded ahead = ident;
    int first = decode_next(&ahead);
    if (is_digit(first) || first == '\'')
        return false;
    decode_skip(&ahead, is_word);
    return (is_word(first) && decodes_to(ahead, "")) || decodes_all(ident, is_ident_char) ||
           is_symbolic(ident);
}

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
