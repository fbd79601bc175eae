/* Infers the path of a function that has no site from the code that makes its closure.  */
#ifndef MLFILT_MAPMAKER_OCAML_MAKERS_H
#define MLFILT_MAPMAKER_OCAML_MAKERS_H

#include "mapmaker/ocaml/nesting.h"

/* Call find_makers first.  */
void name_by_makers(struct program *program, struct file_functions functions);

#endif
