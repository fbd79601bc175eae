/* A function with no call, raise or allocation has no site to name it, and is often a hot one.
   Its path is inferred from what surrounds it in the source.  */
#ifndef MLFILT_IMAGE_OCAML_NESTING_H
#define MLFILT_IMAGE_OCAML_NESTING_H

#include "image/ocaml/program.h"

/* The functions that one unit has in one file, in the order of their starts.  */
struct file_functions {
    struct ocaml_function **items;
    size_t count;
};

void name_by_nesting(struct program *program, struct file_functions functions);
/* The path of FUNCTION if it is defined directly in PARENT.  */
struct span scope_inside(struct program *program, struct span parent,
                         const struct ocaml_function *function);

#endif
