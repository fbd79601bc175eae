#include "elf/symbols.h"

#include "base/sort.h"

#include <limits.h>

struct symbol_table {
    Elf *elf;
    Elf_Data *symbols, *wide_indexes;
    struct span names;
    /* The last section that was looked at, which is mostly the next one too.  */
    size_t section;
    uint64_t flags;
};

static uint64_t section_flags(struct symbol_table *table, const GElf_Sym *symbol, size_t wide)
{
    size_t index = symbol->st_shndx == SHN_XINDEX      ? wide
                   : symbol->st_shndx >= SHN_LORESERVE ? SHN_UNDEF
                                                       : symbol->st_shndx;
    GElf_Shdr header;
    if (index != table->section)
        table->flags = gelf_getshdr(elf_getscn(table->elf, index), &header) ? header.sh_flags : 0;
    table->section = index;
    return table->flags;
}

static enum binding binding_of(const GElf_Sym *symbol)
{
    if (GELF_ST_BIND(symbol->st_info) == STB_LOCAL)
        return BINDING_LOCAL;
    return GELF_ST_BIND(symbol->st_info) == STB_WEAK ? BINDING_WEAK : BINDING_GLOBAL;
}

static void add_symbol(struct binary *binary, const GElf_Sym *symbol, const char *name,
                       uint64_t flags, uint32_t order)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    if (type == STT_FILE)
        *ARRAY_PUSH(binary->source_files) = span_of(name);
    /* ARM marks code and data with "$x" and "$d", and Thumb code with an odd address.  */
    if (!(flags & SHF_ALLOC) || type == STT_SECTION || type == STT_FILE || type == STT_TLS ||
        name[0] == '\0' || name[0] == '$')
        return;
    bool is_code = (flags & SHF_EXECINSTR) != 0;
    bool is_function = is_code && (type == STT_FUNC || type == STT_GNU_IFUNC);
    *ARRAY_PUSH(binary->symbols) = (struct binary_symbol){
        .name = span_of(name),
        .address = symbol->st_value & ~(uint64_t)(is_function && binary->machine == EM_ARM),
        .size = symbol->st_size,
        .is_hidden = GELF_ST_VISIBILITY(symbol->st_other) == STV_HIDDEN,
        .order = order,
        .binding = binding_of(symbol),
        .is_code = is_code,
        .is_function = is_function,
    };
}

/* libelf takes a named copy's original symbols for plain bytes, so their type must be given.  */
static Elf_Data *read_as_symbols(Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_flags & SHF_COMPRESSED)
        return NULL;
    return elf_getdata_rawchunk(elf, (int64_t)header.sh_offset, header.sh_size, ELF_T_SYM);
}

bool symbols_read(struct binary *binary, Elf *elf, bool dynamic)
{
    GElf_Shdr header, other;
    Elf_Scn *section = section_of_type(elf, dynamic ? SHT_DYNSYM : SHT_SYMTAB, &header);
    if (!section)
        return true;
    Elf_Scn *indexes = dynamic ? NULL : section_of_type(elf, SHT_SYMTAB_SHNDX, &other);
    Elf_Scn *original = dynamic ? NULL : section_named(elf, ORIGINAL_SYMBOLS_SECTION);
    struct symbol_table table = {
        .elf = elf,
        .symbols = original ? read_as_symbols(elf, original) : elf_getdata(section, NULL),
        .wide_indexes = elf_getdata(indexes, NULL),
        .names = section_bytes(original ? section_named(elf, ORIGINAL_STRINGS_SECTION)
                                        : elf_getscn(elf, header.sh_link))};
    /* In a damaged table, the last name may have no end.  */
    while (span_last(table.names) > 0)
        table.names.len--;
    if (table.symbols)
        ARRAY_RESERVE(binary->symbols,
                      table.symbols->d_size / gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT));
    GElf_Sym symbol;
    Elf32_Word wide;
    for (int i = 1;
         i < INT_MAX && gelf_getsymshndx(table.symbols, table.wide_indexes, i, &symbol, &wide); i++)
        if (symbol.st_name < table.names.len)
            add_symbol(binary, &symbol, table.names.ptr + symbol.st_name,
                       section_flags(&table, &symbol, wide), (uint32_t)i - 1);
    return original || table.symbols;
}

static int compare_names(const void *left, const void *right)
{
    const struct binary_symbol *a = left, *b = right;
    int order = span_compare(a->name, b->name);
    return order ? order : COMPARE(a->order, b->order);
}

static uint64_t address_of(const void *symbol)
{
    return ((const struct binary_symbol *)symbol)->address;
}

void symbols_sort(struct binary *binary)
{
    ARRAY_SORT_BY_KEY(binary->symbols, address_of, compare_names);
}

/* On every machine, a pointer's relocation is an addend and perhaps a symbol.  */
void symbols_relocate(struct binary *binary,
                      void (*set)(struct binary *binary, uint64_t address, uint64_t value))
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            !(header.sh_flags & SHF_ALLOC))
            continue;
        Elf_Data *relocations = elf_getdata(section, NULL);
        Elf_Data *symbols = elf_getdata(elf_getscn(binary->elf, header.sh_link), NULL);
        GElf_Rela relocation;
        for (int i = 0; i < INT_MAX && gelf_getrela(relocations, i, &relocation); i++) {
            GElf_Sym symbol = {0};
            int index = (int)GELF_R_SYM(relocation.r_info);
            if (!index || (gelf_getsym(symbols, index, &symbol) && symbol.st_shndx != SHN_UNDEF &&
                           symbol.st_value != relocation.r_offset))
                set(binary, relocation.r_offset, symbol.st_value + (uint64_t)relocation.r_addend);
        }
    }
}
