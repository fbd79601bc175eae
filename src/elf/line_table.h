/* The DWARF line rows of a program's OCaml units.  libbfd gives only the last
   row at an address, and a function's definition is the first.  */
#ifndef MLFILT_ELF_LINE_TABLE_H
#define MLFILT_ELF_LINE_TABLE_H

#include "base/intern.h"
#include "elf/binary.h"

struct table_row {
    uint64_t address;
    uint32_t source, line, column;
    uint32_t order; /* among those at its address */
};

struct table_source {
    struct span file;      /* as it was given to the compiler */
    struct span directory; /* where that compiler ran; may be empty */
};

struct line_table {
    ARRAY(struct table_row) rows; /* by address and order */
    ARRAY(struct table_source) sources;
    struct intern directories, files;
};

/* Fill an all-zero TABLE from BINARY's LINES_ELF.  What cannot be read is warned of.  */
void line_table_read(struct line_table *table, const struct binary *binary);
void line_table_free(struct line_table *table);

#endif
