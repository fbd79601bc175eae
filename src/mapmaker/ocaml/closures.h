/* Finds the code that makes each function's closure.  Without flambda nothing that defines a
   function is ever inlined, so that code is of the function around the definition.  It knows the
   instructions of x86-64 and arm64.  */
#ifndef MLFILT_MAPMAKER_OCAML_CLOSURES_H
#define MLFILT_MAPMAKER_OCAML_CLOSURES_H

#include "mapmaker/ocaml/program.h"

/* Set "maker" and "made_at" in the functions of the unit that FUNCTION is in.  */
void find_makers(struct program *program, const struct ocaml_function *function);
/* Whether MAKER's code is known not to make the closure of FUNCTION.  */
bool is_not_maker(struct program *program, struct ocaml_function *maker,
                  struct ocaml_function *function);
/* Whether FUNCTION is known to be the body or a handler of a "match" or "try" with effects.  */
bool is_part_of_effect_match(struct program *program, const struct ocaml_function *function);

#endif
