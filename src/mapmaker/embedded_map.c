#include "mapmaker/embedded_map.h"

#include "base/diag.h"
#include "base/gzip.h"
#include "base/limits.h"
#include "base/text.h"

#include <limits.h>

bool embedded_map_store(const char *path, struct span text)
{
    struct buf packed = {0};
    gzip_pack(text, &packed);
    bool stored = sections_put(path, EMBEDDED_MAP_SECTION, buf_span(&packed));
    buf_free(&packed);
    return stored;
}

/* Gives what is wrong with SECTION, or NULL.  */
static const char *unpack(struct span section, struct buf *text)
{
    enum gzip_result result =
        section.len > UINT_MAX ? GZIP_TOO_LARGE : gzip_unpack(section, LIMIT_MAP, text);
    return result == GZIP_WHOLE     ? NULL
           : result == GZIP_DAMAGED ? "is damaged"
                                    : "is damaged, or larger than the map limit";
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
