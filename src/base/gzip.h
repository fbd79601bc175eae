/* gzip in memory.  A program that calls these links zlib.  */
#ifndef MLFILT_BASE_GZIP_H
#define MLFILT_BASE_GZIP_H

#include "base/buf.h"

static inline bool is_gzip(struct span bytes)
{
    return span_starts(bytes, "\x1f\x8b");
}

/* Add BYTES, packed.  */
void gzip_pack(struct span bytes, struct buf *out);
/* The same at the speed of a copy, and no smaller.  */
void gzip_wrap(struct span bytes, struct buf *out);

/* A file that was cut short may seem too large, since its size is at its end.  */
enum gzip_result { GZIP_WHOLE, GZIP_DAMAGED, GZIP_TOO_LARGE };

/* Set OUT to what all members of PACKED hold.  PACKED and LIMIT are less than 4 GiB.  */
enum gzip_result gzip_unpack(struct span packed, size_t limit, struct buf *out);
/* Add at most the first COUNT bytes.  */
void gzip_peek(struct span packed, size_t count, struct buf *out);

#endif
