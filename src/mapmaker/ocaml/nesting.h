/* A function with no call, raise or allocation has no site to name it, and is often a hot one.
   Its path is inferred from what surrounds it in the source.  */
#ifndef MLFILT_MAPMAKER_OCAML_NESTING_H
#define MLFILT_MAPMAKER_OCAML_NESTING_H

#include "mapmaker/ocaml/program.h"

/* The functions that one unit has in one file, in the order of their starts.  */
struct file_functions {
    struct ocaml_function **items;
    size_t count;
};

void name_by_nesting(struct program *program, struct file_functions functions);
/* The path of FUNCTION if it is defined directly in PARENT.  */
struct span scope_inside(struct program *program, struct span parent,
                         const struct ocaml_function *function);
/* The first part of the paths in FUNCTION's unit, if its symbol shows how that is spelled.  */
struct span unit_scope(const struct program *program, const struct ocaml_function *function);

enum { LEAST_MARGIN = sizeof "let  " - 1 };

/* A function mostly starts at its first parameter; then this is its indentation plus
   LEAST_MARGIN.  */
static inline int64_t margin_of(const struct ocaml_function *function)
{
    return (int64_t)function->start.column - (int64_t)function->ident.len;
}

static inline bool has_margin(const struct ocaml_function *function)
{
    return !function_is_lambda(function) && !is_upper(span_at(function->ident, 0)) &&
           margin_of(function) >= LEAST_MARGIN;
}

#endif
