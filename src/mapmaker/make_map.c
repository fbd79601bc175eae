#include "mapmaker/make_map.h"

#include "base/diag.h"
#include "elf/raw_sections.h"
#include "mapmaker/embedded_map.h"
#include "mapmaker/mlton/mlton.h"
#include "mapmaker/ocaml/ocaml.h"

/* Strings of the two runtimes, which outlast strip.  With a bar after each, and not a NUL, they
   do not make this program look like either.  */
#define RUNTIME_STRINGS "CAMLRUNPARAM|Missing -- at end of @MLton args.|"
/* Ends of the symbols that mlton_recognise and ocaml_recognise look for.  */
#define SYMBOL_ENDS "MLton_jumpToSML|nextChunks|__code_begin|.code_begin|$code_begin|"

static bool holds_any(const struct raw_sections *file, enum raw_kind kind, const char *list)
{
    for (struct span rest = span_of(list); rest.len;)
        if (raw_sections_hold(file, kind, span_take_field(&rest, '|')))
            return true;
    return false;
}

bool lacks_ml_code(const char *path)
{
    struct raw_sections file;
    struct span map;
    bool lacks = raw_sections_open(&file, path) &&
                 !raw_sections_find(&file, EMBEDDED_MAP_SECTION, &map) &&
                 !holds_any(&file, RAW_SYMBOL_NAMES, SYMBOL_ENDS) &&
                 !holds_any(&file, RAW_CONSTANTS, RUNTIME_STRINGS);
    raw_sections_close(&file);
    return lacks;
}

static bool map_symbols(struct binary *binary, const struct map_request *request,
                        const struct raw_sections *file, struct map_writer *writer)
{
    if (!binary_read_symbols(binary, request->debug_dir))
        return false;
    inputs_note(binary->debug_path);
    if (mlton_recognise(binary))
        return mlton_write_map(binary, request->dump, request->assembly, writer);
    if ((request->dump || request->assembly) && !binary->is_stripped)
        return diag_fail(binary->path, 0, "not compiled by MLton, so %s is not for it",
                         request->dump ? "--rssa" : "--assembly");
    if (ocaml_recognise(binary))
        return ocaml_write_map(binary, writer);
    if (request->only_ml &&
        !(binary->is_stripped && holds_any(file, RAW_CONSTANTS, RUNTIME_STRINGS)))
        return true;
    if (binary->is_stripped)
        return binary_fail_stripped(binary);
    diag_note_at(binary->path, 0, "no code from ocamlopt or MLton; the map only gives addresses");
    map_writer_begin(writer, NULL);
    ARRAY_EACH (symbol, binary->symbols)
        map_writer_plain(writer, symbol);
    return true;
}

bool make_map(struct binary *binary, const struct map_request *request, struct map_writer *writer)
{
    struct raw_sections file;
    struct span map;
    bool carries_map = raw_sections_open(&file, binary->path) && !request->dump &&
                       !request->assembly && raw_sections_find(&file, EMBEDDED_MAP_SECTION, &map);
    bool made =
        carries_map ? embedded_map_write(map, writer) : map_symbols(binary, request, &file, writer);
    raw_sections_close(&file);
    return made;
}
