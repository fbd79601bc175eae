#include "elf/thread_local.h"

static bool find_variable(Elf *elf, unsigned table_type, const char *name, GElf_Sym *symbol)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(section_of_type(elf, table_type, &header), NULL);
    for (int i = 0; data && gelf_getsym(data, i, symbol); i++) {
        if (GELF_ST_TYPE(symbol->st_info) != STT_TLS || symbol->st_shndx == SHN_UNDEF)
            continue;
        const char *own = elf_strptr(elf, header.sh_link, symbol->st_name);
        if (own && strcmp(own, name) == 0)
            return true;
    }
    return false;
}

uint64_t thread_local_distance(const struct binary *program, const char *name)
{
    GElf_Sym symbol;
    GElf_Phdr segment;
    if (!find_variable(program->elf, SHT_DYNSYM, name, &symbol) &&
        !find_variable(program->elf, SHT_SYMTAB, name, &symbol))
        return 0;
    for (int i = 0; gelf_getphdr(program->elf, i, &segment); i++)
        if (segment.p_type == PT_TLS && segment.p_align && symbol.st_value < segment.p_memsz) {
            uint64_t padding = -(segment.p_vaddr + segment.p_memsz) & (segment.p_align - 1);
            return segment.p_memsz + padding - symbol.st_value;
        }
    return 0;
}
