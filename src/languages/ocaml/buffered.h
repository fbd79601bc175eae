/* OCaml's printers for the programs, which unlike libmlfilt may allocate.  */
#ifndef MLFILT_LANGUAGES_OCAML_BUFFERED_H
#define MLFILT_LANGUAGES_OCAML_BUFFERED_H

#include "base/buf.h"
#include "languages/ocaml/escapes.h"

/* A sink at the end of BUF, with room for anything printed from SOURCE_LENGTH bytes: at worst
   a three-byte item becomes ".(struct)".  */
static inline struct sink sink_into(struct buf *buf, size_t source_length)
{
    size_t room = 3 * source_length + 16;
    return (struct sink){.out = buf_reserve(buf, room), .capacity = room};
}

static inline void sink_commit(struct buf *buf, const struct sink *sink)
{
    buf->len += sink->length < sink->capacity ? sink->length : sink->capacity;
}

#endif
