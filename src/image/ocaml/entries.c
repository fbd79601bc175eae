#include "image/ocaml/entries.h"

#include "image/ocaml/scope.h"
#include "languages/ocaml/buffered.h"

#include <libiberty.h>

/* Counts equal keys.  */
struct census {
    struct intern keys;
    ARRAY(uint32_t) counts;
};

/* How one function is shown, and the keys of its place in the two censuses.  */
struct label {
    struct span name;
    uint32_t line_key, column_key;
};

struct entry_writer {
    const struct program *program;
    struct map_writer *map;
    struct label *labels;
    uint32_t *source_numbers; /* the map's, for those of the line table; 0 until it has one */
    struct census symbols, lines, columns;

    struct buf text, rows;
    /* The last unit printed, which is mostly the next one too.  */
    struct buf unit;
    uint32_t last_unit;
    struct span last_part;
};

static uint32_t census_add(struct census *census, uint32_t tag, struct span key)
{
    uint32_t id = intern_add(&census->keys, tag, key);
    ARRAY_REACH(census->counts, id);
    census->counts.items[id]++;
    return id;
}

static uint32_t census_count(const struct census *census, uint32_t id)
{
    return id < census->counts.count ? census->counts.items[id] : 0;
}

static void census_free(struct census *census)
{
    intern_free(&census->keys);
    ARRAY_FREE(census->counts);
}

static void print_scope(struct entry_writer *writer, const struct ocaml_function *function)
{
    struct span parts = function->scope, first = scope_take_part(&parts);
    if (function->unit != writer->last_unit || !span_equal(first, writer->last_part)) {
        writer->unit.len = 0;
        scope_print_unit(first, function_parse(writer->program, function).unit, &writer->unit);
        writer->last_unit = function->unit;
        writer->last_part = first;
    }
    buf_set(&writer->text, buf_span(&writer->unit));
    scope_print_parts(parts, &writer->text);
}

static void print_plain_name(struct entry_writer *writer, const struct ocaml_function *function)
{
    struct ocaml_symbol parsed = function_parse(writer->program, function);
    writer->text.len = 0;
    /* With a place, a lambda needs no stamp in its name.  */
    if (function->source.file.len)
        parsed.stamp = NO_TEXT;
    struct sink name = sink_into(&writer->text, function->symbol->name.len);
    ocaml_print_name(&parsed, &name);
    sink_commit(&writer->text, &name);
}

static void make_label(struct entry_writer *writer, const struct ocaml_function *function,
                       struct label *label)
{
    if (function->scope.len)
        print_scope(writer, function);
    else
        print_plain_name(writer, function);
    size_t name_length = writer->text.len;
    buf_add(&writer->text, function->source.file);
    label->line_key = census_add(&writer->lines, function->start.line, buf_span(&writer->text));
    label->name = span_head(intern_text(&writer->lines.keys, label->line_key), name_length);
}

static bool shares_line(const struct entry_writer *writer, const struct label *label)
{
    return label->name.len && census_count(&writer->lines, label->line_key) > 1;
}

static void make_labels(struct entry_writer *writer)
{
    const struct ocaml_function *functions = writer->program->functions.items;
    size_t count = writer->program->functions.count;
    for (size_t i = 0; i < count; i++)
        if (!functions[i].twin)
            make_label(writer, &functions[i], &writer->labels[i]);
    for (size_t i = 0; i < count; i++) {
        struct label *label = &writer->labels[i];
        struct span column = {(const char *)&functions[i].start.column, sizeof(uint32_t)};
        if (shares_line(writer, label))
            label->column_key = census_add(&writer->columns, label->line_key, column);
    }
}

/* What tells FUNCTION from others of its name and line.  Under flambda, those that share the
   column too are copies of one definition.  */
static struct span stamp_of(struct entry_writer *writer, const struct ocaml_function *function,
                            const struct label *label)
{
    if (!function->source.file.len)
        return function_is_lambda(function) && !function->scope.len
                   ? NO_TEXT
                   : function_parse(writer->program, function).stamp;
    if (!shares_line(writer, label))
        return NO_TEXT;
    bool column_tells =
        function->start_is_exact && census_count(&writer->columns, label->column_key) == 1;
    bool may_be_copy = writer->program->is_flambda &&
                       (function->start_is_exact || !span_ends(label->name, LAMBDA_PART));
    if (!column_tells && !may_be_copy)
        return function_parse(writer->program, function).stamp;
    buf_set(&writer->text, SPAN("c"));
    buf_add_number(&writer->text, function->start.column, 10);
    return buf_span(&writer->text);
}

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

/* The instruction at an address comes from the last of its rows.  */
static struct span rows_of(struct entry_writer *writer, const struct ocaml_function *function,
                           uint32_t own_source)
{
    const struct table_row *written = NULL;
    writer->rows.len = 0;
    for (size_t i = 0; i < function->row_count; i++) {
        const struct table_row *row = &function->rows[i];
        if ((i + 1 < function->row_count && row[1].address == row->address) ||
            (written && written->line == row->line && written->source == row->source))
            continue;
        uint32_t source = source_number(writer, row->source);
        line_row_add(&writer->rows,
                     (struct line_row){row->address - function->symbol->address, row->line,
                                       source == own_source ? 0 : source, 0});
        written = row;
    }
    return buf_span(&writer->rows);
}

static struct map_entry entry_of(struct entry_writer *writer, const struct ocaml_function *function)
{
    const struct ocaml_function *definition = function;
    while (definition->twin)
        definition = definition->twin;
    const struct label *label = &writer->labels[definition - writer->program->functions.items];
    struct table_source source = function->source;
    uint32_t number = own_source_number(writer, function);
    return (struct map_entry){
        .symbol = function->symbol->name,
        .name = label->name,
        .place = {source.file, function->start.line},
        .stamp = stamp_of(writer, definition, label),
        .source = number,
        .has_address = true,
        .address = function->symbol->address,
        .size = function->size,
        .rows = rows_of(writer, function, number),
    };
}

/* A map may say only one thing of a symbol, and local symbols need not be unique.  */
static void count_local_symbols(struct census *census, const struct binary *binary)
{
    ARRAY_EACH (symbol, binary->symbols)
        if (symbol->is_code && symbol->binding == BINDING_LOCAL)
            census_add(census, 0, symbol->name);
    ARRAY_EACH (symbol, binary->symbols)
        if (symbol->is_code && symbol->binding != BINDING_LOCAL &&
            intern_find(&census->keys, 0, symbol->name) != NO_ID)
            census_add(census, 0, symbol->name);
}

static bool can_be_named(const struct entry_writer *writer, const struct binary_symbol *symbol)
{
    uint32_t id = intern_find(&writer->symbols.keys, 0, symbol->name);
    return census_count(&writer->symbols, id) <= 1 && map_can_hold(symbol->name);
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
    struct entry_writer writer = {
        .program = program,
        .map = map,
        .labels = xcalloc(program->functions.count, sizeof *writer.labels),
        .source_numbers = xcalloc(program->lines.sources.count, sizeof *writer.source_numbers),
    };
    count_local_symbols(&writer.symbols, map->binary);
    make_labels(&writer);
    write_by_address(&writer, map->binary);

    free(writer.labels);
    free(writer.source_numbers);
    census_free(&writer.symbols);
    census_free(&writer.lines);
    census_free(&writer.columns);

    buf_free(&writer.text);
    buf_free(&writer.unit);
    buf_free(&writer.rows);
}
