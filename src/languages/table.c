#include "languages/language.h"

extern const struct language mlton_language, ocaml_language;

const struct language *const languages[] = {&mlton_language, &ocaml_language, NULL};
