#include "mapmaker/make_map.h"

#include "base/diag.h"
#include "mapmaker/embedded_map.h"

extern const struct map_maker mlton_maker, ocaml_maker;
static const struct map_maker *const makers[] = {&mlton_maker, &ocaml_maker};

static bool shows_ml(Elf *elf, enum section_kind kind)
{
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        for (struct span rest =
                 span_of(kind == CONSTANTS ? makers[i]->runtime_strings : makers[i]->symbol_ends);
             rest.len;)
            if (sections_hold(elf, kind, span_take_field(&rest, '|')))
                return true;
    return false;
}

bool lacks_ml_code(const char *path)
{
    Elf *elf = sections_open(path);
    bool lacks = elf && !section_named(elf, EMBEDDED_MAP_SECTION) && !shows_ml(elf, SYMBOL_NAMES) &&
                 !shows_ml(elf, CONSTANTS);
    elf_end(elf);
    return lacks;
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
    if (request->only_ml && !(binary->is_stripped && shows_ml(binary->elf, CONSTANTS)))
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
