/* The map's entries for an OCaml program whose functions have been named.  */
#ifndef MLFILT_MAPMAKER_OCAML_ENTRIES_H
#define MLFILT_MAPMAKER_OCAML_ENTRIES_H

#include "mapmaker/map_writer.h"
#include "mapmaker/ocaml/program.h"

/* The header too.  */
void ocaml_write_entries(const struct program *program, struct map_writer *map);

#endif
