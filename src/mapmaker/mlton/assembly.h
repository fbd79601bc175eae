/* Finds a program's files of assembly, and proves that its code was made from them.  */
#ifndef MLFILT_MAPMAKER_MLTON_ASSEMBLY_H
#define MLFILT_MAPMAKER_MLTON_ASSEMBLY_H

#include "mapmaker/mlton/code.h"
#include "mapmaker/mlton/dump.h"

/* Give CODE, which match_dump has accepted, its pieces from PREFIX.0.s, PREFIX.1.s and so on.  If
   one is missing or from another compile, say so and give it none.  */
void assembly_read(struct code *code, struct binary *binary, const struct dump *dump,
                   const char *prefix);

#endif
