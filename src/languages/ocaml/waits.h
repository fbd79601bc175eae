/* For OCaml's row of the table of languages.  */
#ifndef MLFILT_LANGUAGES_OCAML_WAITS_H
#define MLFILT_LANGUAGES_OCAML_WAITS_H

#include "languages/language.h"

extern const struct waiting_place ocaml_waiting_places[];

#endif
