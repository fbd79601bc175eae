/* The symbol tables and relocations of an ELF file, read with libelf.  */
#ifndef MLFILT_ELF_SYMBOLS_H
#define MLFILT_ELF_SYMBOLS_H

#include "elf/binary.h"

/* A named copy keeps the original's symbols in these sections, since our own programs find their
   way by those.  They are empty if the original was stripped.  Their names make strip remove them.
 */
#define ORIGINAL_SYMBOLS_SECTION ".debug_mlfilt_symtab"
#define ORIGINAL_STRINGS_SECTION ".debug_mlfilt_strtab"

/* Add those of .symtab, or of .dynsym, in ELF.  False if the table is damaged.  */
bool symbols_read(struct binary *binary, Elf *elf, bool dynamic);
void symbols_sort(struct binary *binary);
/* Call SET for each pointer that the loader would set to something in BINARY.  */
void symbols_relocate(struct binary *binary,
                      void (*set)(struct binary *binary, uint64_t address, uint64_t value));

#endif
