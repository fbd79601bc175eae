/* The ways in which OCaml's compilers write the bytes that an assembler would not take.  */
#ifndef MLFILT_DEMANGLE_ESCAPES_H
#define MLFILT_DEMANGLE_ESCAPES_H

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

/* The next byte, or one of the above.  */
int decode_next(struct encoded *encoded);
bool decode_take(struct encoded *encoded, const char *prefix);
bool decodes_to(struct encoded encoded, const char *text);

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
