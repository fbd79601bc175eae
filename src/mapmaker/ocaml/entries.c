/* The map's entries for an OCaml program whose functions have been named.  */
#include "mapmaker/ocaml/steps.h"

#include "mapmaker/ocaml/inlining.h"
#include "mapmaker/ocaml/statics.h"
#include "mapmaker/ocaml/titles.h"

#include <libiberty.h>

struct entry_writer {
    const struct program *program;
    const struct inlining *inlining;
    const struct statics *statics;
    struct map_writer *map;
    struct titles titles;
    /* The map's numbers for the line table's sources and for the frames; 0 until it has one.  */
    uint32_t *source_numbers, *frame_numbers;
    struct key_counts symbols;
    struct buf rows;
};

static uint32_t source_number(struct entry_writer *writer, uint32_t source)
{
    const struct table_source *found = &writer->program->lines.sources.items[source];
    if (!writer->source_numbers[source])
        writer->source_numbers[source] =
            map_writer_source(writer->map, found->file, found->directory);
    return writer->source_numbers[source];
}

static uint32_t own_source_number(struct entry_writer *writer,
                                  const struct ocaml_function *function)
{
    const struct table_source *sources = writer->program->lines.sources.items;
    struct table_source own = function->source;
    if (function->row_count && sources[function->rows->source].file.ptr == own.file.ptr)
        return source_number(writer, function->rows->source);
    return own.file.len ? map_writer_source(writer->map, own.file, own.directory) : 0;
}

/* What its entry and its frames have in common.  */
static struct map_entry definition_of(struct entry_writer *writer,
                                      const struct ocaml_function *function)
{
    return (struct map_entry){
        .name = title_name(&writer->titles, function),
        .place = {function->source.file, function->start.line},
        .stamp = title_stamp(&writer->titles, function),
        .source = own_source_number(writer, function),
    };
}

static void write_frame(struct entry_writer *writer, uint32_t number)
{
    const struct inlined_frame *frame = &writer->inlining->frames.items[number - 1];
    struct map_entry entry =
        frame->function ? definition_of(writer, frame->function)
                        : (struct map_entry){.name = title_of_scope(&writer->titles, frame->scope)};
    entry.caller = writer->frame_numbers[frame->caller];
    entry.call.line = frame->call_line;
    writer->frame_numbers[number] = map_writer_frame(writer->map, entry);
}

static uint32_t frame_number(struct entry_writer *writer, uint32_t frame)
{
    const struct inlined_frame *frames = writer->inlining->frames.items;
    while (frame && !writer->frame_numbers[frame]) {
        uint32_t outermost = frame;
        while (frames[outermost - 1].caller && !writer->frame_numbers[frames[outermost - 1].caller])
            outermost = frames[outermost - 1].caller;
        write_frame(writer, outermost);
    }
    return writer->frame_numbers[frame];
}

/* The stubs that call the collector come last, and have no rows.  Each is given the line of its
   allocation, or the collector's time would all be on the function's last.  */
static void add_stub_rows(struct entry_writer *writer, const struct ocaml_function *function,
                          const struct table_row *last, struct line_row written)
{
    enum { SHORTEST_CALL = 4 };
    bool has_left_last = false;
    for (size_t i = 0; i < function->site_count; i++) {
        const struct frame_site *site = &function->sites[i];
        uint64_t call = site->return_address - SHORTEST_CALL;
        if (call <= last->address ||
            (!has_left_last && row_is_of_site(writer->program, last, site)))
            continue;
        has_left_last = true;
        bool is_own = span_equal(span_basename(site->file), span_basename(function->source.file));
        struct line_row next = {.offset = call - function->symbol->address,
                                .line = is_own ? site->start.line : 0};
        if (next.offset > written.offset &&
            (next.line != written.line || written.source || written.inlined))
            line_row_add(&writer->rows, written = next);
    }
}

/* The instruction at an address comes from the last of its rows.  */
static struct span rows_of(struct entry_writer *writer, const struct ocaml_function *function,
                           uint32_t own_source)
{
    const struct program *program = writer->program;
    const struct table_row *row = NULL;
    struct line_row written = {0};
    writer->rows.len = 0;
    for (size_t i = 0; i < function->row_count; i++) {
        row = &function->rows[i];
        if (i + 1 < function->row_count && row[1].address == row->address)
            continue;
        uint32_t source = source_number(writer, row->source);
        struct line_row next = {
            row->address - function->symbol->address, row->line, source == own_source ? 0 : source,
            frame_number(writer, writer->inlining->row_frames[row - program->lines.rows.items])};
        if (next.line != written.line || next.source != written.source ||
            next.inlined != written.inlined)
            line_row_add(&writer->rows, written = next);
    }
    if (row)
        add_stub_rows(writer, function, row, written);
    return buf_span(&writer->rows);
}

static struct map_entry entry_of(struct entry_writer *writer, const struct ocaml_function *function)
{
    /* First, since a stamp lasts only until the next.  */
    struct span rows = rows_of(writer, function, own_source_number(writer, function));
    struct map_entry entry = definition_of(writer, function);
    entry.symbol = function->symbol->name;
    entry.has_address = true;
    entry.address = function->symbol->address;
    entry.size = function->size;
    entry.rows = rows;
    return entry;
}

/* A map may say only one thing of a symbol, and local symbols need not be unique.  */
static void count_local_symbols(struct key_counts *key_counts, const struct binary *binary)
{
    ARRAY_EACH (symbol, binary->symbols)
        if (symbol->is_code && symbol->binding == BINDING_LOCAL)
            key_counts_add(key_counts, 0, symbol->name);
    ARRAY_EACH (symbol, binary->symbols) {
        if (symbol->is_code && symbol->binding != BINDING_LOCAL &&
            intern_find(&key_counts->keys, 0, symbol->name) != NO_ID)
            key_counts_add(key_counts, 0, symbol->name);
    }
}

static bool can_be_named(const struct entry_writer *writer, const struct binary_symbol *symbol)
{
    uint32_t id = intern_find(&writer->symbols.keys, 0, symbol->name);
    return key_counts_count(&writer->symbols, id) <= 1 && map_can_hold(symbol->name);
}

/* The symbols from FIRST to END share the address of FUNCTION.  */
static void write_function(struct entry_writer *writer, const struct ocaml_function *function,
                           const struct binary_symbol *first, const struct binary_symbol *end)
{
    struct map_entry entry = entry_of(writer, function);
    if (can_be_named(writer, function->symbol))
        map_writer_entry(writer->map, &entry);
    else
        map_writer_plain(writer->map, function->symbol);
    for (const struct binary_symbol *alias = first; alias < end; alias++) {
        entry.symbol = alias->name;
        if (alias != function->symbol && can_be_named(writer, alias))
            map_writer_entry(writer->map, &entry);
    }
}

/* A profiler gives the last unit's marker all the unnamed code that follows it.  */
static void write_last_marker(struct entry_writer *writer, const struct binary_symbol *marker)
{
    const struct ocaml_function *last = &ARRAY_LAST(writer->program->functions);
    if (marker->address <= last->symbol->address || !can_be_named(writer, marker))
        return;
    ARRAY_EACH (function, writer->statics->functions)
        if (function->address >= marker->address) {
            map_writer_entry(writer->map,
                             &(struct map_entry){.symbol = marker->name,
                                                 .name = SPAN("<static C code>"),
                                                 .category = unnamed_category(function)});
            return;
        }
}

/* Here a marker stands for a function of the runtime, such as caml_program, or for nothing.  */
static void write_others(struct entry_writer *writer, const struct binary_symbol *first,
                         const struct binary_symbol *end)
{
    const struct binary_symbol *function = NULL;
    for (const struct binary_symbol *symbol = first; symbol < end; symbol++)
        if (symbol->is_code && !is_code_marker(symbol)) {
            map_writer_plain(writer->map, symbol);
            function = function ? function : symbol;
        }
    for (const struct binary_symbol *symbol = first; function && symbol < end; symbol++)
        if (is_code_marker(symbol) && can_be_named(writer, symbol) && map_can_hold(function->name))
            map_writer_entry(writer->map,
                             &(struct map_entry){.symbol = symbol->name, .name = function->name});
    for (const struct binary_symbol *symbol = first; !function && symbol < end; symbol++)
        if (is_code_marker(symbol) && !span_starts(symbol->name, "caml_"))
            write_last_marker(writer, symbol);
}

static void write_by_address(struct entry_writer *writer, const struct binary *binary)
{
    const struct ocaml_function *function = writer->program->functions.items;
    const struct ocaml_function *last_function = &ARRAY_LAST(writer->program->functions);
    const struct binary_symbol *last = &ARRAY_LAST(binary->symbols);
    for (const struct binary_symbol *first = binary->symbols.items, *end; first <= last;
         first = end) {
        for (end = first; end <= last && end->address == first->address;)
            end++;
        if (function <= last_function && function->symbol < end)
            write_function(writer, function++, first, end);
        else
            write_others(writer, first, end);
    }
}

void ocaml_write_entries(const struct program *program, struct map_writer *map)
{
    struct inlining inlining = {0};
    struct statics statics = {0};
    inlining_find(&inlining, program);
    if (map->binary->is_stripped)
        statics_find(&statics, program->binary, program->functions.items[0].symbol->address);
    struct entry_writer writer = {
        .program = program,
        .inlining = &inlining,
        .statics = &statics,
        .map = map,
        .source_numbers = xcalloc(program->lines.sources.count, sizeof *writer.source_numbers),
        .frame_numbers = xcalloc(inlining.frames.count + 1, sizeof *writer.frame_numbers),
    };
    map_writer_begin(map, "ocaml");
    count_local_symbols(&writer.symbols, map->binary);
    titles_make(&writer.titles, program);
    write_by_address(&writer, map->binary);
    statics_write(&statics, map);

    titles_free(&writer.titles);
    free(writer.source_numbers);
    free(writer.frame_numbers);
    key_counts_free(&writer.symbols);
    buf_free(&writer.rows);
    ARRAY_FREE(statics.functions);
    inlining_free(&inlining);
}
