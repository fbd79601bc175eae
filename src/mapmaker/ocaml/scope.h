/* Lexical paths as the compiler spells them: "Lib__Unit.Module.(+|).(fun)", "Unit.class#method".
   A path's parts lie between its dots, and the first is the unit.  */
#ifndef MLFILT_MAPMAKER_OCAML_SCOPE_H
#define MLFILT_MAPMAKER_OCAML_SCOPE_H

#include "base/buf.h"
#include "languages/ocaml/escapes.h"
#include "languages/path.h"

#define LAMBDA_PART "(fun)"

/* Empty for a unit.  */
struct span scope_parent(struct span scope);
/* Whether PART is IDENT, with or without brackets.  */
bool scope_part_is(struct span part, struct span ident);
/* SCOPE as far as the last part that is IDENT, or nothing.  The unit does not count.  */
struct span scope_through(struct span scope, struct span ident);
/* The unit and the modules after it, up to the first value.  */
struct span scope_modules(struct span scope);
/* Whether INNER is OUTER or lies in it.  */
bool scope_holds(struct span outer, struct span inner);

/* A scope's first PART as the demangler would spell it.  UNIT is that of the symbol, which
   unlike the scope includes any pack.  */
void scope_print_unit(struct span part, struct encoded unit, struct buf *out);
/* Likewise the other parts, each after a dot.  */
void scope_print_parts(struct span parts, struct buf *out);

#endif
