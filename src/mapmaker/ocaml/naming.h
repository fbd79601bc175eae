/* Finds each function's lexical path.  Where the evidence is not enough the path stays empty:
   a wrong name is worse than a plain one.  */
#ifndef MLFILT_MAPMAKER_OCAML_NAMING_H
#define MLFILT_MAPMAKER_OCAML_NAMING_H

#include "mapmaker/ocaml/program.h"

void name_functions(struct program *program);

#endif
