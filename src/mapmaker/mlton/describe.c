#include "mapmaker/mlton/describe.h"

#include "languages/mlton/labels.h"

#include <libiberty.h>
#include <unistd.h>

static const struct dump_source *source_of(const struct dump *dump, uint32_t frame)
{
    return &dump->sources.all.items[dump->frames.items[frame].source];
}

/* MLton writes its dump in the folder where it runs, and names files from there.  */
static struct span directory_of(struct describer *describer, struct span file)
{
    struct buf *path = &describer->directory;
    char *dump = lrealpath(describer->dump->path);
    buf_set(path, span_of(dump));
    free(dump);
    path->len -= span_basename(buf_span(path)).len;
    size_t length = path->len;
    buf_add(path, file);
    bool is_there = length > 1 && file.ptr[0] != '/' && access(buf_string(path), F_OK) == 0;
    return span_head(buf_span(path), is_there ? length - 1 : 0);
}

static uint32_t source_number(struct describer *describer, uint32_t frame)
{
    const struct dump_source *source = source_of(describer->dump, frame);
    if (source->is_basis || !source->place.file.len)
        return 0;
    uint32_t id = describer->dump->frames.items[frame].source;
    ARRAY_REACH(describer->number_of_source, id);
    uint32_t *number = &describer->number_of_source.items[id];
    if (!*number)
        *number = map_writer_source(describer->writer, source->place.file,
                                    directory_of(describer, source->place.file));
    return *number;
}

/* The line of the branch in which FRAME's function was called, or 0.  */
static uint32_t call_line(const struct describer *describer, uint32_t id)
{
    const struct dump *dump = describer->dump;
    const struct dump_frame *frame = &dump->frames.items[id];
    if (!describer->has_rows || frame->caller == NO_ID || frame->below == frame->caller)
        return 0;
    struct place branch = source_of(dump, frame->below)->place;
    return span_equal(branch.file, source_of(dump, frame->caller)->place.file) ? branch.line : 0;
}

/* The recursion is bounded by LIMIT_INLINING.  */
/* NOLINTNEXTLINE(misc-no-recursion) */
static uint32_t caller_number(struct describer *describer, uint32_t id)
{
    if (id == NO_ID)
        return 0;
    ARRAY_REACH(describer->caller_of_frame, id);
    if (describer->caller_of_frame.items[id])
        return describer->caller_of_frame.items[id];

    const struct dump_frame *frame = &describer->dump->frames.items[id];
    uint32_t outer = caller_number(describer, frame->caller);
    uint32_t line = call_line(describer, id), key[] = {frame->source, line};
    uint32_t known = intern_count(&describer->callers);
    uint32_t index = intern_add(&describer->callers, outer, BYTES_OF(key));
    if (index == known) {
        const struct dump_source *source = source_of(describer->dump, id);
        map_writer_frame(describer->writer, (struct map_entry){
                                                .name = source->name,
                                                .place = source->place,
                                                .source = source_number(describer, id),
                                                .caller = outer,
                                                .call = {.line = line},
                                            });
    }
    return describer->caller_of_frame.items[id] = index + 1;
}

static struct map_entry describe_frame(struct describer *describer, uint32_t frame)
{
    const struct dump *dump = describer->dump;
    uint32_t function = dump_function_frame(dump, frame);
    const struct dump_source *source = source_of(dump, function);
    struct map_entry entry = {.name = source->name,
                              .place = source_of(dump, frame)->place,
                              .source = source_number(describer, frame)};
    if (function != frame && span_equal(source->place.file, entry.place.file))
        entry.defined_line = source->place.line;
    entry.caller = caller_number(describer, dump->frames.items[function].caller);
    return entry;
}

static struct map_entry describe_label(struct describer *describer, struct span label)
{
    struct span stem = mlton_label_stem(label);
    /* An anonymous function has only its number.  */
    if (span_is(stem, "x"))
        return (struct map_entry){.name = label};
    describer->name.len = 0;
    mlton_unspell(stem, &describer->name);
    return (struct map_entry){.name = buf_span(&describer->name),
                              .stamp = span_from(label, stem.len + 1)};
}

struct map_entry describe(struct describer *describer, const struct code_function *function,
                          uint32_t frame)
{
    if (frame == NO_ID || describer->dump->frames.items[frame].source == NO_ID)
        return describe_label(describer, function->label);
    return describe_frame(describer, frame);
}

/* Whether an entry for ENTRY_FRAME, which has no room for the line of a call, can stand for the
   function of FRAME.  A row without a line would get the line of the entry's branch.  */
static bool is_of_entry(struct describer *describer, uint32_t frame, uint32_t entry_frame)
{
    const struct dump *dump = describer->dump;
    uint32_t function = dump_function_frame(dump, frame);
    uint32_t entry_function = dump_function_frame(dump, entry_frame);
    const struct dump_frame *own = &dump->frames.items[function];
    const struct dump_frame *entry = &dump->frames.items[entry_function];
    return own->source == entry->source && !call_line(describer, function) &&
           (frame != function || entry_frame == entry_function) &&
           caller_number(describer, own->caller) == caller_number(describer, entry->caller);
}

struct line_row describe_row(struct describer *describer, uint32_t frame, uint32_t entry_frame)
{
    uint32_t function = dump_function_frame(describer->dump, frame);
    struct line_row row = {0};
    if (!is_of_entry(describer, frame, entry_frame))
        row.inlined = caller_number(describer, function);
    if (frame != function) {
        row.line = source_of(describer->dump, frame)->place.line;
        row.source = source_number(describer, frame);
    }
    return row;
}

void describer_free(struct describer *describer)
{
    buf_free(&describer->name);
    buf_free(&describer->directory);
    intern_free(&describer->callers);
    ARRAY_FREE(describer->caller_of_frame);
    ARRAY_FREE(describer->number_of_source);
}
