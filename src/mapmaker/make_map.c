#include "mapmaker/make_map.h"

#include "base/diag.h"
#include "mapmaker/embedded_map.h"
#include "mapmaker/mlton/mlton.h"
#include "mapmaker/ocaml/ocaml.h"

/* Strings of the two runtimes, which outlast strip.  With a bar after each, and not a NUL, they
   do not make this program look like either.  */
#define RUNTIME_STRINGS "CAMLRUNPARAM|Missing -- at end of @MLton args.|"
/* Ends of the symbols that mlton_recognise and ocaml_recognise look for.  */
#define SYMBOL_ENDS "MLton_jumpToSML|nextChunks|__code_begin|.code_begin|$code_begin|"

static bool holds_any(Elf *elf, enum section_kind kind, const char *list)
{
    for (struct span rest = span_of(list); rest.len;)
        if (sections_hold(elf, kind, span_take_field(&rest, '|')))
            return true;
    return false;
}

bool lacks_ml_code(const char *path)
{
    Elf *elf = sections_open(path);
    bool lacks = elf && !section_named(elf, EMBEDDED_MAP_SECTION) &&
                 !holds_any(elf, SYMBOL_NAMES, SYMBOL_ENDS) &&
                 !holds_any(elf, CONSTANTS, RUNTIME_STRINGS);
    elf_end(elf);
    return lacks;
}

static bool map_symbols(struct binary *binary, const struct map_request *request,
                        struct map_writer *writer)
{
    if (!binary_read_symbols(binary))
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
        !(binary->is_stripped && holds_any(binary->elf, CONSTANTS, RUNTIME_STRINGS)))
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
    Elf_Scn *carried = section_named(binary->elf, EMBEDDED_MAP_SECTION);
    return carried && !request->dump && !request->assembly
               ? embedded_map_write(section_bytes(carried), writer)
               : map_symbols(binary, request, writer);
}
