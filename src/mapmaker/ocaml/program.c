#include "mapmaker/ocaml/program.h"

#include "mapmaker/ocaml/steps.h"

#include <strings.h>

bool is_code_marker(const struct binary_symbol *symbol)
{
    struct span name = symbol->name;
    return symbol->is_code && !symbol->size &&
           (drop_unit_word(&name, "code_begin") || drop_unit_word(&name, "code_end"));
}

bool is_runtime_unit(struct span unit)
{
    return span_is(unit, "caml_system") || span_is(unit, "caml_startup") ||
           span_is(unit, "caml_shared_startup") || span_is(unit, "caml_hot");
}

static bool is_flambda_closure(const struct binary_symbol *symbol)
{
    struct span name = symbol->name;
    return !symbol->is_code && span_starts(name, "caml") && span_drop(&name, "_closure") &&
           span_drop_while(&name, is_digit).len && span_ends(name, "_");
}

/* The unit whose code this is settles where "camlA__b__c_9" divides.  */
static bool parse_function(struct span name, struct span unit, struct ocaml_symbol *out)
{
    bool parsed = (unit.len && span_equal(span_head(name, unit.len), unit) &&
                   ocaml_parse_in_unit(name, unit.len, out)) ||
                  ocaml_parse(name, out);
    return parsed && (out->kind != OCAML_UNIT_SYMBOL || decodes_to(out->ident, "entry"));
}

struct ocaml_symbol function_parse(const struct program *program,
                                   const struct ocaml_function *function)
{
    struct ocaml_symbol parsed;
    struct span name = function->symbol->name;
    if (!ocaml_parse_in_unit(name, strlen("caml") + function_unit(program, function).len, &parsed))
        ocaml_parse(name, &parsed);
    return parsed;
}

static struct span keep_decoded(struct program *program, struct encoded text, size_t count)
{
    if (!span_find(text.text, '$') && !span_find(text.text, '.') && !text.groups.len)
        return span_head(text.text, count);
    struct buf *decoded = &program->scratch;
    decoded->len = 0;
    for (int c; decoded->len < count && (c = decode_next(&text)) >= 0;)
        buf_add_char(decoded, c);
    return arena_copy(&program->texts, buf_span(decoded));
}

static void add_function(struct program *program, const struct binary_symbol *symbol,
                         const struct ocaml_symbol *parsed)
{
    struct ocaml_function *function = ARRAY_PUSH(program->functions);
    *function = (struct ocaml_function){
        .symbol = symbol,
        .kind = parsed->kind,
        .size = symbol->size,
        .unit = intern_add(&program->units, 0, parsed->unit.text),
        .decoded_ident = parsed->kind == OCAML_LAMBDA
                             ? SPAN("fun")
                             : keep_decoded(program, parsed->ident, SIZE_MAX),
        .source = {NO_TEXT, NO_TEXT},
        .scope = NO_TEXT,
    };
    function->ident = function->decoded_ident;
    const struct ocaml_place *place = &parsed->place;
    if (place->file_length) {
        function->source.file = keep_decoded(program, place->file, place->file_length);
        function->start = (struct position){place->line, place->column};
    }
}

static void find_functions(struct program *program, const struct binary *binary)
{
    size_t code_symbols = 0;
    ARRAY_EACH (symbol, binary->symbols)
        code_symbols += symbol->is_code;
    ARRAY_RESERVE(program->functions, code_symbols);
    struct span unit = NO_TEXT;
    const struct binary_symbol *ahead = binary->symbols.items;
    const struct binary_symbol *end = ahead + binary->symbols.count;
    ARRAY_EACH (symbol, binary->symbols) {
        /* A unit's first function may sort before its marker.  */
        for (; ahead < end && ahead->address <= symbol->address; ahead++) {
            struct span name = ahead->name;
            if (ahead->is_code && !ahead->size && drop_unit_word(&name, "code_begin"))
                unit = is_runtime_unit(name) ? NO_TEXT : name;
        }
        program->is_flambda |= is_flambda_closure(symbol);
        if (span_is(symbol->name, "caml_runstack"))
            program->run_stack = symbol->address;
        struct ocaml_symbol parsed;
        bool is_alias = program->functions.count &&
                        ARRAY_LAST(program->functions).symbol->address == symbol->address;
        if (!symbol->is_code || is_alias || !parse_function(symbol->name, unit, &parsed))
            continue;
        add_function(program, symbol, &parsed);
        if (!symbol->size && ahead < end)
            ARRAY_LAST(program->functions).size = ahead->address - symbol->address;
    }
}

static void share_out_rows(struct program *program)
{
    const struct table_row *rows = program->lines.rows.items;
    size_t at = 0, count = program->lines.rows.count;
    ARRAY_EACH (function, program->functions) {
        uint64_t address = function->symbol->address;
        while (at < count && rows[at].address < address)
            at++;
        for (; at < count && rows[at].address - address < function->size; at++)
            if (function->row_count++ == 0)
                function->rows = &rows[at];
    }
}

/* A call that ends a function returns to the address after it.  */
static void share_out_sites(struct program *program)
{
    const struct frame_site *sites = program->sites.items;
    size_t at = 0, count = program->sites.count;
    ARRAY_EACH (function, program->functions) {
        uint64_t address = function->symbol->address;
        while (at < count && sites[at].return_address <= address)
            at++;
        for (; at < count && sites[at].return_address - address <= function->size; at++)
            if (function->site_count++ == 0)
                function->sites = &sites[at];
    }
}

bool row_is_of_site(const struct program *program, const struct table_row *row,
                    const struct frame_site *site)
{
    /* A frametable has no room for a greater one.  */
    enum { GREATEST_COLUMN = 255 };
    if (site->inlined_count)
        site = &program->inlined.items[site->first_inlined];
    return row->line == site->start.line &&
           (row->column == site->start.column || row->column == 0 ||
            (row->column > GREATEST_COLUMN && site->start.column == GREATEST_COLUMN)) &&
           is_same_source(program->lines.sources.items[row->source].file, site->file);
}

const struct table_row *call_row(const struct program *program,
                                 const struct ocaml_function *function,
                                 const struct frame_site *site)
{
    const struct table_row *row =
        last_started(function->rows, function->row_count, sizeof *row,
                     offsetof(struct table_row, address), site->return_address - 1);
    return !site->allocates && row && row_is_of_site(program, row, site) ? row : NULL;
}

static void start_at_row(const struct program *program, struct ocaml_function *function,
                         const struct table_row *row)
{
    function->source = program->lines.sources.items[row->source];
    function->start = (struct position){row->line, row->column};
}

static void start_in_file(const struct program *program, struct ocaml_function *function,
                          struct span file, struct position start)
{
    if (file.ptr != function->source.file.ptr)
        function->source = (struct table_source){file, NO_TEXT};
    for (size_t i = 0; i < function->row_count; i++)
        if (is_same_source(program->lines.sources.items[function->rows[i].source].file, file)) {
            start_at_row(program, function, &function->rows[i]);
            break;
        }
    function->start = start;
}

static const struct frame_site *earliest_site(const struct program *program,
                                              const struct ocaml_function *function)
{
    const struct frame_site *earliest = NULL;
    for (size_t i = 0; i < function->site_count; i++) {
        const struct frame_site *site = &function->sites[i];
        if (site->start.line && site->file.len && !span_is(site->file, "_none_") &&
            site_may_name(program, function, site) &&
            (!earliest || position_compare(site->start, earliest->start) < 0))
            earliest = site;
    }
    return earliest;
}

bool is_units_file(const struct program *program, const struct ocaml_function *function,
                   struct span file)
{
    struct span unit = function_unit(program, function), name = span_basename(file);
    struct span stem = span_take_field(&name, '.');
    return stem.len && stem.len <= unit.len &&
           strncasecmp(span_end(unit) - stem.len, stem.ptr, stem.len) == 0;
}

/* Rows in other files are those of inlined functions.  */
static const struct table_row *first_own_row(const struct program *program,
                                             const struct ocaml_function *function)
{
    const struct table_source *sources = program->lines.sources.items;
    for (size_t i = 0; i < function->row_count; i++)
        if (is_units_file(program, function, sources[function->rows[i].source].file))
            return &function->rows[i];
    return NULL;
}

static void find_start(const struct program *program, struct ocaml_function *function)
{
    const struct frame_site *site;
    const struct table_row *row = function->rows;
    if (function->row_count && row->address == function->symbol->address &&
        !function_is_entry(function)) {
        start_at_row(program, function, row);
        function->start_is_exact = true;
    } else if (function->source.file.len) {
        /* From flambda's name for a lambda.  */
        start_in_file(program, function, function->source.file, function->start);
        function->start_is_exact = true;
    } else if ((site = earliest_site(program, function))) {
        start_in_file(program, function, site->file, site->start);
    } else if ((row = first_own_row(program, function))) {
        start_at_row(program, function, row);
    }
    if (function_is_entry(function))
        function->start = (struct position){1, 0};
}

/* The assembler names a unit after the first file that it meets, which with flambda may be that of
   a copied function.  That file then seems to lie in the unit's folder.  So each file is given to
   the one unit that is named after it, if there is just one.  */
static void return_files_home(struct program *program)
{
    struct line_table *lines = &program->lines;
    struct intern files = {0};
    ARRAY(uint32_t) homes = {0}; /* beside FILES: the source, or NO_ID if there are several */
    ARRAY_EACH (function, program->functions) {
        const struct table_row *row = first_own_row(program, function);
        uint32_t id = row ? intern_add(&files, 0, lines->sources.items[row->source].file) : NO_ID;
        if (id == homes.count)
            *ARRAY_PUSH(homes) = row->source;
        else if (id < homes.count && homes.items[id] != row->source)
            homes.items[id] = NO_ID;
    }
    ARRAY_EACH (row, lines->rows) {
        uint32_t id = intern_find(&files, 0, lines->sources.items[row->source].file);
        if (id < homes.count && homes.items[id] != NO_ID)
            row->source = homes.items[id];
    }
    /* A lambda's name gives its file, but no folder.  */
    ARRAY_EACH (function, program->functions) {
        uint32_t id = intern_find(&files, 0, function->source.file);
        if (id < homes.count && homes.items[id] != NO_ID)
            function->source = lines->sources.items[homes.items[id]];
    }
    intern_free(&files);
    ARRAY_FREE(homes);
}

void program_read(struct program *program, struct binary *binary)
{
    program->binary = binary;
    find_functions(program, binary);
    if (!program->functions.count)
        return;
    if (binary->lines_elf)
        line_table_read(&program->lines, binary);
    find_sites(program, binary);
    share_out_rows(program);
    share_out_sites(program);
    if (program->is_flambda)
        return_files_home(program);
    ARRAY_EACH (function, program->functions)
        find_start(program, function);
}

void program_free(struct program *program)
{
    ARRAY_FREE(program->functions);
    ARRAY_FREE(program->sites);
    ARRAY_FREE(program->inlined);
    intern_free(&program->joined);
    intern_free(&program->units);
    line_table_free(&program->lines);
    arena_free(&program->texts);
    buf_free(&program->scratch);
}
