/* What OCaml's lexer allows in a name.  Anything else is not one of its symbols.  */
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
