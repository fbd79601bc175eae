#include "copy/original.h"

#include "elf/raw_sections.h"

#include <gelf.h>

/* These are plain bytes to libelf, so their type must be given.  */
static Elf_Data *read_as(Elf *elf, const char *name, Elf_Type type)
{
    GElf_Shdr header;
    if (!gelf_getshdr(find_elf_section(elf, name), &header) || header.sh_flags & SHF_COMPRESSED)
        return NULL;
    return elf_getdata_rawchunk(elf, (int64_t)header.sh_offset, header.sh_size, type);
}

bool original_symbols(Elf *elf, struct elf_symbols *out)
{
    *out = (struct elf_symbols){0};
    if (!find_elf_section(elf, ORIGINAL_SYMBOLS_SECTION))
        return false;
    const Elf_Data *strings = read_as(elf, ORIGINAL_STRINGS_SECTION, ELF_T_BYTE);
    struct span text = strings ? (struct span){strings->d_buf, strings->d_size} : NO_TEXT;
    if (text.len && span_last(text) == '\0')
        *out = (struct elf_symbols){read_as(elf, ORIGINAL_SYMBOLS_SECTION, ELF_T_SYM), text};
    return true;
}
