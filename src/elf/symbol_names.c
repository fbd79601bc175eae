#include "elf/symbol_names.h"

#include "elf/sections.h"

bool symbol_names_visit(int fd, bool (*visit)(void *context, struct span name, bool is_library),
                        void *context)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    GElf_Shdr header;
    GElf_Sym symbol;
    GElf_Dyn entry;
    Elf_Data *entries = elf_getdata(section_of_type(elf, SHT_DYNAMIC, &header), NULL);
    for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
        if (name)
            visit(context, span_of(name), true);
    }
    Elf_Scn *table = section_of_type(elf, SHT_DYNSYM, &header);
    /* A static program that is position-independent has an empty one.  */
    if (!table || header.sh_size <= header.sh_entsize)
        table = section_of_type(elf, SHT_SYMTAB, &header);
    Elf_Data *data = elf_getdata(table, NULL);
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name && !visit(context, span_of(name), false))
            break;
    }
    elf_end(elf);
    return data != NULL;
}
