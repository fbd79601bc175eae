/* A pprof file's locations, and the functions and images that they refer to.  */
#include "pprof/reader.h"

#include "base/diag.h"
#include "builds/image_name.h"

struct code_reader {
    struct pprof_reader *reader;
    ARRAY(uint32_t) sources;
    struct intern function_keys;
    ARRAY(uint32_t) functions;
    struct buf address;
    struct span program; /* one that has bare addresses */
    bool has_named_address;
};

static struct span kept_string(struct pprof_reader *reader, int64_t index)
{
    return profile_text(reader->profile, pprof_string(reader, index));
}

static uint32_t source_numbered(struct code_reader *code, uint32_t number)
{
    if (number > code->sources.count)
        pprof_fail(code->reader, "it refers to a source that it lacks");
    return number && number <= code->sources.count ? code->sources.items[number - 1] : NO_ID;
}

static uint32_t line_number(int64_t line)
{
    return line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
}

/* The location as far as its mapping tells, with its offset in the file for a symbol.  */
static struct location bare_location(struct code_reader *code, const Pprof__Location *given)
{
    struct pprof_reader *reader = code->reader;
    const Pprof__Mapping *mapping = pprof_mapping_of(reader, given);
    uint32_t image =
        profile_image(reader->profile, mapping ? pprof_string(reader, mapping->file) : NO_TEXT);
    if (mapping)
        reader->profile->images.items[image].build_id = kept_string(reader, mapping->build_id);
    struct location location = {.image = image,
                                .form = FORM_PERF,
                                .source = NO_ID,
                                .inlined_into = NO_ID,
                                .precision = AT_NO_LINE};
    if (!given->n_lines) {
        buf_set(&code->address, SPAN("0x"));
        buf_add_number(&code->address,
                       given->address + (mapping ? mapping->file_offset - mapping->start : 0), 16);
        location.symbol = profile_text(reader->profile, buf_span(&code->address));
    }
    return location;
}

static struct span symbol_of(struct pprof_reader *reader, const Pprof__Function *function)
{
    struct span symbol = kept_string(reader, function->symbol);
    symbol = symbol.len ? symbol : kept_string(reader, function->name);
    return symbol.len ? symbol : SPAN("[unknown]");
}

/* An address means something only in the build that ran.  */
static void bind_build(struct pprof_reader *reader, const Pprof__Location *given)
{
    const Pprof__Mapping *mapping = given->n_lines ? NULL : pprof_mapping_of(reader, given);
    struct span path = mapping ? pprof_string(reader, mapping->file) : NO_TEXT;
    if (span_starts(path, "/") && span_all(pprof_string(reader, mapping->build_id), is_hex))
        map_set_bind(&reader->functions->resolver->maps, path,
                     pprof_string(reader, mapping->build_id), NULL);
}

/* Categories depend on all the symbols of an image, and are needed only where the file has none. */
static void observe(struct code_reader *code, const Pprof__Location *given)
{
    struct pprof_reader *reader = code->reader;
    struct location location = bare_location(code, given);
    if (!given->n_lines)
        functions_observe(reader->functions, profile_symbol(reader->profile, &location));
    for (size_t i = 0; i < given->n_lines; i++) {
        const Pprof__Function *function = pprof_function_of(reader, given->lines[i]);
        if (!function || function->category)
            continue;
        location.symbol = symbol_of(reader, function);
        functions_observe(reader->functions, profile_symbol(reader->profile, &location));
    }
}

/* Another tool's function may still have the bare symbol for a name.  */
static uint32_t add_foreign_function(struct pprof_reader *reader, struct symbol symbol,
                                     struct name name)
{
    struct name found;
    resolve(reader->functions->resolver, symbol, &found);
    if (name.text.len && !span_equal(name.text, symbol.text)) {
        name.origin = languages_have_cue(symbol.text) && !span_starts(symbol.text, "_")
                          ? NAMED_BY_MAP
                          : NAMED_BY_LIBIBERTY;
        name.stamp = name.place.line ? NO_TEXT : found.stamp;
    } else {
        found.place = found.place.file.len ? found.place : name.place;
        name = found;
    }
    uint32_t id = functions_add(reader->functions, symbol, &name);
    struct function *function = &reader->functions->list.items[id];
    if (function->source == NO_ID && function->place.file.len) {
        function->source = profile_source(
            reader->profile, &(struct source){function->place.file, NO_TEXT, symbol.image,
                                              function->kind == CATEGORY_STANDARD_LIBRARY});
        function->line = function->place.line;
    }
    return id;
}

static uint32_t add_function(struct code_reader *code, const Pprof__Function *given,
                             struct symbol symbol)
{
    struct pprof_reader *reader = code->reader;
    struct name name = {.origin =
                            given->origin <= NAMED_BY_LIBIBERTY ? given->origin : NAMED_BY_NOTHING,
                        .text = pprof_string(reader, given->name),
                        .place = {pprof_string(reader, given->file), line_number(given->line)},
                        .stamp = pprof_string(reader, given->stamp),
                        .opaque = given->is_opaque};
    if (!given->category)
        return add_foreign_function(reader, symbol, name);
    uint32_t id =
        functions_restore(reader->functions, symbol, &name, kept_string(reader, given->category));
    struct function *function = &reader->functions->list.items[id];
    function->source = given->source_line ? source_numbered(code, given->source) : NO_ID;
    function->line = given->source_line;
    function->traits = (struct function_traits){given->sibling, given->sibling_count, given->shape,
                                                given->size, given->family};
    return id;
}

static void name_frame(struct code_reader *code, const Pprof__Line *line,
                       const Pprof__Function *given, struct location *location)
{
    struct pprof_reader *reader = code->reader;
    location->symbol = symbol_of(reader, given);
    uint32_t key = intern_add(&code->function_keys, location->image, BYTES_OF(given->id));
    if (key == code->functions.count) {
        uint32_t id = add_function(code, given, profile_symbol(reader->profile, location));
        *ARRAY_PUSH(code->functions) = id;
    }
    location->function = code->functions.items[key];
    const struct function *function = profile_function(reader->profile, location->function);
    location->is_named = function->origin != NAMED_BY_NOTHING;
    location->is_opaque = function->is_opaque;
    if (given->category) {
        location->source = source_numbered(code, line->source);
        location->line = line->source_line;
        location->precision = line->precision < AT_NO_LINE ? line->precision : AT_NO_LINE;
    } else {
        location->source = function->source;
        location->line = line_number(line->line) ? line_number(line->line) : function->line;
        location->precision = line_number(line->line) ? AT_LINE : AT_DEFINITION;
    }
    if (location->source == NO_ID || !location->line || location->precision == AT_NO_LINE) {
        location->source = NO_ID;
        location->line = 0;
        location->precision = AT_NO_LINE;
    }
}

static void add_location(struct code_reader *code, const Pprof__Location *given)
{
    struct pprof_reader *reader = code->reader;
    struct profile *profile = reader->profile;
    struct location location = bare_location(code, given);
    if (!given->n_lines) {
        struct name name;
        location.function =
            functions_find(reader->functions, profile_symbol(profile, &location), NO_TEXT, &name);
        location.is_named = name.origin != NAMED_BY_NOTHING;
        location.is_opaque = name.opaque;
        struct span image = profile->images.items[location.image].path;
        code->has_named_address |= location.is_named;
        if (image.len && !image_is_shared(image))
            code->program = image;
        *ARRAY_PUSH(profile->locations) = location;
    }
    for (size_t i = given->n_lines; i-- > 0 && !reader->fault;) {
        name_frame(code, given->lines[i], pprof_function_of(reader, given->lines[i]), &location);
        location.was_inlined = given->is_inlined;
        location.is_mixed = given->is_mixed;
        *ARRAY_PUSH(profile->locations) = location;
        location.inlined_into = (uint32_t)profile->locations.count - 1;
    }
    *ARRAY_PUSH(reader->locations) = (uint32_t)profile->locations.count - 1;
}

void pprof_read_code(struct pprof_reader *reader)
{
    const Pprof__Profile *file = reader->file;
    struct code_reader code = {.reader = reader};
    for (size_t i = 0; i < file->n_sources; i++) {
        const Pprof__Source *source = file->sources[i];
        *ARRAY_PUSH(code.sources) = profile_source(
            reader->profile,
            &(struct source){pprof_string(reader, source->file),
                             pprof_string(reader, source->directory),
                             pprof_string(reader, source->program), source->is_standard_library});
    }
    for (size_t i = 0; i < file->n_locations && !reader->fault; i++)
        bind_build(reader, file->locations[i]);
    for (size_t i = 0; i < file->n_locations && !reader->fault; i++)
        observe(&code, file->locations[i]);
    for (size_t i = 0; i < file->n_locations && !reader->fault; i++)
        add_location(&code, file->locations[i]);
    if (code.program.len && !code.has_named_address &&
        !reader->functions->resolver->maps.given_count)
        diag_note_at(reader->name, 0,
                     "it has addresses but no names for %.*s; give that build with -e PROGRAM",
                     SPAN_ARG(code.program));
    ARRAY_FREE(code.sources);
    intern_free(&code.function_keys);
    ARRAY_FREE(code.functions);
    buf_free(&code.address);
}
