/* The steps from an MLton program to its map, in their order.  The labels are found in native code
   or in generated C, tied to the dump, cut into pieces by the assembly, and written.  */
#ifndef MLFILT_MAPMAKER_MLTON_STEPS_H
#define MLFILT_MAPMAKER_MLTON_STEPS_H

#include "mapmaker/map_writer.h"
#include "mapmaker/mlton/code.h"
#include "mapmaker/mlton/dump.h"

/* layout.c.  The way in from C, which lies somewhere in the stretch.  NULL if there is none.  */
const struct binary_symbol *layout_find_gate(const struct binary *binary);
/* Fill an all-zero CODE, with the labels in the order of the binary's symbols.  */
void layout_read(struct code *code, const struct binary *binary, const struct binary_symbol *gate);

typedef ARRAY(uint64_t) entry_addresses;

/* Add only where its functions start.  */
void layout_list_entries(entry_addresses *entries, const struct binary *binary,
                         const struct binary_symbol *gate);

/* chunks.c */
bool has_chunks(const struct binary *binary);
/* Fill an all-zero CODE.  If the files are missing or from another compile, say so and leave it
   without labels.  Reports a failure to read them.  */
bool chunks_read(struct code *code, struct binary *binary);

/* match.c.  Set each label's block and each function's frame.  Reports a dump that is not the
 * program's.  */
bool match_dump(struct code *code, struct binary *binary, const struct dump *dump);

/* assembly.c.  Give CODE, which match_dump has accepted, its pieces from PREFIX.0.s, PREFIX.1.s and
   so on.  If one is missing or from another compile, say so and give it none.  */
void assembly_read(struct code *code, struct binary *binary, const struct dump *dump,
                   const char *prefix);

/* entries.c.  DUMP is empty if there is none.  */
void write_entries(struct map_writer *writer, const struct binary *binary, const struct code *code,
                   const struct dump *dump);

#endif
