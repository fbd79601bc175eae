/* Writes a map's header, and an entry for each of a program's code symbols.  */
#ifndef MLFILT_MAPMAKER_MLTON_ENTRIES_H
#define MLFILT_MAPMAKER_MLTON_ENTRIES_H

#include "mapmaker/mlton/describe.h"

/* DUMP is empty if there is none.  */
void write_entries(struct map_writer *writer, const struct binary *binary, const struct code *code,
                   const struct dump *dump);

#endif
