/* Most symbols are capitalised words, a function's name and a stamp, with nothing escaped.
   One pass names those as the full parser would, which test_library holds it to.
   Without it, the filter takes 85% longer on text whose symbols are all distinct.  */
#ifndef MLFILT_LANGUAGES_OCAML_PLAIN_H
#define MLFILT_LANGUAGES_OCAML_PLAIN_H

#include "languages/language.h"

/* False, with *OUT unchanged, leaves SYMBOL to the full parser.  */
bool ocaml_demangle_plain(struct span symbol, bool allow_perf_form, struct demangled *out);

#endif
