/* The symbol tables and relocations of an ELF file, read with libelf.  Only binary.c calls it.  */
#ifndef MLFILT_ELF_SYMBOLS_H
#define MLFILT_ELF_SYMBOLS_H

#include "elf/binary.h"

/* Add those of .symtab, or of .dynsym, in ELF.  False if the table is damaged.  */
bool symbols_read(struct binary *binary, struct Elf *elf, bool dynamic);
void symbols_sort(struct binary *binary);
/* The order of two symbols that have one address.  */
int symbols_compare_names(const void *left, const void *right);
/* Call SET for each pointer that the loader would set to something in BINARY.  */
void symbols_relocate(struct binary *binary,
                      void (*set)(struct binary *binary, uint64_t address, uint64_t value));

#endif
