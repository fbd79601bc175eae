/* The ways in which OCaml's compilers write the bytes that an assembler would not take.  */
#ifndef MLFILT_LANGUAGES_OCAML_ESCAPES_H
#define MLFILT_LANGUAGES_OCAML_ESCAPES_H

#include "base/span.h"

enum escapes {
    ESCAPES_NONE,
    ESCAPES_DOLLAR,        /* $2b */
    ESCAPES_DOUBLE_DOLLAR, /* $$2b: 5.4 on macOS and Windows */
    ESCAPES_DOT,           /* .2b: POWER and s390x */
    ESCAPES_GROUPED,       /* OxCaml: the escaped bytes first, with their positions */
};

/* Text that is still escaped, and a position in it.  Copy it to look ahead.  */
struct encoded {
    struct span text;
    enum escapes escapes;
    struct span groups; /* ESCAPES_GROUPED: those not yet used */
    size_t skip;        /* and the plain bytes before the next one */
};

enum { DECODED_END = -1, DECODED_BAD = -2 };

int decode_special(struct encoded *encoded);

/* The next byte, or one of the above.  */
static inline int decode_next(struct encoded *encoded)
{
    int c = span_at(encoded->text, 0);
    if (c == '$' || c == '.' || encoded->escapes == ESCAPES_GROUPED)
        return decode_special(encoded);
    encoded->text = span_from(encoded->text, 1);
    return c;
}

/* A short cut past some or all of the next bytes that ACCEPT takes, which must not be '$' or
   '.'.  Gives them.  */
static inline struct span decode_skip(struct encoded *encoded, bool (*accept)(int))
{
    return encoded->escapes == ESCAPES_GROUPED ? NO_TEXT : span_take_while(&encoded->text, accept);
}

static inline bool decode_take(struct encoded *encoded, const char *prefix)
{
    struct encoded rest = *encoded;
    for (; *prefix; prefix++)
        if (decode_next(&rest) != (unsigned char)*prefix)
            return false;
    *encoded = rest;
    return true;
}

static inline bool decodes_to(struct encoded encoded, const char *text)
{
    return decode_take(&encoded, text) && decode_next(&encoded) == DECODED_END;
}

/* Output in the manner of snprintf: LENGTH also counts what did not fit.  */
struct sink {
    char *out;
    size_t capacity, length;
};

void sink_char(struct sink *sink, int c);
void sink_text(struct sink *sink, struct span text);
/* Write at most COUNT decoded bytes as UTF-8.  OCaml 4 takes identifiers for Latin-1 and
   OCaml 5 for UTF-8, and no symbol says which.  */
void sink_decoded(struct sink *sink, struct encoded encoded, size_t count);

#endif
