/* From an address in a mapped file to its symbol and line.  */
#ifndef MLFILT_ELF_CODE_SYMBOLS_H
#define MLFILT_ELF_CODE_SYMBOLS_H

#include "elf/mapped_file.h"

/* Call this once the run is over.  It leaves only the symbols of code, one at each address.  */
void symbols_index(struct mapped_elf *file);
/* NULL if no symbol reaches ADDRESS.  */
const struct binary_symbol *symbols_find(struct mapped_elf *file, uint64_t address);
/* Add "FILE:LINE" for code from a compiler of C or the like, if the file has that.  Lines of ML
   code come from its map.  */
void symbols_add_line(struct mapped_elf *file, uint64_t address, struct buf *out);

#endif
