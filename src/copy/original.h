/* A named copy keeps the original's symbols, since our own programs find their way by those.  */
#ifndef MLFILT_COPY_ORIGINAL_H
#define MLFILT_COPY_ORIGINAL_H

#include "base/span.h"

#include <libelf.h>

/* Every copy has these sections, which are empty if the original was stripped.  Their names make
   strip remove them.  */
#define ORIGINAL_SYMBOLS_SECTION ".debug_mlfilt_symtab"
#define ORIGINAL_STRINGS_SECTION ".debug_mlfilt_strtab"

/* A table of symbols, and its strings, which end with a NUL.  It lasts as long as its file.  */
struct elf_symbols {
    Elf_Data *symbols;
    struct span strings;
};

/* Whether ELF is a named copy.  Its symbols are NULL if the original had none.  */
bool original_symbols(Elf *elf, struct elf_symbols *out);

/* NULL if OFFSET is out of bounds.  */
static inline const char *elf_symbols_name(const struct elf_symbols *table, size_t offset)
{
    return offset < table->strings.len ? table->strings.ptr + offset : NULL;
}

#endif
