/* The map of a program from ocamlopt.  */
#ifndef MLFILT_MAPMAKER_OCAML_OCAML_H
#define MLFILT_MAPMAKER_OCAML_OCAML_H

#include "mapmaker/map_writer.h"

bool ocaml_recognise(const struct binary *binary);
/* Says on standard error what would give a better map.  Reports a failure.  */
bool ocaml_write_map(struct binary *binary, struct map_writer *writer);

#endif
