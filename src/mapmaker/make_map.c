#include "mapmaker/make_map.h"

#include "base/diag.h"
#include "languages/language.h"
#include "mapmaker/embedded_map.h"

extern const struct map_maker mlton_maker, ocaml_maker;
static const struct map_maker *const makers[] = {&mlton_maker, &ocaml_maker};

/* For a stripped program, whose symbols no longer tell.  */
static bool has_ml_runtime(const struct binary *binary)
{
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        if (sections_hold_string(binary->elf,
                                 span_without_newline(span_of(makers[i]->runtime_string))))
            return true;
    return false;
}

static bool has_code_symbol(const struct binary *binary)
{
    ARRAY_EACH (symbol, binary->symbols)
        if (symbol->is_code)
            return true;
    return false;
}

static bool map_symbols(struct binary *binary, const struct map_request *request,
                        struct map_writer *writer)
{
    if (!binary_read_symbols(binary))
        return false;
    inputs_note(binary->debug_path);
    const struct map_maker *maker = NULL;
    for (size_t i = 0; !maker && i < COUNT_OF(makers); i++)
        maker = makers[i]->recognise(binary) ? makers[i] : NULL;
    if ((request->dump || request->assembly) && !(maker && maker->takes_dump) &&
        !binary->is_stripped)
        return diag_fail(binary->path, 0, "not compiled by MLton, so %s is not for it",
                         request->dump ? "--rssa" : "--assembly");
    if (maker)
        return maker->write(binary, request, writer);
    if (request->only_ml && !(binary->is_stripped && has_ml_runtime(binary)))
        return true;
    if (binary->is_stripped || !has_code_symbol(binary))
        return diag_fail(
            binary->path, 0,
            "no symbols: it has been stripped; give the unstripped program, or name the "
            "folder of its debug file with mlmap --debug-dir");
    diag_note_at(binary->path, 0, "no code from " ML_COMPILERS "; the map only gives addresses");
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
