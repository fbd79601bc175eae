/* The OCaml functions of a binary, each with the evidence that lies in its code: line rows and
   frametable sites.  */
#ifndef MLFILT_IMAGE_OCAML_PROGRAM_H
#define MLFILT_IMAGE_OCAML_PROGRAM_H

#include "image/binary.h"
#include "image/line_table.h"
#include "image/ocaml/frametable.h"
#include "languages/ocaml/ocaml.h"

struct ocaml_function {
    const struct binary_symbol *symbol;
    uint64_t size;
    enum ocaml_kind kind;
    uint32_t unit;
    struct span decoded_ident; /* "fun" for any lambda */
    const struct table_row *rows;
    const struct frame_site *sites;
    uint32_t row_count, site_count;

    /* Where it starts.  The file is empty if nothing says.  */
    struct table_source source;
    struct position start;
    bool start_is_exact;

    /* Set by naming.  */
    struct span ident;                 /* in the source: "f" for the compiler's "f_inner" */
    struct span scope;                 /* its own path; empty if it is not known */
    const struct ocaml_function *twin; /* that "f", or the original of a copy by flambda */
};

struct program {
    ARRAY(struct ocaml_function) functions; /* by address */
    struct intern units;                    /* as the symbols spell them */
    struct line_table lines;
    frame_sites sites; /* by address */
    bool has_unknown_frametable;
    bool is_flambda; /* so one definition may have been compiled many times */
    struct arena texts;
    struct buf scratch;
};

/* Whether SYMBOL is the label at either end of a unit's code.  */
bool is_code_marker(const struct binary_symbol *symbol);

/* Fill an all-zero PROGRAM, which then points into BINARY.  */
void program_read(struct program *program, struct binary *binary);
void program_free(struct program *program);

/* A function's symbol is parsed again when it is needed, which is seldom.  */
struct ocaml_symbol function_parse(const struct program *program,
                                   const struct ocaml_function *function);

/* Whether FILE is named after the unit of FUNCTION.  */
bool is_units_file(const struct program *program, const struct ocaml_function *function,
                   struct span file);

/* As its symbol spells it.  */
static inline struct span function_unit(const struct program *program,
                                        const struct ocaml_function *function)
{
    return intern_text(&program->units, function->unit);
}

static inline bool function_is_lambda(const struct ocaml_function *function)
{
    return function->kind == OCAML_LAMBDA;
}

/* The top-level code of a unit.  */
static inline bool function_is_entry(const struct ocaml_function *function)
{
    return function->kind == OCAML_UNIT_SYMBOL;
}

/* flambda inlines into a method, which has no place, without recording the call.  So there only
   a method's scope is sure to be that of FUNCTION itself.  */
static inline bool site_may_name(const struct program *program,
                                 const struct ocaml_function *function,
                                 const struct frame_site *site)
{
    return !program->is_flambda || !function_is_lambda(function) || function->start_is_exact ||
           span_find(site->scope, '#');
}

/* The line table and the frametable may spell a file's folder differently.  */
static inline bool is_same_source(struct span file, struct span other)
{
    return span_equal(file, other) || span_equal(span_basename(file), span_basename(other));
}

#endif
