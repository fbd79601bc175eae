/* The DWARF line rows of a program's OCaml units.  libbfd gives only the last
   row at an address, and a function's definition is the first.  */
#ifndef MLFILT_ELF_LINE_TABLE_H
#define MLFILT_ELF_LINE_TABLE_H

#include "base/intern.h"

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

/* Fill an all-zero TABLE from the ELF file at PATH.  What cannot be read is warned of and left
   out.  */
void line_table_read(struct line_table *table, const char *path);
/* Likewise.  A file that dwz shared among several is also looked for under DEBUG_DIR.  */
void line_table_read_under(struct line_table *table, const char *path, const char *debug_dir);
void line_table_free(struct line_table *table);

#endif
