#include "image/embedded_map.h"

#include "base/diag.h"
#include "base/limits.h"
#include "base/text.h"
#include "image/raw_sections.h"

#include <endian.h>
#include <libiberty.h>
#include <limits.h>

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8, BEST_DEFLATE_RATIO = 1032 };

static z_stream stream_between(struct span from, char *to, size_t room)
{
    return (z_stream){.next_in = (const Bytef *)from.ptr,
                      .avail_in = (uInt)from.len,
                      .next_out = (Bytef *)to,
                      .avail_out = (uInt)room};
}

bool embedded_map_store(const char *path, struct span text)
{
    size_t room = compressBound(text.len) + KIB;
    char *packed = xmalloc(room);
    z_stream stream = stream_between(text, packed, room);
    bool stored = (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
                                MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK &&
                   deflate(&stream, Z_FINISH) == Z_STREAM_END) ||
                  diag_fail(path, 0, "its map cannot be compressed");
    stored = stored &&
             raw_sections_put(path, EMBEDDED_MAP_SECTION, (struct span){packed, stream.total_out});
    deflateEnd(&stream);
    free(packed);
    return stored;
}

/* Gives what is wrong with SECTION, or NULL.  */
static const char *unpack(struct span section, struct buf *text)
{
    /* A gzip member ends with the size of its text.  */
    uint32_t size;
    if (section.len < sizeof size || section.len > UINT_MAX)
        return "is damaged";
    memcpy(&size, span_end(section) - sizeof size, sizeof size);
    size = le32toh(size);
    if (size / BEST_DEFLATE_RATIO > section.len)
        return "is damaged";
    if (size > LIMIT_MAP)
        return "is damaged, or larger than the map limit";
    z_stream stream = stream_between(section, buf_reserve(text, size), size);
    bool whole = inflateInit2(&stream, GZIP_WINDOW) == Z_OK &&
                 inflate(&stream, Z_FINISH) == Z_STREAM_END && !stream.avail_in;
    text->len = stream.total_out;
    inflateEnd(&stream);
    return whole ? NULL : "is damaged";
}

/* The value of the header line that TEXT starts with, if that is KEY's.  */
static struct span take_header(struct span *text, const char *key)
{
    return span_take(text, key) ? span_without_newline(span_take_line(text)) : NO_TEXT;
}

/* The header is in the order of map_writer_begin.  */
static const char *write_renamed(struct span text, struct map_writer *writer)
{
    struct span version = take_header(&text, "#!mlfilt-map ");
    if (!version.len)
        return "is no map";
    take_header(&text, "#!image ");
    struct span rest = text;
    if (!span_equal(take_header(&text, "#!build-id "), buf_span(&writer->binary->build_id)))
        return "is of another build";

    struct buf *out = &writer->out->buf;
    buf_add_string(out, "#!mlfilt-map ");
    buf_add(out, version);
    buf_add_string(out, "\n#!image ");
    add_printable(out, writer->image);
    buf_add_char(out, '\n');
    writer_pass(writer->out, rest);
    return NULL;
}

bool embedded_map_write(struct span section, struct map_writer *writer)
{
    struct buf text = {0};
    const char *fault = unpack(section, &text);
    if (!fault)
        fault = write_renamed(buf_span(&text), writer);
    buf_free(&text);
    return !fault || diag_fail(writer->binary->path, 0,
                               "its section " EMBEDDED_MAP_SECTION " %s; compile it again, or "
                               "remove that with: objcopy -R " EMBEDDED_MAP_SECTION,
                               fault);
}
