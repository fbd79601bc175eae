#include "image/make_map.h"

#include "base/diag.h"
#include "image/mlton/mlton.h"
#include "image/ocaml/ocaml.h"

bool make_map(struct binary *binary, const char *dump, struct map_writer *writer)
{
    if (mlton_recognise(binary))
        return mlton_write_map(binary, dump, writer);
    if (dump && !binary->is_stripped)
        return diag_fail(binary->path, 0, "not compiled by MLton, so --rssa is not for it");
    if (ocaml_recognise(binary))
        return ocaml_write_map(binary, writer);
    if (binary->is_stripped)
        return binary_fail_stripped(binary);
    diag_note_at(binary->path, 0, "no code from ocamlopt or MLton; the map only gives addresses");
    map_writer_begin(writer, NULL);
    ARRAY_EACH (symbol, binary->symbols)
        map_writer_plain(writer, symbol);
    return true;
}
