/* OxCaml's structured scheme: "_Caml", then one tagged item for each enclosing scope.  */
#ifndef MLFILT_LANGUAGES_OCAML_OXCAML_H
#define MLFILT_LANGUAGES_OCAML_OXCAML_H

#include "languages/ocaml/ocaml.h"

/* BODY is what follows "_Caml".  */
bool oxcaml_parse(struct span body, struct ocaml_symbol *out);
/* The path; for a lambda, that of the scope around it.  */
void oxcaml_print_scopes(const struct ocaml_symbol *symbol, struct sink *sink);

#endif
