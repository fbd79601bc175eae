#include "base/gzip.h"

#include "base/limits.h"

#include <endian.h>
#include <libiberty.h>

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8, BEST_DEFLATE_RATIO = 1032, STEP = 64 * KIB };
/* Real files grow less than this.  One that grows more is measured before it is kept.  */
enum { USUAL_RATIO = 32, HARMLESS_SIZE = 8 * MIB };
/* zlib counts its input in 32 bits.  */
enum { LARGEST_MEMBER = 1024 * MIB };

static z_stream stream_from(struct span bytes)
{
    return (z_stream){.next_in = (const Bytef *)bytes.ptr, .avail_in = (uInt)bytes.len};
}

/* Have CONVERT, which is deflate or inflate, add at most ROOM bytes.  */
static int step(int (*convert)(z_stream *, int), z_stream *stream, int flush, size_t room,
                struct buf *out)
{
    stream->next_out = (Bytef *)buf_reserve(out, room);
    stream->avail_out = (uInt)room;
    int status = convert(stream, flush);
    out->len += room - stream->avail_out;
    return status;
}

static void pack_member(struct span bytes, int level, struct buf *out)
{
    z_stream stream = stream_from(bytes);
    if (deflateInit2(&stream, level, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) !=
        Z_OK)
        xmalloc_failed(0);
    while (step(deflate, &stream, Z_FINISH, STEP, out) == Z_OK)
        continue;
    deflateEnd(&stream);
}

static void pack_at_level(struct span bytes, int level, struct buf *out)
{
    do
        pack_member(span_head(bytes, LARGEST_MEMBER), level, out);
    while ((bytes = span_from(bytes, LARGEST_MEMBER)).len);
}

void gzip_pack(struct span bytes, struct buf *out)
{
    pack_at_level(bytes, Z_DEFAULT_COMPRESSION, out);
}

void gzip_wrap(struct span bytes, struct buf *out)
{
    pack_at_level(bytes, Z_NO_COMPRESSION, out);
}

static z_stream *start_inflating(z_stream *stream)
{
    if (inflateInit2(stream, GZIP_WINDOW) != Z_OK)
        xmalloc_failed(0);
    return stream;
}

/* What the last member says of itself, if that can be true.  */
static size_t stated_size(struct span packed)
{
    uint32_t size = 0;
    if (packed.len >= sizeof size)
        memcpy(&size, span_end(packed) - sizeof size, sizeof size);
    return le32toh(size) / BEST_DEFLATE_RATIO > packed.len ? 0 : le32toh(size);
}

/* With KEEPS false, OUT is only room to work in.  */
static enum gzip_result inflate_members(struct span packed, size_t limit, bool keeps,
                                        struct buf *out)
{
    z_stream stream = stream_from(packed);
    start_inflating(&stream);
    int status = Z_OK;
    size_t size = out->len = 0;
    while (status == Z_OK && size <= limit) {
        status = step(inflate, &stream, Z_NO_FLUSH, STEP, out);
        size += STEP - stream.avail_out;
        out->len = keeps ? size : 0;
        if (status == Z_STREAM_END && stream.avail_in)
            status = inflateReset(&stream);
    }
    inflateEnd(&stream);
    return size > limit ? GZIP_TOO_LARGE : status == Z_STREAM_END ? GZIP_WHOLE : GZIP_DAMAGED;
}

enum gzip_result gzip_unpack(struct span packed, size_t limit, struct buf *out)
{
    if (stated_size(packed) > limit)
        return GZIP_TOO_LARGE;
    size_t usual = HARMLESS_SIZE + USUAL_RATIO * packed.len;
    enum gzip_result result = inflate_members(packed, usual < limit ? usual : limit, true, out);
    if (result != GZIP_TOO_LARGE || limit <= usual)
        return result;
    result = inflate_members(packed, limit, false, out);
    return result == GZIP_WHOLE ? inflate_members(packed, limit, true, out) : result;
}

void gzip_peek(struct span packed, size_t count, struct buf *out)
{
    z_stream stream = stream_from(packed);
    step(inflate, start_inflating(&stream), Z_NO_FLUSH, count, out);
    inflateEnd(&stream);
}
