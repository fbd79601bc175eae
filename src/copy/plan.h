/* What the writers of a copy's sections share.  Call plan_begin; let plan_read_mlton and
   retire_old_units mark the blocks; then call plan_make_tree, and the writers.  */
#ifndef MLFILT_COPY_PLAN_H
#define MLFILT_COPY_PLAN_H

#include "copy/copy_symbols.h"
#include "copy/sections.h"
#include "elf/binary.h"

/* What is known of a block beyond the map.  */
struct block_facts {
    bool is_entry;       /* of a compiled function */
    bool is_described;   /* by a compiler's own debug information, which stays */
    uint32_t frame_size; /* if it is one of MLton's return points */
    uint32_t node;       /* of its entry in the map, once the tree is made */
};

/* Files are numbered from 1.  A line of 0 is none.  */
struct plan_place {
    uint32_t file, line;
};

struct plan_function {
    struct span name;
    struct plan_place place;
    bool is_inlined; /* somewhere */
};

/* A compiled function, or one that was inlined at one place in PARENT.  Lists end with NO_ID.  */
struct plan_node {
    uint32_t function, parent, first_child, next_sibling;
    uint32_t first_range, last_range;
    struct plan_place call;
};

struct plan_range {
    uint64_t start, end;
    uint32_t next;
};

struct plan_line {
    uint64_t start, end;
    struct plan_place place;
};

/* The node above all compiled functions.  */
enum { UNIT_NODE };

struct copy_plan {
    const struct map *map;
    struct copy_symbols copy;
    struct block_facts *facts; /* for each block of COPY */

    ARRAY(struct map_source) files;
    ARRAY(struct plan_function) functions; /* numbered as in COPY */
    ARRAY(struct plan_node) nodes;
    ARRAY(struct plan_range) ranges;
    ARRAY(struct plan_line) lines; /* by address */
};

/* plan.c */
void plan_begin(struct copy_plan *plan, const struct map *map);
void plan_make_tree(struct copy_plan *plan);
void plan_free(struct copy_plan *plan);
/* Where a block starts for a debugger, which looks up a caller just before its return point.  */
uint64_t plan_block_start(const struct copy_plan *plan, size_t index);
uint64_t plan_block_end(const struct copy_plan *plan, size_t index);

/* mlton_frames.c.  BINARY's symbols may be missing.  */
void plan_read_mlton(struct copy_plan *plan, struct binary *binary);
void write_mlton_frames(const struct copy_plan *plan, struct binary *binary,
                        struct copy_file *file);

/* old_units.c.  Take out what the assembler said of the ML code.  Reports a failure.  */
bool retire_old_units(struct copy_plan *plan, struct copy_file *file);

/* symbol_table.c.  Put the new symbols in place of those of the same code.  */
void replace_symbols(const struct copy_plan *plan, struct copy_file *file);

/* debug_line.c.  Gives the table's offset.  */
size_t write_line_table(const struct copy_plan *plan, struct copy_file *file);
/* debug_info.c */
void write_debug_info(const struct copy_plan *plan, struct copy_file *file);

#endif
