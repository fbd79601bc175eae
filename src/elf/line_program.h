/* Runs a DWARF line program of version 2 to 4, which is what the GNU assembler writes for
   ocamlopt.  libdw does so at several times the cost, since it keeps and sorts all that a row
   can say: with it, mlmap takes 29% longer on the OCaml compiler.  This is a function of the bytes
   alone, and checks every offset.  */
#ifndef MLFILT_ELF_LINE_PROGRAM_H
#define MLFILT_ELF_LINE_PROGRAM_H

#include "base/array.h"
#include "base/span.h"

struct line_file {
    struct span folder, name; /* the folder is empty for that of the compilation */
};

struct line_state {
    uint64_t address, file, line, column; /* files are numbered from 1 */
};

struct line_program {
    ARRAY(struct line_file) files;
    struct span rest, operand_counts;
    struct line_state state;
    unsigned step, line_range;
    int line_base;
    bool is_damaged;
};

/* The bytes of the little-endian program that SECTION starts with; none if it is cut short.  */
struct span line_program_bytes(struct span section);
/* Read the header into an all-zero PROGRAM.  False for one of another form, or a damaged one.
   Free its files either way.  */
bool line_program_open(struct line_program *program, struct span bytes);
/* Advance its state to the next row.  */
bool line_program_next(struct line_program *program);

#endif
