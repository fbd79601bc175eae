/* strip leaves no symbol for the runtime's static functions, and most of the collector is such.
   .eh_frame still has their bounds, and the code shows which exported function calls them.  */
#ifndef MLFILT_MAPMAKER_OCAML_STATICS_H
#define MLFILT_MAPMAKER_OCAML_STATICS_H

#include "mapmaker/map_writer.h"

struct unnamed_function {
    uint64_t address, size;
    const struct binary_symbol *caller; /* perhaps through others like it; or NULL */
    bool is_runtime;                    /* by the exported functions around it */
};

struct statics {
    ARRAY(struct unnamed_function) functions; /* by address */
};

/* Fill an all-zero STATICS with those in the section that holds CODE.  The caller frees them.  */
void statics_find(struct statics *statics, struct binary *binary, uint64_t code);
void statics_write(const struct statics *statics, struct map_writer *writer);

/* The category of a function whose caller is not known.  */
static inline struct span unnamed_category(const struct unnamed_function *function)
{
    return function->is_runtime ? SPAN("runtime") : SPAN("other C code");
}

#endif
