/* A quick look at the names of the symbols and libraries that a program links.  */
#ifndef MLFILT_ELF_SYMBOL_NAMES_H
#define MLFILT_ELF_SYMBOL_NAMES_H

#include "base/span.h"

/* Call VISIT for each needed library, and then each dynamic symbol, or for each symbol of a static
   program, until it gives false. False if FD has no such table.  Nothing is reported.  */
bool symbol_names_visit(int fd, bool (*visit)(void *context, struct span name, bool is_library),
                        void *context);

#endif
