/* Reads the frametables of all of a program's units, in the layout that they turn out to have.  */
#ifndef MLFILT_MAPMAKER_OCAML_SITES_H
#define MLFILT_MAPMAKER_OCAML_SITES_H

#include "mapmaker/ocaml/program.h"

/* PROGRAM has its functions already.  */
void find_sites(struct program *program, struct binary *binary);

#endif
