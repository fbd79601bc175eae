/* The flat schemes, "caml" UNIT SEPARATOR IDENT "_" STAMP, and what perf makes of them.  */
#include "languages/ocaml/ocaml.h"

#include "base/limits.h"
#include "languages/ocaml/oxcaml.h"

/* How often a symbol is tried with a longer unit.  It keeps parsing linear.  */
enum { MOST_SPLITS = 4 };

static bool is_symbol_char(int c)
{
    return is_word(c) || c == '$' || c == '.';
}

/* Drop "_81", or OxCaml's "_3_17_code", and give the digits.  */
static struct span drop_stamp(struct span *body, bool *oxcaml)
{
    struct span rest = *body;
    *oxcaml = span_drop(&rest, "_code");
    struct span stamp = span_drop_while(&rest, is_digit);
    if (!stamp.len || !span_drop(&rest, "_"))
        return NO_TEXT;
    *body = rest;
    struct span slot = span_drop_while(&rest, is_digit);
    if (*oxcaml && slot.len && span_drop(&rest, "_")) {
        *body = rest;
        return span_between(slot.ptr, span_end(stamp));
    }
    return stamp;
}

static bool take_decoded_number(struct encoded *text, uint32_t *out)
{
    return span_to_u32(span_take_while(&text->text, is_digit), out);
}

/* "file.ml:12,8--36]" */
static bool parse_place(struct encoded text, struct ocaml_place *place)
{
    place->file = text;
    struct encoded numbers = text;
    size_t count = 0, file_length = 0;
    for (int c; (c = decode_next(&text)) != DECODED_END; count++) {
        if (c == DECODED_BAD || is_control(c))
            return false;
        if (c == ':') {
            file_length = count;
            numbers = text;
        }
    }
    uint32_t end_column;
    if (!take_decoded_number(&numbers, &place->line) || !is_one_of(decode_next(&numbers), ",.") ||
        !take_decoded_number(&numbers, &place->column) || !decode_take(&numbers, "--") ||
        !take_decoded_number(&numbers, &end_column) || !decodes_to(numbers, "]"))
        return false;
    place->file_length = file_length;
    return true;
}

static bool parse_ident(struct encoded ident, bool oxcaml, struct ocaml_symbol *out)
{
    out->ident = ident;
    out->kind = OCAML_LAMBDA;
    if (decodes_to(ident, "fun"))
        return true;
    struct encoded rest = ident;
    if (decode_take(&rest, "anon_fn") || decode_take(&rest, "anon-fn") ||
        (oxcaml && decode_take(&rest, "fn"))) {
        if (rest.text.len == 0)
            return true;
        if (decode_take(&rest, "["))
            return parse_place(rest, &out->place);
    }
    out->kind = OCAML_FUNCTION;
    return ocaml_is_ident(ident);
}

static bool is_unit(struct encoded unit)
{
    int c = decode_next(&unit);
    if (c < 0)
        return false;
    for (; c >= 0; c = decode_next(&unit)) {
        if (!is_word(c) && c < 0x80 && !is_one_of(c, ".$-'+"))
            return false;
        decode_skip(&unit, is_word);
    }
    return c == DECODED_END;
}

static enum escapes escapes_after(struct span separator, struct span ident, bool oxcaml)
{
    if (span_is(separator, "__"))
        return !oxcaml && span_find(ident, '.') ? ESCAPES_DOT : ESCAPES_DOLLAR;
    if (span_is(separator, "."))
        return ESCAPES_DOLLAR;
    /* 5.3 for MSVC had '$' as its separator and still single escapes.  */
    for (size_t i = 0; i < ident.len; i++)
        if (ident.ptr[i] == '$' && span_at(ident, i - 1) != '$' && is_hex(span_at(ident, i + 1)))
            return ESCAPES_DOLLAR;
    return ESCAPES_DOUBLE_DOLLAR;
}

static struct encoded unit_before(struct span body, struct span separator)
{
    enum escapes escapes = span_is(separator, "$") ? ESCAPES_DOUBLE_DOLLAR : ESCAPES_DOLLAR;
    return (struct encoded){.text = span_between(body.ptr, separator.ptr), .escapes = escapes};
}

static bool split_at(struct span body, struct span separator, bool oxcaml, struct ocaml_symbol *out)
{
    struct span ident = span_between(span_end(separator), span_end(body));
    struct encoded encoded = {.text = ident, .escapes = escapes_after(separator, ident, oxcaml)};
    out->unit = unit_before(body, separator);
    return is_unit(out->unit) && parse_ident(encoded, oxcaml, out);
}

/* Whether the unit BEFORE takes in the next part, of which AFTER is the start.  */
static bool unit_continues(struct span before, struct span after)
{
    return is_upper(span_at(after, 0)) ||
           (span_is(before, "Stdlib") && is_lower(span_at(after, 0))) ||
           (span_is(before, "Dune") && span_starts(after, "exe"));
}

/* Move the separator at AT past the parts of packed and wrapped units.  */
static struct span last_separator(struct span body, const char *at, const char *separator)
{
    size_t length = strlen(separator);
    for (;;) {
        struct span after = span_between(at + length, span_end(body));
        const char *next = span_search(after, separator);
        if (!next || !unit_continues(span_between(body.ptr, at), after))
            return (struct span){at, length};
        /* A functor's name may have an escape.  */
        if (*separator == '$' && is_digit(span_at(after, (size_t)(next - after.ptr) + 2)) &&
            next[1] == '$' && !span_find(span_from(after, (size_t)(next - after.ptr) + 2), '$'))
            return (struct span){at, length};
        at = next;
    }
}

static const char *find_dot_separator(struct span body)
{
    const char *dot = span_find(body, '.');
    if (!dot)
        return NULL;
    struct span before = span_between(body.ptr, dot);
    bool is_escape = is_digit(span_at(body, before.len + 1));
    if (is_escape || span_ends(before, "__") || span_search(before, "__$") ||
        span_search(before, "$5b"))
        return NULL;
    return dot;
}

/* After '$', whether TEXT reads better as a Latin-1 letter than as the start of a name.  */
static bool starts_high_escape(struct span text)
{
    static const char word_starts[][3] = {"ca", "ce", "da", "de", "ea", "ed", "ef", "fa", "fe"};
    for (size_t i = 0; i < COUNT_OF(word_starts); i++)
        if (span_starts(text, word_starts[i]))
            return false;
    return is_one_of(span_at(text, 0), "cdef") && is_hex(span_at(text, 1));
}

static const char *find_dollar_separator(struct span body)
{
    const char *dollar = span_find(body, '$');
    if (!dollar)
        return NULL;
    struct span before = span_between(body.ptr, dollar);
    struct span after = span_from(body, before.len + 1);
    if (!before.len || span_ends(before, "__") || is_digit(span_at(after, 0)))
        return NULL;
    if (!starts_high_escape(after))
        return dollar;
    /* An escape needs a real separator on one side of it.  */
    if (span_search(after, "__") || span_find(after, '.'))
        return NULL;
    for (const char *next; (next = span_search(before, "__"));)
        before = span_between(next + 2, span_end(before));
    return is_upper(span_at(before, 0)) ? dollar : NULL;
}

static bool split_at_underscores(struct span body, bool oxcaml, struct ocaml_symbol *out)
{
    const char *at = span_search(body, "__");
    if (!at)
        return false;
    if (span_ends(body, "__fun"))
        return split_at(body, span_head(span_from(body, body.len - 5), 2), oxcaml, out);
    at = last_separator(body, at, "__").ptr;
    for (int tries = 0; at && tries < MOST_SPLITS; tries++) {
        if (split_at(body, (struct span){at, 2}, oxcaml, out))
            return true;
        at = span_search(span_between(at + 2, span_end(body)), "__");
    }
    return false;
}

static bool split(struct span body, bool oxcaml, struct ocaml_symbol *out)
{
    const char *at = find_dollar_separator(body);
    if (at && !span_find(span_between(body.ptr, at), '.'))
        return split_at(body, last_separator(body, at, "$"), oxcaml, out);
    if ((at = find_dot_separator(body)))
        return split_at(body, last_separator(body, at, "."), oxcaml, out);
    return split_at_underscores(body, oxcaml, out);
}

/* Whether "UNIT__12" is the unit's data, and not the function "UNIT_" with a stamp.  */
static bool ends_with_unit(struct span unit)
{
    const char *at = span_search(unit, "__");
    if (!at)
        return !span_find(unit, '.') && !span_find(unit, '$');
    struct span separator = last_separator(unit, at, "__");
    struct span last = span_between(span_end(separator), span_end(unit));
    return span_all(last, is_word) && !span_search(last, "__") &&
           unit_continues(span_between(unit.ptr, separator.ptr), last);
}

static struct span drop_unit_suffix(struct span *body)
{
    static const char words[][11] = {"entry",    "code_begin", "code_end",  "data_begin",
                                     "data_end", "gc_roots",   "frametable"};
    for (size_t i = 0; i < COUNT_OF(words) && !is_digit(span_last(*body)); i++)
        if (span_drop(body, words[i]))
            return (struct span){span_end(*body), strlen(words[i])};
    return NO_TEXT;
}

static bool parse_unit_symbol(struct span body, struct ocaml_symbol *out)
{
    struct span unit = body;
    struct span word = drop_unit_suffix(&unit);
    bool numbered = word.len == 0;
    if (numbered)
        word = span_drop_while(&unit, is_digit);
    if (!word.len || !(span_drop(&unit, "__") || span_drop(&unit, ".") || span_drop(&unit, "$")))
        return false;
    struct span separator = span_between(span_end(unit), word.ptr);
    if (numbered && (span_is(separator, "__") ? !ends_with_unit(unit) : !span_all(unit, is_word)))
        return false;
    out->kind = OCAML_UNIT_SYMBOL;
    out->unit = unit_before(body, separator);
    out->ident = (struct encoded){.text = word};
    return is_unit(out->unit);
}

/* Other units exist, but so do C names such as camlzip_deflate.  */
static bool starts_with_capital(struct span body)
{
    return is_upper(span_at(body, 0)) ||
           (span_starts(body, "$c3$") && is_one_of(span_at(body, 4), "89"));
}

bool ocaml_parse(struct span symbol, struct ocaml_symbol *out)
{
    *out = (struct ocaml_symbol){0};
    struct span body = symbol;
    span_take(&body, "_");
    if (symbol.len > LIMIT_SYMBOL)
        return false;
    if (span_take(&body, "Caml") ? symbol.ptr[0] == '_' : span_take(&body, "_Caml"))
        return span_all(body, is_word) && oxcaml_parse(body, out);
    body = symbol;
    span_take(&body, "_");
    if (!span_take(&body, "caml") || !starts_with_capital(body) || !span_all(body, is_symbol_char))
        return false;
    if (parse_unit_symbol(body, out))
        return true;

    /* flambda's data for a closure.  */
    struct span whole = body;
    bool closure = span_drop(&body, "_closure"), oxcaml;
    out->stamp = drop_stamp(&body, &oxcaml);
    if (!out->stamp.len || !split(body, oxcaml, out))
        return false;
    if (closure) {
        out->kind = OCAML_UNIT_SYMBOL;
        out->ident.text = span_between(out->ident.text.ptr, span_end(whole));
        out->stamp = NO_TEXT;
        out->place.file_length = 0;
    }
    return true;
}

bool ocaml_parse_in_unit(struct span symbol, size_t unit_length, struct ocaml_symbol *out)
{
    *out = (struct ocaml_symbol){0};
    struct span body = symbol, rest = span_from(symbol, unit_length);
    if (symbol.len > LIMIT_SYMBOL || !span_take(&body, "caml") || !span_all(body, is_symbol_char) ||
        !(span_take(&rest, "__") || span_take(&rest, ".") || span_take(&rest, "$")))
        return false;
    struct span separator = span_between(symbol.ptr + unit_length, rest.ptr);
    if (drop_unit_suffix(&rest).len && !rest.len)
        return parse_unit_symbol(body, out);
    bool oxcaml;
    out->stamp = drop_stamp(&body, &oxcaml);
    return out->stamp.len && span_end(body) > span_end(separator) &&
           split_at(body, separator, oxcaml, out);
}

/* perf has made "f.12" of "f__12".  GCC's clones and a unit's data look the same.  */
static struct span drop_damaged_stamp(struct span *body)
{
    static const char clones[][11] = {"part", "isra", "constprop", "cold", "llvm", "lto_priv"};
    struct span rest = *body;
    struct span stamp = span_drop_while(&rest, is_digit);
    if (!span_drop(&rest, "."))
        return NO_TEXT;
    struct span path = rest;
    struct span ident = span_drop_while(&path, is_word);
    for (size_t i = 0; i < COUNT_OF(clones); i++)
        if (span_is(ident, clones[i]))
            return NO_TEXT;
    if (!is_lower(span_at(ident, 0)) || span_is(path, "Stdlib."))
        return NO_TEXT;
    *body = rest;
    return stamp;
}

static bool is_path_part_char(int c)
{
    return is_word(c) || c == '\'' || c == '-' || c >= 0x80;
}

bool ocaml_parse_perf_form(struct span symbol, struct ocaml_symbol *out)
{
    *out = (struct ocaml_symbol){0};
    if (!is_upper(span_at(symbol, 0)) || symbol.len > LIMIT_SYMBOL)
        return false;
    struct span body = symbol;
    bool oxcaml = false;
    bool of_unit = drop_unit_suffix(&body).len && span_ends(body, ".");
    body = symbol;
    if (!of_unit && !(out->stamp = drop_stamp(&body, &oxcaml)).len) {
        out->stamp = drop_damaged_stamp(&body);
        out->lost_underscore = true;
        if (!out->stamp.len)
            return false;
    }

    /* Every word that a dot follows is part of the unit, as far as anyone can tell.  */
    struct span ident = body;
    for (struct span rest = body; !is_one_of(span_at(rest, 0), "-'") &&
                                  span_take_while(&rest, is_path_part_char).len &&
                                  span_take(&rest, ".");)
        ident = rest;
    if (ident.ptr == body.ptr)
        return false;
    out->unit.text = span_between(body.ptr, ident.ptr - 1);
    if (of_unit) {
        out->kind = OCAML_UNIT_SYMBOL;
        out->ident.text = ident;
        return span_all(ident, is_word);
    }
    /* A leading "__" has become a dot too; printing turns it back.  */
    if (span_starts(ident, ".") && span_all(span_from(ident, 1), is_word)) {
        out->ident.text = ident;
        return true;
    }
    if (!parse_ident((struct encoded){.text = ident}, oxcaml, out))
        return false;
    /* In a file's name, any dot but the last may have been "__".  */
    struct span file = span_head(out->place.file.text, out->place.file_length);
    if (span_find(file, '.') != span_find_last(file, '.'))
        out->place.file_length = 0;
    return true;
}
