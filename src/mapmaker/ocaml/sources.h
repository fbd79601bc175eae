/* A module in which nothing calls, raises or allocates leaves its name nowhere in the program.
   So paths are also read from the source, where that is still as it was compiled.  */
#ifndef MLFILT_MAPMAKER_OCAML_SOURCES_H
#define MLFILT_MAPMAKER_OCAML_SOURCES_H

#include "mapmaker/ocaml/nesting.h"

/* Call it when FUNCTIONS have only the paths that their sites give, which it checks against.  */
void name_by_source(struct program *program, struct file_functions functions);

#endif
