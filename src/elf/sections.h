/* An ELF file's sections as bytes, by libelf.  Spans last until elf_end.  */
#ifndef MLFILT_ELF_SECTIONS_H
#define MLFILT_ELF_SECTIONS_H

#include "base/buf.h"

#include <gelf.h>

/* Map the file at PATH.  NULL, with no message, if it is no sound ELF file.  */
Elf *sections_open(const char *path);
/* NULL if there is none, or the file leaves out its bytes.  */
Elf_Scn *section_named(Elf *elf, const char *name);
/* The first of TYPE, such as SHT_SYMTAB, or NULL.  */
Elf_Scn *section_of_type(Elf *elf, uint32_t type, GElf_Shdr *header);
/* Uncompressed.  None if SECTION is NULL or cannot be read.  */
struct span section_bytes(Elf_Scn *section);
/* Add the file's build id in hexadecimal, if it has one.  */
void sections_add_build_id(Elf *elf, struct buf *out);

/* Whether the read-only data has TEXT, followed by a NUL.  */
bool sections_hold_string(Elf *elf, struct span text);
/* Replace the file at PATH, all at once, by one whose section NAME is BYTES and is not loaded.
   No other section moves, but the table of their names.  Reports a failure.  */
bool sections_put(const char *path, const char *name, struct span bytes);

#endif
