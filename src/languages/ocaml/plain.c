#include "languages/ocaml/plain.h"

#include "base/limits.h"
#include "languages/ocaml/ocaml.h"

static bool is_alphanumeric(int c)
{
    return is_word(c) & (c != '_');
}

/* Take a word whose underscores are each between two other characters.  */
static inline struct span take_name(struct span *text)
{
    const char *start = text->ptr;
    for (;;) {
        span_take_while(text, is_alphanumeric);
        if (span_at(*text, 0) != '_' || !is_alphanumeric(span_at(*text, 1)))
            return span_between(start, text->ptr);
        *text = span_from(*text, 2);
    }
}

bool ocaml_demangle_plain(struct span symbol, bool allow_perf_form, struct demangled *out)
{
    struct span rest = symbol;
    bool is_raw = span_take(&rest, "caml");
    struct span stamp = span_drop_while(&rest, is_digit);
    if (!(is_raw || allow_perf_form) || !is_upper(span_at(rest, 0)) || !stamp.len ||
        !span_drop(&rest, "_") || span_starts(rest, "Dune") || symbol.len > LIMIT_SYMBOL)
        return false;

    char *start = buf_reserve(&out->name, symbol.len), *to = start;
    /* After a dot, "__" is part of a name.  */
    for (bool underscores_part = is_raw; is_upper(span_at(rest, 0)); *to++ = '.') {
        struct span unit = take_name(&rest);
        if (span_take(&rest, "."))
            underscores_part = false;
        else if (!underscores_part || !span_take(&rest, "__"))
            return false;
        to = mempcpy(to, unit.ptr, unit.len);
    }
    struct span ident = take_name(&rest);
    if (rest.len || !is_lower(span_at(ident, 0)) || span_starts(ident, "anon_fn") ||
        (ident.len <= strlen("land") && ocaml_is_operator((struct encoded){.text = ident})))
        return false;

    out->is_plain = true;
    out->is_opaque = span_is(ident, "fun");
    if (out->is_opaque)
        ident = span_between(ident.ptr, span_end(stamp));
    else
        buf_add(&out->stamp, stamp);
    out->name.len += (size_t)((char *)mempcpy(to, ident.ptr, ident.len) - start);
    return true;
}
