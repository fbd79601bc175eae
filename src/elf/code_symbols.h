/* From an address in a mapped file to its symbol and line.  */
#ifndef MLFILT_ELF_CODE_SYMBOLS_H
#define MLFILT_ELF_CODE_SYMBOLS_H

#include "elf/mapped_file.h"

/* NULL if no symbol reaches ADDRESS.  The first call leaves the file only the symbols of its code,
   one at each address.  */
const struct binary_symbol *symbols_find(struct mapped_elf *file, uint64_t address);
/* Add "FILE:LINE" for code from a compiler of C or the like, if the file or its debug file has
   that.  Lines of ML code come from its map.  */
void symbols_add_line(struct mapped_elf *file, uint64_t address, struct buf *out);

#endif
