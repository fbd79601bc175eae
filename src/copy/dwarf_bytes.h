/* DWARF's numbers and strings, in this machine's byte order.  */
#ifndef MLFILT_COPY_DWARF_BYTES_H
#define MLFILT_COPY_DWARF_BYTES_H

#include "base/buf.h"

enum { DWARF_VERSION = 4, ADDRESS_SIZE = 8 };

static inline void put_u16(struct buf *out, uint16_t value)
{
    buf_add(out, BYTES_OF(value));
}

static inline void put_u32(struct buf *out, size_t value)
{
    uint32_t word = (uint32_t)value;
    buf_add(out, BYTES_OF(word));
}

static inline void put_u64(struct buf *out, uint64_t value)
{
    buf_add(out, BYTES_OF(value));
}

static inline void put_uleb(struct buf *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buf_add_char(out, (int)(value & 0x7f) | 0x80);
    buf_add_char(out, (int)value);
}

static inline void put_sleb(struct buf *out, int64_t value)
{
    for (; value < -0x40 || value >= 0x40; value >>= 7)
        buf_add_char(out, (int)(value & 0x7f) | 0x80);
    buf_add_char(out, (int)(value & 0x7f));
}

static inline void put_string(struct buf *out, struct span text)
{
    buf_add(out, text);
    buf_add_char(out, '\0');
}

/* Leave room for the length of what follows, and give the place for end_length.  */
static inline size_t begin_length(struct buf *out)
{
    put_u32(out, 0);
    return out->len;
}

static inline void end_length(struct buf *out, size_t place)
{
    uint32_t length = (uint32_t)(out->len - place);
    memcpy(out->ptr + place - sizeof length, &length, sizeof length);
}

#endif
