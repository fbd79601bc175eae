#include "sources/source_text.h"

#include "base/inputs.h"
#include "base/limits.h"
#include "base/reader.h"

#include <errno.h>
#include <libiberty.h>
#include <stdlib.h>

static const char *from_here(const char *real_path)
{
    char *here = lrealpath(".");
    struct span rest = span_of(real_path);
    bool is_below = span_take(&rest, here) && span_take(&rest, "/");
    free(here);
    return is_below ? rest.ptr : real_path;
}

int source_text_read(struct source_text *source, const char *path)
{
    *source = (struct source_text){0};
    if (!file_id_of_path(path).inode)
        return ENOENT;
    struct buf bytes = {0};
    int error = read_whole_file(path, LIMIT_SOURCE, &bytes);
    if (error) {
        buf_free(&bytes);
        return error;
    }
    /* The reader leaves a block to spare, which would add up over a thousand files.  */
    source->bytes = (struct buf){xrealloc(bytes.ptr, bytes.len + 1), bytes.len, bytes.len + 1};
    source->real_path = lrealpath(path);
    source->path = from_here(source->real_path);
    for (struct span rest = source_text_lines(source); rest.len; span_take_line(&rest))
        source->line_count++;
    return 0;
}

struct span source_text_lines(const struct source_text *source)
{
    return span_without_bom(buf_span(&source->bytes));
}

void source_text_free(struct source_text *source)
{
    free(source->real_path);
    buf_free(&source->bytes);
    *source = (struct source_text){0};
}
